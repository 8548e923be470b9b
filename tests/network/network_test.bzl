"""End-to-end tests over loopback."""

_MODES = {
    "": {},
    "_wake_all": {"FW_WAKE_ALL": "1"},
    "_explored": {"FW_SCHEDULE_SEED": "1"},
    "_gc_stress": {"FW_GC_STRESS": "1"},
}

def network_test(name):
    """Runs `<name>.py` plainly, and under each setting that makes faults show.

    Args:
      name: the test's file, without its extension.
    """
    for suffix, mode in _MODES.items():
        native.sh_test(
            name = name + suffix,
            size = "small",
            srcs = [name + ".py"],
            data = native.glob(["harness.py", "scripts/*"]) + [
                "//cmd/flowwing",
                "//docs:networking.md",
                "//samples",
            ],
            env = dict(mode, FLOWWING = "$(rootpath //cmd/flowwing)"),
        )
