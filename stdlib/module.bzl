"""Builds a standard module from its folder."""

def flowwing_module(name, deps = [], visibility = []):
    """Compiles the folder's C++, and embeds `<name>.fw` as `fw::stdlib::<name>_source()`.

    Args:
      name: the module's name, as scripts bring it.
      deps: libraries besides //runtime/base and //runtime/object.
      visibility: other modules that use its headers.
    """
    native.genrule(
        name = "embed",
        srcs = [name + ".fw"],
        outs = ["embedded_source.cc"],
        cmd = """(
            echo '#include <string_view>'
            echo 'namespace fw::stdlib {'
            printf 'std::string_view %s_source() { return R"FLOWWING('
            cat $<
            echo ')FLOWWING"; }'
            echo '}'
        ) > $@""" % name,
    )
    native.cc_library(
        name = name,
        srcs = native.glob(["*.cc"], exclude = ["*_test.cc"]) + ["embedded_source.cc"],
        hdrs = native.glob(["*.h"]),
        visibility = ["//stdlib:__pkg__"] + visibility,
        deps = ["//runtime/base", "//runtime/object"] + deps,
    )
