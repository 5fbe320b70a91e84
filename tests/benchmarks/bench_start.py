"""The first minute: enabling the installed zip in a new Blender, and the first Add."""

import json
import os
import statistics
import tempfile
from pathlib import Path

from .. import extension
from ..support import run_in_new_blender
from .measure import Row

INSTALL = "bpy.ops.extensions.package_install_files(filepath={!r}, repo='user_default')"
TIME = """
import addon_utils, json, time

def milliseconds(work):
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000

enable = lambda: addon_utils.enable("bl_ext.user_default.curved_screen")
add = lambda: (bpy.ops.curved_screen.add(), bpy.context.view_layer.update())
print("TIMES", json.dumps([milliseconds(work) for work in (enable, add, add)]))
"""


def rows():
    with tempfile.TemporaryDirectory() as folder:
        environment = {**os.environ, "BLENDER_USER_RESOURCES": f"{folder}/user"}
        run_in_new_blender(INSTALL.format(str(extension.build(Path(folder)))), folder, environment)
        outputs = [run_in_new_blender(TIME, folder, environment) for _ in range(7)]
    runs = [json.loads(output.split("TIMES")[1].splitlines()[0]) for output in outputs]
    enable, first, second = map(statistics.median, zip(*runs, strict=True))
    yield Row("Enable the add-on", "The budget", enable, 50, 1)
    yield Row("Add a file's first screen, which builds the node groups", "The second", first, second, None)
