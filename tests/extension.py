"""Builds and validates the extension zip with Blender's own builder: python -m tests.extension FOLDER"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import bpy

ROOT = Path(__file__).parents[1]


def build(folder):
    scripts = Path(bpy.utils.system_resource("SCRIPTS"))
    builder = [sys.executable, scripts / "addons_core/bl_pkg/cli/blender_ext.py"]
    tags = ["--valid-tags", scripts / "modules/_bpy_internal/extensions/tags.py"]
    folder.mkdir(parents=True, exist_ok=True)
    archive = folder / "curved_screen.zip"
    with tempfile.TemporaryDirectory() as stage:
        # Blender wants __init__.py beside the manifest.
        shutil.copytree(ROOT / "curved_screen_addon", stage, dirs_exist_ok=True)
        for name in ("blender_manifest.toml", "LICENSE"):
            shutil.copy(ROOT / name, stage)
        subprocess.run(
            [*builder, "build", "--source-dir", stage, "--output-filepath", archive, *tags], check=True
        )
    subprocess.run([*builder, "validate", archive, *tags], check=True)
    return archive


if __name__ == "__main__":
    build(Path(sys.argv[1]).resolve())
