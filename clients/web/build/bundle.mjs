// The action of web_bundle.
import { join, resolve } from "node:path";
import { packages, run } from "./tools.mjs";

/** @type {{entry: string, client: string, outs: string[]}} */
const { entry, client, outs } = JSON.parse(process.argv[2]);

process.env.NODE_PATH = packages;
run(join(packages, ".bin/esbuild"), [
  entry,
  `--outfile=${outs.find((path) => path.endsWith(".js"))}`,
  "--bundle",
  "--minify",
  "--format=esm",
  "--target=es2022",
  "--log-level=warning",
  "--preserve-symlinks",
  "--jsx=automatic",
  "--jsx-import-source=preact",
  `--alias:@tactus/client=${resolve(client, "index.js")}`,
  `--alias:@tactus/client/api=${resolve(client, "api.js")}`,
  ...[".woff2", ".png", ".svg"].map((suffix) => `--loader:${suffix}=dataurl`),
  ...[".yaml", ".glsl"].map((suffix) => `--loader:${suffix}=text`),
]);
