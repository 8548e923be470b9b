workspace(name = "flowwing")

# Bazel fetches these three even for plain C++. The stand-ins keep the build offline.
local_repository(
    name = "rules_cc",
    path = "tools/bazel/rules_cc",
)

local_repository(
    name = "rules_java",
    path = "tools/bazel/rules_java",
)

local_repository(
    name = "remote_coverage_tools",
    path = "tools/bazel/remote_coverage_tools",
)
