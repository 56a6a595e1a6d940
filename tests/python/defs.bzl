"""Tests in Python, which drive the real binary and other programs."""

def python_test(name, main = None, files = {}, data = [], ci_only = False, tags = [], size = "medium", **kwargs):
    """Runs NAME.py with pytest. It can import support.py, and those modules of its package that are not tests.

    Args:
      name: The name of the test.
      main: The file to run in place of NAME.py.
      files: Labels of single files, by the variable that holds the path of each.
      data: Other files.
      ci_only: It needs root, Debian's packages, a large download or a long time, so //... leaves it out.
      tags: Of the test.
      size: Of the test.
      **kwargs: For sh_test.
    """
    main = main or name + ".py"
    files = files | {"PYTHON": "@deploy"}
    modules = native.glob(["*.py"], exclude = ["*_test.py"], allow_empty = True) + ["//tests/python:support.py"]

    # buildifier: disable=native-sh-test
    native.sh_test(
        name = name,
        size = size,
        srcs = ["//tests/python:pytest.sh"],
        args = ["$(rootpath %s)" % main],
        data = files.values() + data + modules + [main],
        env = {variable: "$(rootpath %s)" % label for variable, label in files.items()},
        tags = tags + (["manual", "no-sandbox"] if ci_only else []),
        **kwargs
    )
