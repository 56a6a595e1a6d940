#!/usr/bin/env bash
# usage: build.sh FOLDER INCLUDES COMPILER [FLAG...]
#
# Precompiles the headers beside this script into a subfolder of FOLDER, unless that is done, and prints it.
# INCLUDES has a folder of headers for each library. They are copied, so that every checkout can share the result.
set -euo pipefail
here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
includes=$2
compiler=("${@:3}")
libraries=(absl protobuf grpc gtest)
out=$1/$({
  echo "${compiler[*]}"
  cat "$here"/*.h "$here"/*.sh
  # deps.bzl patches these two.
  cat "$includes"/{absl/absl/base/config.h,grpc/grpcpp/support/callback_common.h}
} | sha256sum | cut -c1-12)

# usage: precompile NAME [FLAG...]
precompile() {
  local library paths=()
  for library in "${libraries[@]}"; do paths+=(-isystem "$out/$library"); done
  tr + '\n' <<<"$1" | sed 's/.*/#include "&.h"/' >"$out/$1.unit"
  "${compiler[@]}" "${@:2}" "${paths[@]}" -std=c++20 -O2 -fPIC -fpch-instantiate-templates -Xclang -fno-pch-timestamp \
    -xc++-header "$out/$1.unit" -o "$out/$1.pch"
}

build() {
  local library name
  rm -rf "$out"
  mkdir -p "$out"
  cp "$here"/*.h "$out"
  sed "s|@COMPILER@|${compiler[0]}|" "$here/clang.sh" >"$out/clang.sh"
  chmod +x "$out/clang.sh"
  for library in "${libraries[@]}"; do cp -rL "$includes/$library" "$out"; done
  precompile sim -fno-exceptions -fno-rtti
  for name in std absl protobuf grpc; do
    precompile "$name" &
    precompile "$name+gtest"
    wait $!
  done
  touch "$out/.complete"
}

mkdir -p "$1"
(
  flock 9
  [[ -e $out/.complete ]] || build
) 9>"$1/lock"
echo "$out"
