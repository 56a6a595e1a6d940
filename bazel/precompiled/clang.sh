#!/usr/bin/env bash
# Runs clang, adding the largest precompiled header whose libraries the source file depends on.
# build.sh fills in the compiler. CLANG_TOOL runs a tool of the same version instead, such as clang-tidy.
set -- "${CLANG_TOOL:-@COMPILER@}" "$@"
libraries=' '
exceptions=true
source=false
for argument; do
  case $argument in
    */deps/include/*) libraries+="${argument##*/} " ;;
    -fno-exceptions) exceptions=false ;;
    -DTACTUS_TSAN) tsan=true ;; # It changes gRPC's headers.
    *.cc) source=true ;;
  esac
done
$source || exec "$@"

name=std
for library in absl protobuf grpc; do
  [[ $libraries == *" $library "* && ($library != grpc || ! -v tsan) ]] && name=$library
done
[[ $libraries == *" gtest "* ]] && name+=+gtest
$exceptions || name=sim
# One header serves every optimisation level and sanitizer, which validation would refuse.
exec "$@" -Xclang -fno-validate-pch -Xclang -include-pch -Xclang "${BASH_SOURCE[0]%/*}/$name.pch"
