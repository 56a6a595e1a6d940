workspace(name = "tactus")

load("//bazel:workspace.bzl", "tactus_workspace")

tactus_workspace()
