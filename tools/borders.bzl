"""Fails the build if a file includes a header that no direct dependency of its target exports.

Clang's layering_check does the same, but it also refuses every system header that was installed
after Bazel first ran.
"""

_Borders = provider(fields = ["headers", "stamps"])

_CHECK = """
if grep -Hn '^#include "' "$@" | grep -vFf {allowed} >&2; then
  echo "{label} has no direct dependency that exports the headers above." >&2
  exit 1
fi
touch {stamp}
"""

def _check(ctx, files, exported):
    allowed = ctx.actions.declare_file(ctx.label.name + ".includable")
    ctx.actions.write(allowed, "".join(['"%s"\n' % file.short_path for file in files + exported]))
    stamp = ctx.actions.declare_file(ctx.label.name + ".borders")
    ctx.actions.run_shell(
        inputs = files + [allowed],
        outputs = [stamp],
        arguments = [file.path for file in files],
        command = _CHECK.format(allowed = allowed.path, label = ctx.label, stamp = stamp.path),
        mnemonic = "CheckBorders",
    )
    return stamp

def _borders_impl(_target, ctx):
    deps = [dep[_Borders] for dep in getattr(ctx.rule.attr, "deps", []) if _Borders in dep]
    data = [dep[_Borders] for dep in getattr(ctx.rule.attr, "data", []) if _Borders in dep]
    headers = getattr(ctx.rule.files, "hdrs", [])
    files = ctx.rule.files.srcs + headers if ctx.rule.kind.startswith("cc_") else []
    own = [_check(ctx, files, [header for dep in deps for header in dep.headers])] if files else []
    stamps = depset(own, transitive = [dep.stamps for dep in deps + data])
    return [_Borders(headers = headers, stamps = stamps), OutputGroupInfo(borders = stamps)]

borders = aspect(implementation = _borders_impl, attr_aspects = ["deps", "data"])
