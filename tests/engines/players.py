"""Runs a job in an engine. It finds the export in `folder / "export"`, and leaves a picture for each shot."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np

from tests.support.blender import read_image

HERE = Path(__file__).parent
# With only two threads, Godot can hang if it quits while it still compiles.
_PROJECT = """config_version=5
[display]
window/size/viewport_width={}
window/size/viewport_height={}
[threading]
worker_pool/max_threads=8
"""


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def godot(folder, *arguments):
    # After an error in a script, Godot would go on for ever. After one in a shader, it exits with 0.
    options = ["--audio-driver", "Dummy", "--quit-after", "200", "--path", folder, *arguments]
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
        shutil.copy(HERE / "godot.gd", folder)
        if job.get("imported"):
            godot(folder, "--headless", "--quiet", "--import")
        godot(folder, "--rendering-method", job.get("renderer", "forward_plus"), "--script", "godot.gd")
    results = json.loads((folder / "results.json").read_text())
    return [
        {**result, "picture": np.rint(read_image(folder / f"{index}.png") * 255)}
        for index, result in enumerate(results)
    ]
