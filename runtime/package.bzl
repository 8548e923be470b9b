"""Builds a package of the runtime, and its tests, from its folder."""

def runtime_package(name, users, deps, srcs = [], private_headers = [], test_deps = [], **library_args):
    """Only `users`, the packages below them and those in //tests may include its public headers."""
    tests = native.glob(["*_test.cc"], allow_empty = True)
    native.cc_library(
        name = name,
        srcs = native.glob(["*.cc"], exclude = tests) + private_headers + srcs,
        hdrs = native.glob(["*.h"], exclude = private_headers + ["testing.h"]),
        visibility = [user + ":__subpackages__" for user in users + ["//tests"]],
        deps = deps,
        **library_args
    )
    if tests:
        native.cc_test(
            name = name + "_test",
            size = "small",
            srcs = tests + private_headers + native.glob(["testing.h"], allow_empty = True),
            deps = [name, "//tools/deps:gtest"] + deps + test_deps,
        )
