"""Runs the scripts of a manual, and tells what they give."""

import contextlib
import io
import json
import re
from pathlib import Path

import bpy
import numpy as np
import pytest

from docs.scenes.sketch_file import write_sketch
from tests.support.blender import ROOT, read_image
from tests.support.content import noise, save_picture, save_video
from tests.support.scene import corners_by_object

PAGES = {
    str(path.relative_to(ROOT)): path for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")))
}
_BLOCK = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
SCRIPTS = {
    page: "\n".join(blocks)
    for page, path in PAGES.items()
    if (blocks := _BLOCK.findall(path.read_text("utf-8")))
}
# For each script of each released manual: its page, and what it gave.
RECORDS = {
    f"{path.parent.name}-{record['page']}": record
    for path in sorted(Path(__file__).parent.glob("*/manual.json"))
    for record in json.loads(path.read_text("utf-8"))
}
_GIVEN = {
    "butterfly.tilt": write_sketch,
    "clip.mp4": lambda path: save_video(path, 3),
    "show.mp4": lambda path: save_video(path, 3),
    "picture.png": lambda path: save_picture(path, noise(16, 9)),
}


def numbers(text):
    return [float(number) for number in re.findall(r"(?<![\w.])-?\d+\.?\d*(?:e-?\d+)?", text)]


def outcome(script, folder):
    """The numbers that it prints, the bounds of what it shows, and its files. It starts in an empty scene."""
    for name, write in _GIVEN.items():
        if name in script:
            write(folder / name)
    with contextlib.chdir(folder), contextlib.redirect_stdout(io.StringIO()):
        said = io.StringIO()
        exec(compile(script, "example", "exec"), {"print": lambda *words: print(*words, file=said)})
    written = (path for path in sorted(folder.rglob("*")) if path.is_file() and path.name not in _GIVEN)
    bounds = [[*rows[:, :3].min(axis=0), *rows[:, :3].max(axis=0)] for rows in corners_by_object().values()]
    return {
        "printed": [numbers(line) for line in said.getvalue().splitlines()],
        "shown": np.round(sorted(bounds), 5).tolist(),
        "files": {path.relative_to(folder).as_posix(): _gist(path) for path in written},
    }


def _gist(path):
    """A few numbers that a later version has no reason to change."""
    data = path.read_bytes()
    if path.suffix == ".png":
        size = [int.from_bytes(data[start : start + 4], "big") for start in (16, 20)]
        return [*size, float(read_image(path)[..., :3].mean())] if path.stem == "content" else size
    if path.suffix == ".glb":
        gltf = json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])
        return [sum("mesh" in node for node in gltf["nodes"]), bool(gltf.get("animations")) * 1]
    if path.suffix == ".obj":
        points = np.array([line.split()[1:4] for line in data.splitlines() if line.startswith(b"v ")], float)
        return np.ptp(points, axis=0).round(5).tolist()
    return [data.count(b"\n")] if path.suffix == ".csv" else [bool(data) * 1]


def assert_as_recorded(found, record):
    """Within 2 mm, for a division may change within its tolerance."""
    assert found["printed"] == [pytest.approx(line, rel=1e-4, abs=1e-5) for line in record["printed"]]
    # A later version may write more files, such as further sheets of a plan.
    assert {name: found["files"].get(name) for name in record["files"]} == {
        name: pytest.approx(gist, abs=2e-3) for name, gist in record["files"].items()
    }
    assert len(found["shown"]) == len(record["shown"])
    for bounds in record["shown"]:
        assert pytest.approx(bounds, abs=2e-3) in found["shown"]


def record(path, scratch):
    records = []
    for number, (page, script) in enumerate(SCRIPTS.items()):
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        (folder := scratch / str(number)).mkdir()
        records.append({"page": page, "script": script.splitlines(), **outcome(script, folder)})
    path.write_text(json.dumps(records, indent=1, ensure_ascii=False) + "\n", "utf-8")
