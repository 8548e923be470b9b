"""Writes the flags that link a binary's system libraries, from which the notices are derived."""

_LinkFlagsInfo = provider(fields = {"flags": "Those of the link's arguments that name a library."})

def _find_flags(target, _ctx):
    links = [action for action in target.actions if action.mnemonic == "CppLink"]
    return [_LinkFlagsInfo(flags = [
        flag
        for link in links
        for flag in link.argv
        if flag.startswith("-l") or flag == "-static-libgcc"
    ])]

_link_flags_aspect = aspect(implementation = _find_flags)

def _write_flags(ctx):
    output = ctx.actions.declare_file(ctx.label.name + ".txt")
    ctx.actions.write(output, "\n".join(ctx.attr.binary[_LinkFlagsInfo].flags) + "\n")
    return [DefaultInfo(files = depset([output]), runfiles = ctx.runfiles([output]))]

link_flags = rule(
    implementation = _write_flags,
    attrs = {"binary": attr.label(aspects = [_link_flags_aspect])},
)
