"""A CMake project, built by the pinned CMake and gcc."""

import json
import os
from pathlib import Path

from support import given, run, tool

CHECKOUT = Path(__file__).resolve().parents[2]
TOOLCHAIN = given("PROTOC").parents[1]
# The pinned gcc does not say where its own C++ library is.
RUN_PATH = f"-Wl,-rpath,{TOOLCHAIN}/lib,-rpath-link,{TOOLCHAIN}/lib"
HOUR = 3600


def gnu(program):
    return TOOLCHAIN / f"bin/x86_64-conda-linux-gnu-{program}"


class Project:
    """It never downloads, and sees no library but those of `prefixes`. It is built without optimisation."""

    def __init__(self, source, built, prefixes=(TOOLCHAIN,)):
        self.source = source
        self.built = built
        self._variables = {
            "CMAKE_BUILD_TYPE": "None",
            "CMAKE_C_COMPILER": gnu("gcc"),
            "CMAKE_CXX_COMPILER": gnu("g++"),
            "CMAKE_EXE_LINKER_FLAGS": RUN_PATH,
            "CMAKE_EXPORT_COMPILE_COMMANDS": "ON",
            "CMAKE_FIND_USE_CMAKE_SYSTEM_PATH": "OFF",
            "CMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH": "OFF",
            "CMAKE_MAKE_PROGRAM": tool("ninja", beside="CMAKE"),
            "CMAKE_PREFIX_PATH": ";".join(map(str, prefixes)),
            "CMAKE_SHARED_LINKER_FLAGS": RUN_PATH,
            "TACTUS_FETCH": "NONE",
        }

    def configure(self, *flags, check=run, **variables):
        defines = [f"-D{name}={value}" for name, value in (self._variables | variables).items()]
        return check(given("CMAKE"), "-GNinja", "-S", self.source, "-B", self.built, *flags, *defines)

    def build(self):
        jobs = len(os.sched_getaffinity(0))
        run(given("CMAKE"), "--build", self.built, "--parallel", jobs, timeout=HOUR)

    def install(self, prefix):
        run(given("CMAKE"), "--install", self.built, "--prefix", prefix)

    def commands(self):
        """Returns the compiler's command line for each source."""
        entries = json.loads((self.built / "compile_commands.json").read_text())
        return {Path(entry["file"]): entry["command"] for entry in entries}
