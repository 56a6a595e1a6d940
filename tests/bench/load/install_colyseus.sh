#!/usr/bin/env bash
# usage: tests/bench/load/install_colyseus.sh
#
# Installs Node.js and the Colyseus that load_bench compares us with, unless that is done, and prints their folder.
# It is in the cache that tools/install uses.
set -euo pipefail

packages=(@colyseus/core@0.18.17 @colyseus/schema@5.0.51 @colyseus/ws-transport@0.18.4 express@5.1.0)

# Under Bazel this file is a link into the checkout.
root=$(dirname "$(realpath "${BASH_SOURCE[0]}")")/../../..
node=$("$root/tools/install" node)
folder=${node%/*}/colyseus-$(sha256sum <<<"$node ${packages[*]}" | cut -c1-12)

if [[ ! -e $folder/node ]]; then
  echo "Installing Colyseus into $folder (once)" >&2
  mkdir -p "$folder"
  PATH=$node/bin:$PATH npm install --prefix "$folder" --no-package-lock --no-audit --no-fund --ignore-scripts \
    --loglevel=error "${packages[@]}" >&2
  ln -s "$node/bin/node" "$folder/node"
fi
echo "$folder"
