"""The stock game's SDK: its layout, and what each library needs and exports."""

import re
import tarfile
from pathlib import Path

import pytest
from support import given, run, tool

LIBRARIES = {
    "linux-x86_64/libtactus.so": r"(ld-linux-x86-64|libc|libdl|libm|libpthread)\.so\.\d",
    "macos-arm64/libtactus.dylib": r"/usr/lib/libSystem\.B\.dylib|@rpath/libtactus\.dylib",
    "windows-x86_64/tactus.dll": r"(?i)(api-ms-win-crt-[a-z]+-l1-1-0|crypt32|kernel32|winhttp|ws2_32)\.dll",
}


@pytest.fixture(scope="module")
def sdk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sdk")
    with tarfile.open(given("SDK")) as archive:
        archive.extractall(folder, filter="data")
    (only,) = folder.iterdir()
    return only


def llvm(name, *arguments):
    return run(tool(f"llvm-{name}", beside="PROTOC"), *arguments)


def exports(library):
    if library.suffix == ".dll":
        return set(re.findall(r"Name: (\S+)", llvm("readobj", "--coff-exports", library)))
    table = "--dynamic" if library.suffix == ".so" else "--extern-only"
    names = llvm("nm", table, "--defined-only", "--format=just-symbols", library).split()
    return {name.removeprefix("_") if library.suffix == ".dylib" else name for name in names}


def declared(sdk):
    return set(
        re.findall(r"^TACTUS_API .* (tactus_\w+)\(", (sdk / "include/tactus.h").read_text(), re.MULTILINE)
    )


def test_it_has_a_folder_for_each_platform_and_language(sdk):
    assert sdk.name == "tactus.sdk"
    folders = {"dotnet", "include", "licenses", "unity", "web"} | {
        Path(path).parent.name for path in LIBRARIES
    }
    assert {path.name for path in sdk.iterdir()} == folders
    assert (sdk / "unity/package.json").is_file()
    assert list((sdk / "dotnet").glob("*.csproj"))
    with tarfile.open(sdk / "web/tactus-client.tgz") as package:
        assert "package/package.json" in package.getnames()


@pytest.mark.parametrize("path", LIBRARIES)
def test_a_library_is_under_5_mb_and_needs_only_the_system(sdk, path):
    assert (sdk / path).stat().st_size < 5_000_000
    needed = (
        llvm("readobj", "--needed-libs", sdk / path)
        .partition("NeededLibraries [")[2]
        .partition("]")[0]
        .split()
    )
    assert needed
    assert [name for name in needed if not re.fullmatch(LIBRARIES[path], name)] == []


@pytest.mark.parametrize("path", LIBRARIES)
def test_a_library_exports_the_whole_api_and_nothing_else(sdk, path):
    assert exports(sdk / path) == declared(sdk)


def test_the_library_for_linux_needs_no_glibc_after_2_28(sdk):
    versions = re.findall(
        r"GLIBC_2\.(\d+)", llvm("readelf", "--version-info", sdk / "linux-x86_64/libtactus.so")
    )
    assert max(map(int, versions)) <= 28


def test_the_library_for_linux_leaves_nothing_to_run_at_exit(sdk):
    """It is linked without crtbeginS.o, so a static's destructor would outlast dlclose and crash the exit."""
    assert "atexit" not in llvm("nm", "--dynamic", "--undefined-only", sdk / "linux-x86_64/libtactus.so")


def test_the_import_library_names_the_dll(sdk):
    listing = llvm("nm", sdk / "windows-x86_64/tactus.lib")
    assert "tactus.dll" in listing
    assert set(re.findall(r"__imp_(\w+)", listing)) == declared(sdk)


def test_what_is_linked_in_comes_with_its_licence(sdk):
    texts = {
        path.name: {file.name for file in path.iterdir()} - {"PACKAGE"}
        for path in (sdk / "licenses").iterdir()
    }
    assert {"libboost-headers", "libcxx", "libhwy", "mingw", "rapidjson", "xxhash", "zstd"} <= texts.keys()
    assert all(texts.values())
