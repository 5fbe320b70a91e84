"""Writes the extension's zip, and has Blender validate it: python -m tests.extension FOLDER"""

import subprocess
import sys
from pathlib import Path

import bpy

from make_zip import make_zip


def build(folder):
    scripts = Path(bpy.utils.system_resource("SCRIPTS"))
    builder = [sys.executable, scripts / "addons_core/bl_pkg/cli/blender_ext.py"]
    tags = ["--valid-tags", scripts / "modules/_bpy_internal/extensions/tags.py"]
    archive = make_zip(folder)
    subprocess.run([*builder, "validate", archive, *tags], check=True)
    return archive


if __name__ == "__main__":
    build(Path(sys.argv[1]).resolve())
