"""Forwards to the rules built into Bazel."""

def java_binary(**arguments):
    native.java_binary(**arguments)

def java_import(**arguments):
    native.java_import(**arguments)

def java_toolchain(**arguments):
    native.java_toolchain(**arguments)

def java_runtime(**arguments):
    native.java_runtime(**arguments)
