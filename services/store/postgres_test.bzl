"""The rule for tests that use TestPostgres."""

load("//bazel:cc.bzl", "tactus_test")

def postgres_test(name, data = [], deps = [], env = {}, **kwargs):
    tactus_test(
        name = name,
        size = "medium",
        data = data + ["@postgres"],
        env = env | {"POSTGRES": "$(rootpath @postgres)"},
        # The sandbox has one user, and root must start the server as another.
        tags = ["no-sandbox"],
        deps = deps + ["//services/store:test_postgres"],
        **kwargs
    )
