workspace(name = "tactus")

load("//bazel:workspace.bzl", "tactus_workspace")

tactus_workspace()

load("//examples/relay:python.bzl", "python_repository")

python_repository(name = "python")
