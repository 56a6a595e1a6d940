// Lets a web_test or a web_binary import @tactus/client and the npm packages, wherever its files lie.
import { isBuiltin, registerHooks } from "node:module";
import { pathToFileURL } from "node:url";
import { packages } from "./tools.mjs";

const packagesUrl = pathToFileURL(`${packages}/`).href;
const clientUrl = pathToFileURL(`${process.env.TACTUS_WEB_CLIENT}/`).href;

registerHooks({
  resolve(specifier, context, next) {
    const client = /^@tactus\/client(?:\/(.+))?$/.exec(specifier);
    if (client)
      return { url: `${clientUrl}${client[1] ?? "index"}.js`, format: "module", shortCircuit: true };
    const isPackage = /^[@\w][^:]*$/.test(specifier) && !isBuiltin(specifier);
    if (isPackage && !context.parentURL?.startsWith(packagesUrl)) {
      return next(specifier, { ...context, parentURL: packagesUrl });
    }
    return next(specifier, context);
  },
});
