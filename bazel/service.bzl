"""The libraries of services/, which find their own files."""

load(":cc.bzl", "tactus_library")

_COMMON_DEPS = ["//services/base:status", "@deps//:absl"]

def service_library(name, files = ["*"], exclude = [], public = None, deps = [], **kwargs):
    """A tactus_library of .cc and .h files in its own folder, other than tests and `test_*`.

    The three lists hold names or glob patterns with no ending, so "gate" is gate.cc and gate.h.

    Args:
      name: Of the library.
      files: What it has. By default that is the whole folder, so a new file needs no line in a BUILD file.
      exclude: What belongs to another library.
      public: Those of its headers that others may include. By default they may include all.
      deps: What it needs besides Abseil and //services/base:status, which every such library gets.
      **kwargs: For tactus_library.
    """
    others = ["*_test.cc", "test_*"] + _patterns(exclude, ".*")
    headers = native.glob(_patterns(public or files, ".h"), exclude = others, allow_empty = True)
    sources = native.glob(_patterns(files, ".cc") + _patterns(files, ".h"), exclude = others + headers, allow_empty = True)
    tactus_library(name = name, srcs = sources, hdrs = headers, deps = deps + _COMMON_DEPS, **kwargs)

def _patterns(names, ending):
    return [name + ending for name in names]
