"""Packs a game's binary as an archive, an image, or an image's files. bazel/release.bzl runs it."""

import argparse
import os
import re
import sys
from pathlib import Path

import image
from licenses import HEADER_PACKAGES, Packages, runtime_licenses
from toolchain import INSTALL_FOLDER, ReleaseError, Toolchain
from tree import File, Tree, compress, to_tar, under

_LICENSES = "share/licenses"


class Release:
    def __init__(
        self, binary: Path, scenes: list[Path], notices: list[Path], node_modules: Path, zig: Path
    ) -> None:
        self._zig = zig
        self._node_modules = node_modules
        self._binary = binary
        self._scenes = scenes
        self._notices = notices
        self._toolchain = Toolchain(binary)
        self._packages = Packages(self._toolchain.prefix)
        libraries = self._toolchain.libraries(binary, also=image.GLIBC_PLUGINS)
        self._glibc = {name: path for name, path in libraries.items() if self._toolchain.is_glibc(path)}
        self._libraries = {name: path for name, path in libraries.items() if name not in self._glibc}

    def archive(self) -> bytes:
        return compress(to_tar(under(self._binary.name, self._library_files() | self._game_files())))

    def image(self) -> bytes:
        repository = re.sub(r"[^a-z0-9]+", "-", self._binary.name.lower()).strip("-")
        return image.to_image(f"localhost/{repository}:latest", self._layers())

    def root(self) -> bytes:
        return to_tar({path: entry for layer in self._layers() for path, entry in layer.items()})

    def _layers(self) -> list[Tree]:
        """Only the last changes with the game, so a new version is little to push and pull."""
        folder = INSTALL_FOLDER[1:]
        game = under(folder, self._game_files()) | image.system_files(self._binary.name)
        return [self._base_files(), under(folder, self._library_files()), game]

    def _base_files(self) -> Tree:
        certificates = self._toolchain.certificates
        owners = self._packages.owners([*self._glibc.values(), certificates])
        return (
            under("lib64", self._portable(self._glibc))
            | under(f"usr/{_LICENSES}", self._packages.licenses(owners))
            | {image.CERTIFICATES: File(certificates.read_bytes())}
        )

    def _library_files(self) -> Tree:
        licenses = self._packages.licenses(
            {*self._packages.owners(self._libraries.values()), *HEADER_PACKAGES}
        ) | self._packages.web_licenses(self._node_modules)
        licenses |= runtime_licenses(self._zig, "libcxx", "wasi-libc")  # In the WebAssembly module.
        return under("lib", self._portable(self._libraries)) | under(_LICENSES, licenses)

    def _game_files(self) -> Tree:
        tree: Tree = {f"bin/{self._binary.name}": File(self._toolchain.portable_binary(self._binary), 0o755)}
        # Scenes include each other by relative paths.
        common = os.path.commonpath([scene.parent for scene in self._scenes] or [Path()])
        for scene in self._scenes:
            tree[f"share/scenes/{scene.relative_to(common)}"] = File(scene.read_bytes())
        for notice in self._notices:
            tree[f"{_LICENSES}/{notice.parent.name or self._binary.name}/{notice.name}"] = File(
                notice.read_bytes()
            )
        return tree

    def _portable(self, libraries: dict[str, Path]) -> Tree:
        return {name: File(self._toolchain.portable_library(path), 0o755) for name, path in libraries.items()}


def main() -> None:
    forms = {"archive": Release.archive, "image": Release.image, "root": Release.root}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("form", choices=forms)
    parser.add_argument("binary", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--scenes", type=Path, nargs="*", default=[])
    parser.add_argument("--notices", type=Path, nargs="*", default=[])
    parser.add_argument("--web-lock", type=Path, required=True, help="beside the console's node_modules")
    parser.add_argument("--zig", type=Path, required=True)
    arguments = parser.parse_args()
    node_modules = arguments.web_lock.resolve().with_name("node_modules")
    try:
        release = Release(arguments.binary, arguments.scenes, arguments.notices, node_modules, arguments.zig)
        arguments.out.write_bytes(forms[arguments.form](release))
    except ReleaseError as error:
        sys.exit(f"cannot pack {arguments.binary.name}: {error}")


if __name__ == "__main__":
    main()
