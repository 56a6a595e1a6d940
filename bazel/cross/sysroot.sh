#!/usr/bin/env bash
# Makes a folder with another platform's C and C++ libraries, and with a compiler `cc` that uses them, unless that is
# done, and prints it. It is beside zig, so every checkout shares it. toolchain.bzl sets the variables.
#
# zig compiles those libraries from source when it first links for a platform, and says what it passes to its own
# compiler and linker. The pinned clang is given the same, so no build action needs zig or its cache.
# shellcheck disable=SC2153
set -euo pipefail
here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
share=${ZIG%/bin/*}/share
out=$share/sysroots/$ZIG_TARGET-$({
  echo "$CLANG $FLAGS $LINK_FLAGS $SYSTEM_LIBRARIES"
  cat "$here"/{sysroot.sh,cc.sh,wasm_memcmp.c} "$here/../precompiled/sim.h"
} | sha256sum | cut -c1-12)
export ZIG_GLOBAL_CACHE_DIR=$share/zig-cache ZIG_LOCAL_CACHE_DIR=$out/probe

# Runs zig, and prints its last line, which is the command that it ran.
ask_zig() {
  "$ZIG" c++ -target "$ZIG_TARGET" -O2 "$@" >/dev/null 2>probe/log || {
    cat probe/log >&2
    return 1
  }
  tail -n 1 probe/log
}

# usage: collect_libraries KIND [FLAG...]
# Copies what zig links into a program or a library, and lists it in KIND.inputs.
collect_libraries() {
  local file name flags=("${@:2}")
  for name in $SYSTEM_LIBRARIES; do flags+=("-l$name"); done
  for file in $(ZIG_VERBOSE_LINK=1 ask_zig -s -fno-exceptions probe/main.cc -o "probe/$1" "${flags[@]}"); do
    [[ $file == "${share%/*}"/* && $file != "$out"/* && -f $file ]] || continue
    name=${file##*/}
    cp "$file" "lib/$name"
    if [[ $name == *.lib ]]; then ln -sf "$name" "lib/lib${name%.lib}.a"; fi # For -lNAME.
    echo "$out/lib/$name"
  done >"$1.inputs"
  [[ -s $1.inputs ]]
}

build() {
  rm -rf "$out"
  mkdir -p "$out"/{lib,probe}
  cd "$out"
  echo 'int main() {}' >probe/main.cc
  # clang's own headers take the place of those of zig's clang.
  ZIG_VERBOSE_CC=1 ask_zig -E probe/main.cc | grep -oE -- ' (-D|-isystem )[^ ]+' |
    sed "s|[^ ]*/lib/zig/include$|$("$CLANG" -print-resource-dir)/include|" >cxx.flags
  echo "-nostdinc $FLAGS" >>cxx.flags
  grep -v -E 'libcxx|LIBCPP|LIBCXX' cxx.flags >c.flags
  echo -std=c++20 >>cxx.flags
  echo "$FLAGS $LINK_FLAGS -nostdlib -fuse-ld=lld -L$out/lib" >link.flags
  collect_libraries program
  if [[ $ZIG_TARGET == wasm* ]]; then
    collect_libraries library -mexec-model=reactor
    "$CLANG" --no-default-config @c.flags -fno-builtin -c "$here/wasm_memcmp.c" -o lib/memcmp.o
    sed -i "1i $out/lib/memcmp.o" {program,library}.inputs
  else
    collect_libraries library -shared
  fi
  rm -r probe

  sed "s|@COMPILER@|$CLANG|" "$here/cc.sh" >cc
  chmod +x cc
  cp "$here/../precompiled/sim.h" .
  "$CLANG" --no-default-config @cxx.flags -fno-exceptions -fno-rtti -fpch-instantiate-templates \
    -Xclang -fno-pch-timestamp -xc++-header "$out/sim.h" -o sim.pch
  touch .complete
}

mkdir -p "${out%/*}"
(
  flock 9
  [[ -e $out/.complete ]] || build
) 9>"${out%/*}/$ZIG_TARGET.lock"
echo "$out"
