"""The first minute: enabling the installed zip in a new Blender, and the first Add."""

import json
import os
import statistics
import tempfile
from pathlib import Path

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
print("TIMES", json.dumps([milliseconds(work) for work in (enable, add, add)]))
importlib.import_module("bl_ext.user_default.curved_screen").unregister()
"""


def rows():
    with tempfile.TemporaryDirectory() as folder:
        environment = {**os.environ, "BLENDER_USER_RESOURCES": f"{folder}/user"}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        run_in_new_blender(INSTALL.format(str(extension.build(Path(folder)))), folder, environment)
        outputs = [run_in_new_blender(TIME, folder, environment) for _ in range(10)]
    runs = [json.loads(output.split("TIMES")[1].splitlines()[0]) for output in outputs]
    enable, first, second = map(statistics.median, zip(*runs[1:], strict=True))
    yield Row(
        "Enable the add-on for the first time, when Python compiles it", "Later", runs[0][0], enable, None
    )
    yield Row(
        "Add a file's first screen, which builds the node groups", "A quarter of a second", first, 250, 1
    )
    yield Row("Add the second", "One frame at 60 Hz", second, 16, None)
