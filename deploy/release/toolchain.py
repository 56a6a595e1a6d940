"""Takes programs and libraries out of the toolchain's folder, so that they run anywhere."""

import re
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

from elf import read_dynamic

# Takes the toolchain's place in the default paths of OpenSSL, libpq and Kerberos. They load
# configuration from there, so it must be a folder that only root can make.
INSTALL_FOLDER = "/opt/tactus"

_TRIPLE = "x86_64-conda-linux-gnu"


class ReleaseError(Exception):
    pass


class Toolchain:
    """The conda prefix that a binary was linked in."""

    def __init__(self, binary: Path) -> None:
        for folder in read_dynamic(binary.read_bytes()).search_path.split(":"):
            self.prefix = Path(folder).parent
            if self.prefix.is_absolute() and (self.prefix / "conda-meta").is_dir():
                break
        else:
            raise ReleaseError(f"{binary} was not linked by the toolchain of tools/bazel")
        self.sysroot = self.prefix / _TRIPLE / "sysroot"
        self.certificates = self.prefix / "ssl/cacert.pem"

    def is_glibc(self, library: Path) -> bool:
        return library.is_relative_to(self.sysroot)

    def libraries(self, binary: Path, also: Iterable[str] = ()) -> dict[str, Path]:
        """All that the loader opens for a binary and for the libraries in `also`, by the name it asks for."""
        found: dict[str, Path] = {}
        waiting = [*read_dynamic(binary.read_bytes()).needed, *also]
        while waiting:
            name = waiting.pop()
            if name not in found:
                found[name] = self._find(name)
                waiting += read_dynamic(found[name].read_bytes()).needed
        return found

    def portable_library(self, library: Path) -> bytes:
        # The packages already look for each other in their own folder.
        return self._without_prefix(self._strip(library, "--strip-unneeded"))

    def portable_binary(self, binary: Path) -> bytes:
        """It looks for libraries in ../lib, and keeps its symbols, which name the frames of a crash."""
        image = self._strip(binary, "--strip-debug")
        old = read_dynamic(image).search_path.encode() + b"\0"
        return self._without_prefix(image.replace(old, b"$ORIGIN/../lib".ljust(len(old), b"\0")))

    def _find(self, name: str) -> Path:
        for folder in (self.prefix / "lib", self.sysroot / "lib64"):
            if (folder / name).exists():
                return folder / (folder / name).resolve().name
        raise ReleaseError(f"{name} is not in the toolchain. Link a game's own libraries statically")

    def _strip(self, file: Path, level: str) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            out = Path(folder, "stripped")
            strip = self.prefix / f"bin/{_TRIPLE}-strip"
            subprocess.run([strip, level, "--no-merge-notes", "-o", out, file], check=True)
            return out.read_bytes()

    def _without_prefix(self, image: bytes) -> bytes:
        """Rewrites C strings in place, as conda did when it put the prefix in."""
        prefix = bytes(self.prefix)
        return re.sub(
            re.escape(prefix) + rb"[^\0]*",
            lambda text: text[0].replace(prefix, INSTALL_FOLDER.encode()).ljust(len(text[0]), b"\0"),
            image,
        )
