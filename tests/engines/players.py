"""Runs a job in an engine. It finds the export in `folder / "export"`, and leaves a picture for each shot."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np

from tests.support.blender import ROOT, read_image
from tests.support.content import save_picture

HERE = Path(__file__).parent
RENDERERS = [
    ("THREE", "webgl"),
    ("THREE", "webgpu"),
    ("GODOT", "gl_compatibility"),
    ("GODOT", "forward_plus"),
]
# With only two threads, Godot can hang if it quits while it still compiles.
_PROJECT = """config_version=5
[display]
window/size/viewport_width={}
window/size/viewport_height={}
[threading]
worker_pool/max_threads=8
"""


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def godot(folder, *arguments):
    # After an error in a script, Godot would go on for ever. After one in a shader, it exits with 0.
    options = ["--audio-driver", "Dummy", "--quit-after", "400", "--path", folder, *arguments]
    output = run("xvfb-run", "-a", os.environ["GODOT"], *options)
    # The editor wants certificates, which a bare system lacks.
    assert not re.search("ERROR(?!.*Certificate)", output), output


def play(engine, folder, job):
    """Each shot's result, with its `picture` in bytes."""
    (folder / "job.json").write_text(json.dumps(job))
    if engine == "THREE":
        run("node", HERE / "chromium.cjs", folder)
    else:
        (folder / "project.godot").write_text(_PROJECT.format(*job["size"]))
        for script in HERE.glob("godot*.gd"):
            shutil.copy(script, folder)
        if job.get("imported"):
            godot(folder, "--headless", "--quiet", "--import")
        script = f"godot_{job['script']}.gd" if "script" in job else "godot.gd"
        godot(folder, "--rendering-method", job.get("renderer", "forward_plus"), "--script", script)
    results = json.loads((folder / "results.json").read_text())
    for index, result in enumerate(results):
        if (path := folder / f"{index}.png").exists():
            result["picture"] = np.rint(read_image(path) * 255)
            path.unlink()
    return results


def keep(name, rows):
    """Leaves pictures in build/engines, to be looked at."""
    (folder := ROOT / "build" / "engines").mkdir(parents=True, exist_ok=True)
    save_picture(folder / f"{name}.png", np.vstack([np.hstack(row) for row in rows]))
