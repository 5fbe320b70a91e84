"""Saves the fixtures of a new format: blender -b --factory-startup --python tests/formats/save.py -- NUMBER

Run it with the oldest Blender that the add-on supports, and then with one that can set normals.
The second run leaves the files as they are, and records their exact normals.
"""

import shutil
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import bpy
import numpy as np

FOLDER = Path(__file__).resolve().parent


def save(target):
    # A .blend remembers where it was saved, and that should not be someone's home folder.
    with tempfile.TemporaryDirectory() as saved, tempfile.TemporaryDirectory() as scratch:
        for name, build in import_module("tests.formats.scenes").SCENES.items():
            bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
            bpy.context.preferences.filepaths.file_preview_type = "NONE"
            build(Path(saved))
            bpy.context.view_layer.update()
            for area in (area for screen in bpy.data.screens for area in screen.areas):
                if area.type == "FILE_BROWSER" and area.spaces.active.params:
                    area.spaces.active.params.directory = b"//"
            bpy.ops.wm.save_as_mainfile(filepath=f"{saved}/{name}.blend", compress=True, relative_remap=False)
            bpy.ops.wm.revert_mainfile()
            np.savez_compressed(
                f"{saved}/{name}", **import_module("tests.formats.results").results(Path(scratch))
            )
        shutil.copytree(saved, target, ignore=shutil.ignore_patterns("*.tilt"))


def record_exact_normals(target):
    assert import_module("curved_screen_addon.host.versions.mesh").CAN_SET_NORMALS
    for path in target.glob("*.blend"):
        bpy.ops.wm.open_mainfile(filepath=str(path))
        with tempfile.TemporaryDirectory() as scratch:
            found = import_module("tests.formats.results").results(Path(scratch))
        with np.load(path.with_suffix(".npz")) as saved:
            corners = (key for key in found if key.startswith("corners"))
            changed = {key: found[key] for key in corners if not np.array_equal(found[key], saved[key])}
        np.savez_compressed(path.with_suffix(".exact.npz"), **changed)


sys.path.insert(0, str(FOLDER.parents[1]))
import_module("curved_screen_addon").register()
fixtures = FOLDER / sys.argv[-1]
(record_exact_normals if fixtures.exists() else save)(fixtures)
