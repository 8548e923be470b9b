"""Runs a folder's scripts against a server, in each way that makes faults show."""

from pathlib import Path

from scripting import FLOWWING, ScriptTest

HERE = Path(__file__).absolute().parent
MODES = [
    [FLOWWING],
    [FLOWWING, "--no-jit"],
    ["FW_GC_STRESS=1", "FW_VERIFY=1", "FW_WAKE_ALL=1", FLOWWING, "--jit-eager"],
]


class GoldenTest(ScriptTest):
    def prepare(self) -> None:
        """Empties the server, before each script."""

    def check_scripts(self, folder: Path) -> None:
        scripts = sorted(folder.glob("*.fw"))
        self.assertTrue(scripts)
        for script in scripts:
            self.write(script.name, script.read_text())
            expected = script.with_suffix(".expect").read_text()
            for mode in MODES:
                with self.subTest(script=script.name, mode=mode):
                    self.prepare()
                    outcome = self.finish(self.start("env", *mode, script.name))
                    self.assertEqual(outcome.output + outcome.errors, expected)

    def hide_library(self, name: str) -> None:
        """Makes loading it fail, for a program that has this folder as its LD_LIBRARY_PATH."""
        self.write(name, "")
