"""The first minute: enabling the installed zip in a new Blender, and the first Add."""

import json
import os
import shutil
import tempfile
from pathlib import Path

import numpy as np

from tests import extension
from tests.support.blender import run_in_new_blender

from .measure import Row

INSTALL = (
    "bpy.ops.extensions.package_install_files(filepath={!r}, repo='user_default', enable_on_install=False)"
)
TIME = """
import gc, importlib, json, time

def milliseconds(work):
    # Blender's own start leaves a full collection due, which would fall to whatever runs next.
    gc.collect()
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000

enable = lambda: importlib.import_module("bl_ext.user_default.curved_screen").register()
add = lambda: (bpy.ops.curved_screen.add(), bpy.context.view_layer.update())
bend = lambda: (bpy.ops.mesh.primitive_plane_add(), bpy.ops.curved_screen.bend(), bpy.context.view_layer.update())
print("TIMES", json.dumps([milliseconds(work) for work in (enable, add, bend, add)]))
importlib.import_module("bl_ext.user_default.curved_screen").unregister()
"""


def rows():
    with tempfile.TemporaryDirectory() as folder:
        environment = {**os.environ, "BLENDER_USER_RESOURCES": f"{folder}/user"}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        run_in_new_blender(INSTALL.format(str(extension.build(Path(folder)))), folder, environment)
        runs = []
        for _ in range(4):
            shutil.rmtree(f"{folder}/user/extensions/.user", ignore_errors=True)
            outputs = [run_in_new_blender(TIME, folder, environment) for _ in ("built", "kept")]
            runs.append([json.loads(output.split("TIMES")[1].splitlines()[0]) for output in outputs])
    built, kept = np.median(runs, axis=0)
    yield Row(
        "A file's first screen and first bend",
        "Building the node groups",
        sum(kept[1:3]),
        sum(built[1:3]),
        0.2,
    )
    yield Row("Add a second screen", "One frame at 60 Hz", kept[3], 16, None)
