#!/usr/bin/env bash
# Compiles or links for another platform, with the flags and libraries that sysroot.sh leaves beside it.
# sysroot.sh fills in the compiler. CLANG_TOOL runs something else in its place.
here=${BASH_SOURCE[0]%/*}
clang=("${CLANG_TOOL:-@COMPILER@}" --no-default-config)
case " $* " in
  *" -c "*".c "*) exec "${clang[@]}" "@$here/c.flags" "$@" ;;
  *" -fno-exceptions -fno-rtti "*"-c "*) # As sim_library compiles.
    exec "${clang[@]}" "@$here/cxx.flags" "$@" -Xclang -fno-validate-pch -Xclang -include-pch -Xclang "$here/sim.pch"
    ;;
  *" -c "*) exec "${clang[@]}" "@$here/cxx.flags" "$@" ;;
  *" -shared "* | *" -mexec-model=reactor "*) exec "${clang[@]}" "@$here/link.flags" "$@" "@$here/library.inputs" ;;
  *) exec "${clang[@]}" "@$here/link.flags" "$@" "@$here/program.inputs" ;;
esac
