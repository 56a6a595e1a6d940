"""Gathers the licences of the conda and npm packages that a release has parts of."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from toolchain import ReleaseError
from tree import File, Tree, under

# Compiled into the binary, so no library's file leads to them.
HEADER_PACKAGES = ("cli11", "jwt-cpp", "libboost-headers", "libhwy", "nlohmann_json", "rapidjson", "xxhash")

# In the console, which the binary serves.
_WEB_PACKAGES = (
    "@bufbuild/protobuf",
    "@connectrpc/connect",
    "@connectrpc/connect-web",
    "@fontsource-variable/inter",
    "preact",
)

# The C and C++ libraries in a build for another platform, and where zig has their licences.
_RUNTIMES = {
    "libcxx": ("Apache-2.0 WITH LLVM-exception", ["libcxx/LICENSE.TXT"]),
    "mingw": ("ZPL-2.1", ["libc/mingw/COPYING"]),
    "wasi-libc": (
        "MIT AND BSD-2-Clause",
        [
            "libc/wasi/LICENSE",
            "libc/wasi/LICENSE-MIT",
            "libc/wasi/libc-bottom-half/cloudlibc/LICENSE",
            "libc/wasi/libc-top-half/musl/COPYRIGHT",
        ],
    ),
}

_APACHE_PACKAGE = "openssl"  # Some npm packages only name the Apache licence. This one has its text.
# GCC's packages have only the exception to the GPL. This one has the GPL.
_GPL_PACKAGE = "binutils_impl_linux-64"
_NO_TEXT = "blessing"  # SQLite is in the public domain.


@dataclass(frozen=True)
class _Package:
    name: str
    version: str
    build: str
    license: str
    files: frozenset[Path]
    unpacked: Path  # In the installer's cache, which alone has most licences.


class Packages:
    """What is installed in a conda prefix."""

    def __init__(self, prefix: Path) -> None:
        self._prefix = prefix
        self._by_name: dict[str, _Package] = {}
        for path in prefix.glob("conda-meta/*.json"):
            record = json.loads(path.read_bytes())
            self._by_name[record["name"]] = _Package(
                record["name"],
                record["version"],
                record["build"],
                record.get("license", ""),
                frozenset(Path(file) for file in record["files"]),
                Path(record["extracted_package_dir"]),
            )

    def owners(self, files: Iterable[Path]) -> set[str]:
        names = set()
        for file in files:
            relative = file.relative_to(self._prefix)
            owners = {package.name for package in self._by_name.values() if relative in package.files}
            if not owners:
                raise ReleaseError(f"no package owns {file}, so its licence is not known")
            names |= owners
        return names

    def licenses(self, names: Iterable[str]) -> Tree:
        """A folder for each package, with its licences and a file PACKAGE that says what it is."""
        tree: Tree = {}
        for package in (self._by_name[name] for name in names):
            about = (
                f"Package: {package.name} {package.version} {package.build}, from conda-forge\n"
                f"License: {package.license}\n"
                "Source: as named in the recipe that the package holds, in info/recipe\n"
            )
            tree |= _folder(package.name, about, self._texts(package))
        return tree

    def web_licenses(self, node_modules: Path) -> Tree:
        """As `licenses`, for the console's npm packages."""
        tree: Tree = {}
        for name in _WEB_PACKAGES:
            record = json.loads((node_modules / name / "package.json").read_bytes())
            texts = {path.name: path for path in (node_modules / name).glob("LICENSE*")}
            if not texts and "Apache-2.0" in record["license"]:
                texts = self._texts(self._by_name[_APACHE_PACKAGE])
            about = f"Package: {name} {record['version']}, from npm\nLicense: {record['license']}\n"
            tree |= _folder(name.lstrip("@").replace("/", "-"), about, texts)
        return tree

    def _texts(self, package: _Package) -> dict[str, Path]:
        cached = package.unpacked / "info/licenses"
        texts = {str(path.relative_to(cached)): path for path in cached.rglob("*") if path.is_file()}
        texts |= {file.name: self._prefix / file for file in package.files if "licenses" in file.parts}
        if package.license.startswith("GPL-3.0"):
            texts["COPYING3"] = self._by_name[_GPL_PACKAGE].unpacked / "info/licenses/COPYING3"
        if not package.unpacked.is_dir():
            raise ReleaseError(
                f"the licence of {package.name} was in {package.unpacked}, which is gone. "
                f"Delete {self._prefix}, and the next build installs both again"
            )
        if not texts and package.license != _NO_TEXT:
            raise ReleaseError(f"the package {package.name} has no text of its licence, {package.license}")
        return texts


def runtime_licenses(zig: Path, *names: str) -> Tree:
    """As `Packages.licenses`, for zig's own routines and those of its C and C++ libraries that are named."""
    prefix = zig.resolve().parents[1]
    tree = Packages(prefix).licenses(["zig_impl_linux-64"])
    for name in names:
        license_id, files = _RUNTIMES[name]
        about = f"Package: {name}, as zig has it\nLicense: {license_id}\n"
        tree |= _folder(name, about, {file: prefix / "lib/zig" / file for file in files})
    return tree


def _folder(name: str, about: str, texts: dict[str, Path]) -> Tree:
    files: Tree = {file: File(path.read_bytes()) for file, path in texts.items()}
    return under(name, files | {"PACKAGE": File(about.encode())})
