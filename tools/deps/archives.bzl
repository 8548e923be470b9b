"""Finds the static libraries that the system has, since releases name and split them differently."""

_LINK_OFFERED = '''
def link_offered(names):
    """The flags that link those of the libraries named that this system has, in any order."""
    flags = ["-l:lib%s.a" % name for name in names if "lib%s.a" % name in _ARCHIVES]
    return ["-Wl,--start-group"] + flags + ["-Wl,--end-group"]
'''

def _list_archives(ctx):
    # The compiler is asked, because a cross-compiler has libraries of its own.
    zlib = ctx.execute([ctx.os.environ.get("CC", "clang-19"), "-print-file-name=libz.a"]).stdout.strip()
    if not zlib.startswith("/"):
        fail("The compiler finds no static zlib. Run tools/install-packages build.")
    names = [file.basename for file in ctx.path(zlib).dirname.readdir()]
    archives = sorted([name for name in names if name.endswith(".a")])
    ctx.file("BUILD")
    ctx.file("defs.bzl", "_ARCHIVES = %r\n%s" % (archives, _LINK_OFFERED))

system_archives = repository_rule(implementation = _list_archives, environ = ["CC"], local = True)
