"""Saves the fixtures of a format: blender -b --factory-startup --python tests/formats/save.py -- NUMBER [SCENE ...]

Run it with the oldest Blender that the add-on supports, and then with one that can set normals, which
records the exact ones. What has been saved is never saved again.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np

FOLDER = Path(__file__).resolve().parent
sys.path.insert(0, str(FOLDER.parents[1]))

import curved_screen_addon  # noqa: E402
from curved_screen_addon.blender.versions import CAN_SET_NORMALS  # noqa: E402
from tests.formats import manual, results, scenes  # noqa: E402


def save_scene(name, target):
    # A .blend remembers where it was saved, and that should not be someone's home folder.
    with tempfile.TemporaryDirectory() as saved, tempfile.TemporaryDirectory() as scratch:
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        bpy.context.preferences.filepaths.file_preview_type = "NONE"
        scenes.SCENES[target.name][name](Path(saved))
        bpy.context.view_layer.update()
        for area in (area for screen in bpy.data.screens for area in screen.areas):
            if area.type == "FILE_BROWSER" and area.spaces.active.params:
                area.spaces.active.params.directory = b"//"
        bpy.ops.wm.save_as_mainfile(filepath=f"{saved}/{name}.blend", compress=True, relative_remap=False)
        bpy.ops.wm.revert_mainfile()
        np.savez_compressed(f"{saved}/{name}", **results.results(Path(scratch)))
        shutil.copytree(saved, target, ignore=shutil.ignore_patterns("*.tilt"), dirs_exist_ok=True)


def save_presets(target):
    os.environ["BLENDER_USER_SCRIPTS"] = str(target)
    for kind, add in scenes.PRESETS.items():
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        bpy.context.view_layer.objects.active = add().object
        getattr(bpy.ops.curved_screen, f"{kind}_preset_add")(name=f"My {kind}")


def record_exact_normals(path):
    bpy.ops.wm.open_mainfile(filepath=str(path))
    with tempfile.TemporaryDirectory() as scratch:
        found = results.results(Path(scratch))
    with np.load(path.with_suffix(".npz")) as saved:
        corners = (key for key in found if key.startswith("corners"))
        changed = {key: found[key] for key in corners if not np.array_equal(found[key], saved[key])}
    np.savez_compressed(path.with_suffix(".exact.npz"), **changed)


def main(number, *names):
    curved_screen_addon.register()
    (target := FOLDER / number).mkdir(exist_ok=True)
    for name in names or scenes.SCENES[number]:
        path = target / f"{name}.blend"
        if not path.exists():
            save_scene(name, target)
        if CAN_SET_NORMALS and not path.with_suffix(".exact.npz").exists():
            record_exact_normals(path)
    if not (target / "presets").exists():
        save_presets(target)
    if not (target / "manual.json").exists():
        with tempfile.TemporaryDirectory() as scratch:
            manual.record(target / "manual.json", Path(scratch))


main(*sys.argv[sys.argv.index("--") + 1 :])
