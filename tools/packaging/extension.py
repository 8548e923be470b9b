#!/usr/bin/env python3
"""Makes the VS Code extension in tools/editors into a .vsix. It needs npm."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

ROOT = Path(__file__).absolute().parents[2]
NOT_SHIPPED = ["BUILD.bazel", "eslint.config.js", "node_modules"]

MANIFEST = """<?xml version="1.0" encoding="utf-8"?>
<PackageManifest Version="2.0.0" xmlns="http://schemas.microsoft.com/developer/vsx-schema/2011">
  <Metadata>
    <Identity Language="en-US" Id="{name}" Version="{version}" Publisher="{publisher}"/>
    <DisplayName>{displayName}</DisplayName>
    <Description xml:space="preserve">{description}</Description>
  </Metadata>
  <Installation><InstallationTarget Id="Microsoft.VisualStudio.Code"/></Installation>
  <Dependencies/>
  <Assets>
    <Asset Type="Microsoft.VisualStudio.Code.Manifest" Path="extension/package.json"/>
  </Assets>
</PackageManifest>
"""
CONTENT_TYPES = """<?xml version="1.0" encoding="utf-8"?>
<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
  <Default Extension=".js" ContentType="application/javascript"/>
  <Default Extension=".json" ContentType="application/json"/>
  <Default Extension=".vsixmanifest" ContentType="text/xml"/>
</Types>
"""


def make_vsix(output: Path, scratch: Path) -> Path:
    tree = scratch / "extension"
    shutil.copytree(ROOT / "tools/editors", tree, ignore=shutil.ignore_patterns(*NOT_SHIPPED))
    shutil.copy(ROOT / "LICENSE", tree)
    subprocess.run(["npm", "ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"],
                   cwd=tree, check=True, stdout=subprocess.DEVNULL)
    facts = {key: escape(str(value))
             for key, value in json.loads((tree / "package.json").read_text()).items()}
    vsix = output / f"flowwing-{facts['version']}.vsix"
    with zipfile.ZipFile(vsix, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr("extension.vsixmanifest", MANIFEST.format(**facts))
        archive.writestr("[Content_Types].xml", CONTENT_TYPES)
        for path in sorted(tree.rglob("*")):
            # npm's hidden files say where the packages came from.
            if path.is_file() and not path.name.startswith(".") and ".bin" not in path.parts:
                archive.write(path, path.relative_to(scratch))
    return vsix


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/package", description=__doc__)
    parser.add_argument("--output", type=Path, default=ROOT / "dist", metavar="FOLDER")
    output = parser.parse_args().output
    output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        print(make_vsix(output, Path(scratch)))


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"tools/package: cannot make the VS Code extension: {error}")
