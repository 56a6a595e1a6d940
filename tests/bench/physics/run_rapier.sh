#!/usr/bin/env bash
# usage: tests/bench/physics/run_rapier.sh
#
# Runs Rapier as a peer of physics_bench. It first installs Node.js and Rapier, unless that is done. They are in the
# cache that tools/install uses.
set -euo pipefail

package=@dimforge/rapier2d-deterministic-compat@0.20.0

# Under Bazel this file is a link into the checkout.
here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
node=$("$here/../../../tools/install" node)
folder=${node%/*}/rapier-$(sha256sum <<<"$node $package" | cut -c1-12)

if [[ ! -e $folder/node ]]; then
  echo "Installing Rapier into $folder (once)" >&2
  mkdir -p "$folder"
  PATH=$node/bin:$PATH npm install --prefix "$folder" --no-package-lock --no-audit --no-fund --ignore-scripts \
    --loglevel=error "$package" >&2
  ln -s "$node/bin/node" "$folder/node"
fi
# Without V8's baseline compiler, the wasm is optimised from the first step.
NODE_PATH=$folder/node_modules exec "$folder/node" --no-liftoff "$here/rapier_peer.mjs"
