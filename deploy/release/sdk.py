"""Packs a game's client libraries as one archive. bazel/sdk.bzl runs it."""

import argparse
import sys
from pathlib import Path

from licenses import Packages, runtime_licenses
from toolchain import ReleaseError
from tree import File, Tree, compress, to_tar, under

# Compiled into the libraries.
_PACKAGES = ("libboost-headers", "libhwy", "rapidjson", "xxhash", "zstd")


def _files(place: str, source: Path) -> Tree:
    """A folder's content goes under `place`. A file goes there, or into it if it ends with a slash."""
    if source.is_dir():
        paths = (path for path in source.rglob("*") if path.is_file())
        return under(
            place.rstrip("/"), {str(path.relative_to(source)): File(path.read_bytes()) for path in paths}
        )
    mode = 0o755 if source.suffix in (".dll", ".dylib", ".so") else 0o644
    return {place + source.name if place.endswith("/") else place: File(source.read_bytes(), mode)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--file", nargs=2, action="append", metavar=("PLACE", "SOURCE"), default=[])
    parser.add_argument("--protoc", type=Path, required=True, help="a program of the toolchain")
    parser.add_argument("--zig", type=Path, required=True)
    arguments = parser.parse_args()
    try:
        licenses = Packages(arguments.protoc.resolve().parents[1]).licenses(_PACKAGES)
        tree = under("licenses", licenses | runtime_licenses(arguments.zig, "libcxx", "mingw"))
    except ReleaseError as error:
        sys.exit(f"cannot pack {arguments.out.name}: {error}")
    for place, source in arguments.file:
        tree |= _files(place, Path(source))
    arguments.out.write_bytes(compress(to_tar(under(arguments.out.name.removesuffix(".tar.gz"), tree))))


if __name__ == "__main__":
    main()
