workspace(name = "flowwing")

# Bazel fetches these three even for plain C++. The stand-ins keep the build offline.
local_repository(
    name = "rules_cc",
    path = "tools/stand-ins/rules_cc",
)

local_repository(
    name = "rules_java",
    path = "tools/stand-ins/rules_java",
)

local_repository(
    name = "remote_coverage_tools",
    path = "tools/stand-ins/remote_coverage_tools",
)

load("//tools/deps:archives.bzl", "system_archives")

system_archives(name = "system_archives")
