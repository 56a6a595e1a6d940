// usage: node tools/run_wasi.js PROGRAM [ARGUMENT...]
// Runs a WASI program with the standard streams and no files.
const fs = require("node:fs");
const { WASI } = require("node:wasi");

const args = process.argv.slice(2);
const wasi = new WASI({ version: "preview1", args, returnOnExit: true });
WebAssembly.instantiate(fs.readFileSync(args[0]), { wasi_snapshot_preview1: wasi.wasiImport }).then(
  ({ instance }) => {
    process.exitCode = wasi.start(instance);
  },
);
