// The action of web_proto.
import { join } from "node:path";
import { packages, run } from "./tools.mjs";

/** @type {{protoc: string, includes: string[], srcs: string[], out: string}} */
const { protoc, includes, srcs, out } = JSON.parse(process.argv[2]);

run(protoc, [
  ...includes.map((folder) => `-I${folder}`),
  `--plugin=protoc-gen-es=${join(packages, ".bin/protoc-gen-es")}`,
  `--es_out=${out}`,
  "--es_opt=target=ts,import_extension=js",
  ...srcs,
]);
