// The part of tools/lint that reads TypeScript, JavaScript and CSS.
//
//   lint check|fix FILE...   Biome
//   lint types FILE...       the TypeScript compiler, on source that is not the client's: its build checks that
import { join } from "node:path";
import { copy, packages, run, scratchFolder, tsc } from "./tools.mjs";

const [task, ...files] = process.argv.slice(2);
const checkout = process.env.BUILD_WORKSPACE_DIRECTORY ?? ".";

if (task === "types") {
  const folder = scratchFolder();
  for (const file of files) copy(join(checkout, file), join(folder, file));
  copy(process.env.TACTUS_WEB_CLIENT ?? "", join(folder, "client"));
  tsc(folder, {
    noEmit: true,
    module: "preserve",
    types: ["node"],
    checkJs: true,
    allowImportingTsExtensions: true,
    noUncheckedSideEffectImports: false,
    jsx: "react-jsx",
    jsxImportSource: "preact",
    paths: { "@tactus/client": ["./client/index.d.ts"], "@tactus/client/api": ["./client/api.d.ts"] },
  });
} else {
  const flags = task === "fix" ? ["--write", "--linter-enabled=false"] : ["--error-on-warnings"];
  run(join(packages, ".bin/biome"), ["check", "--max-diagnostics=100", ...flags, ...files], checkout);
}
