workspace(name = "tactus")

load("//bazel:workspace.bzl", "tactus_workspace")
load("//examples/sdl:sdl.bzl", "sdl_repository")

tactus_workspace()

sdl_repository(name = "sdl")
