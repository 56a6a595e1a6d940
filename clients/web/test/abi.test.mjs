import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { CONSTANTS, NAMES, STRUCTS } from "@tactus/client/core/abi";

/** The pinned compiler lies beside the other pinned programs. */
const CLANG = join(dirname(realpathSync(process.env.PROTOC)), "clang");

/** Gives what the C compiler has against these equations, on wasm32. */
function objections(equations) {
  const checks = equations.map(([left, right]) => `_Static_assert(${left} == ${right}, "");`);
  const input = ["#include <stddef.h>", '#include "clients/c/include/tactus.h"', ...checks].join("\n");
  const flags = [
    "--no-default-config",
    "--target=wasm32",
    "-ffreestanding",
    "-fsyntax-only",
    "-I.",
    "-xc",
    "-",
  ];
  const { error, stderr } = spawnSync(CLANG, flags, { input, encoding: "utf8" });
  assert.ifError(error);
  return stderr;
}

const each = (table, equation) =>
  Object.entries(table).flatMap(([outer, inner]) =>
    Object.entries(inner).map((entry) => equation(outer, ...entry)),
  );

test("every offset and constant is the header's", () => {
  const layouts = each(STRUCTS, (struct, member, bytes) => [
    member === "sizeof" ? `sizeof(tactus_${struct})` : `offsetof(tactus_${struct}, ${member})`,
    bytes,
  ]);
  const constants = each(CONSTANTS, (prefix, name, value) => [`TACTUS_${prefix}_${name}`, value]);
  const names = each(NAMES, (prefix, value, name) => [
    `TACTUS_${prefix === "REASON" ? "" : `${prefix}_`}${name.replace(/[A-Z]/g, "_$&").toUpperCase()}`,
    value,
  ]);
  assert.equal(objections([...layouts, ...constants, ...names]), "");
  assert.match(objections([["sizeof(tactus_field)", 24]]), /static assertion failed/);
});
