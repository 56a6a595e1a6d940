"""Fills the SDK's folder unity/ or dotnet/. defs.bzl runs it."""

import argparse
import hashlib
import shutil
from pathlib import Path
from typing import NamedTuple


class Platform(NamedTuple):
    folder: str
    # The rest are Unity's names.
    system: str
    player: str
    cpu: str


_PLATFORMS = {
    ".dll": Platform("windows-x86_64", "Windows", "Win64", "x86_64"),
    ".dylib": Platform("macos-arm64", "OSX", "OSXUniversal", "ARM64"),
    ".so": Platform("linux-x86_64", "Linux", "Linux64", "x86_64"),
}

_IMPORTERS = {
    ".asmdef": "AssemblyDefinitionImporter",
    ".cs": "MonoImporter",
    ".json": "PackageManifestImporter",
    ".md": "TextScriptImporter",
}

# A library is for its own system's editor and player, and for nothing else.
_PLUGIN = """\
PluginImporter:
  externalObjects: {{}}
  serializedVersion: 2
  platformData:
  - first:
      Any:
    second:
      enabled: 0
      settings: {{}}
  - first:
      Editor: Editor
    second:
      enabled: 1
      settings:
        CPU: {cpu}
        DefaultValueInitialized: true
        OS: {system}
  - first:
      Standalone: {player}
    second:
      enabled: 1
      settings:
        CPU: {cpu}
"""


def _importer(asset: Path) -> str:
    if asset.is_dir():
        return "folderAsset: yes\nDefaultImporter:\n  externalObjects: {}\n"
    if asset.suffix in _PLATFORMS:
        return _PLUGIN.format(**_PLATFORMS[asset.suffix]._asdict())
    return f"{_IMPORTERS[asset.suffix]}:\n  externalObjects: {{}}\n"


def _write_metas(package: Path) -> None:
    """Scenes refer to scripts by GUID. One that is made from the path stays the same in every build."""
    for asset in sorted(package.rglob("*")):
        guid = hashlib.sha256(f"tactus/{asset.relative_to(package)}".encode()).hexdigest()[:32]
        asset.with_name(asset.name + ".meta").write_text(
            f"fileFormatVersion: 2\nguid: {guid}\n{_importer(asset)}"
        )


def _copy(source: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, folder / source.name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("form", choices=["unity", "dotnet"])
    parser.add_argument("out", type=Path)
    parser.add_argument(
        "--runtime", type=Path, nargs="+", required=True, help="the binding and the generated file"
    )
    parser.add_argument("--files", type=Path, nargs="+", required=True, help="those of the form's own folder")
    parser.add_argument("--libraries", type=Path, nargs="*", default=[])
    arguments = parser.parse_args()
    for source in arguments.runtime:
        _copy(source, arguments.out / "Runtime")
    for source in arguments.files:
        _copy(source, arguments.out / ("" if source.parent.name == arguments.form else source.parent.name))
    for source in arguments.libraries:
        _copy(source, arguments.out / "Plugins" / _PLATFORMS[source.suffix].folder)
    if arguments.form == "unity":
        _write_metas(arguments.out)


if __name__ == "__main__":
    main()
