"""An nDisplay configuration for Unreal, and the meshes that it names."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import starmap
from pathlib import Path

import numpy as np

from ..blender.context import metres_per_unit
from ..blender.meshes import read, vectors
from ..blender.scratch import temporary
from ..core.arrays import Array, unit
from ..core.audience import view_point
from ..export.exporters import in_empty_scene
from ..export.ndisplay import DisplayPart, narrow_rects, parts_of, save_fbx, save_parts
from ..export.sheets import display_sheets, named, uv_of
from .layout import samples_of
from .members import Member
from .model import StageModel

_EYE = "DefaultViewPoint"
_EYE_HEIGHT = 1.7
# Unreal is left-handed. Its FBX import flips Y too.
_FLIP = np.array([1, -1, 1])

Entry = dict[str, object]


def write_ndisplay(stage: StageModel, path: Path) -> None:
    if path.suffix.lower() == ".fbx":
        # All screens in one file, cut only where a viewport needs it.
        cut = _display_parts(stage, stage.eye, on_outputs=False)
        save_parts([part.mesh for *_, parts in cut for part in parts], path)
    else:
        _write_config(stage, path)


def _write_config(stage: StageModel, path: Path) -> None:
    """Writes a node for each output, with a viewport for each part of a screen that lies on it."""
    patch, eye = stage.patch, _eye(stage)
    screens, files = {}, defaultdict(list)
    viewports: dict[int, Entry] = defaultdict(dict)
    with temporary():
        for member, file, parts in _display_parts(stage, eye, on_outputs=True):
            for number, part in enumerate(parts, 1):
                files[file].append((name := f"{file}_{number}" if len(parts) > 1 else file, part.mesh))
                # A Screen component is flat. For a curved part the user adds a Static Mesh one of this name.
                policy = {"type": "mesh", "parameters": {"mesh_component": name}}
                if flat := _as_rectangle(part):
                    screens[name], policy = flat, {"type": "simple", "parameters": {"screen": name}}
                fed = next(each for each in patch.parts_of(member.feed) if each.own.overlaps(part.pixels))
                region = dict(zip("xywh", fed.on_output(part.pixels), strict=True))
                viewport = {"camera": _EYE, "region": region, "projectionPolicy": policy}
                viewports[fed.output][f"vp_{name}"] = viewport
        with in_empty_scene():
            for file, meshes in files.items():
                save_fbx(list(starmap(named, meshes)), path.with_name(f"{path.stem}_{file}.fbx"))
    camera = {"interpupillaryDistance": 6.4, "swapEyes": False, "stereoOffset": "none", **_pose(eye)}
    window = dict(zip("xywh", (0, 0, *patch.output_size), strict=True))
    nodes = {
        f"node_{output}": {
            "host": "127.0.0.1",
            "sound": output == 1,
            "fullScreen": False,
            "window": window,
            "viewports": viewports[output],
        }
        for output in patch.by_output
    }
    config = {
        "description": path.stem,
        "version": "5.00",
        "assetPath": "",
        "misc": {"bOverrideViewportsFromExternalConfig": True, "bOverrideTransformsFromExternalConfig": True},
        "scene": {"xforms": {}, "cameras": {_EYE: camera}, "screens": screens},
        "cluster": {
            "primaryNode": {"id": "node_1"},
            "sync": {
                "renderSyncPolicy": {"type": "ethernet", "parameters": {}},
                "inputSyncPolicy": {"type": "ReplicatePrimary", "parameters": {}},
            },
            "nodes": nodes,
        },
    }
    path.write_text(json.dumps({"nDisplay": config}, indent="\t"), encoding="utf-8")


def _display_parts(
    stage: StageModel, eye: Array | None, *, on_outputs: bool
) -> Iterator[tuple[Member, str, list[DisplayPart]]]:
    """Yields each narrow part of a screen, with its name and its meshes: one, or one for each of its slices."""
    narrows = [narrow_rects(screen, eye, orientation) for screen, orientation in stage.orientations.items()]
    boxes = _second_uv_boxes([screen.size for screen in stage.screens])
    sheets = display_sheets(stage.orientations, in_place=True)
    for member, label, sheet, narrow, box in zip(
        stage.members, stage.file_names, sheets, narrows, boxes, strict=True
    ):
        rects = narrow
        if on_outputs:
            slices = [part.own for part in stage.patch.parts_of(member.feed)]
            rects = [rect.within(own) for rect in narrow for own in slices if rect.overlaps(own)]
        groups = defaultdict(list)
        for part in parts_of(sheet, member.pixels, rects, box, cuts_faces=on_outputs):
            groups[next(rect for rect in narrow if rect.overlaps(part.pixels))].append(part)
        # No label has two underscores in a row, so a mesh's name is never an object's.
        yield from ((member, f"{label}__{number}", parts) for number, parts in enumerate(groups.values(), 1))


def _second_uv_boxes(sizes: list[tuple[float, float]]) -> Array:
    """Lays the screens side by side in the UV square, at one density. Each box is its lower left and its size."""
    side = max(math.sqrt(sum(map(math.prod, sizes))), *(width for width, _ in sizes))
    corners, x, y, top = [], 0.0, 0.0, 0.0
    for width, height in sizes:
        if x + width > side:
            x, y = 0, top
        corners.append((x, y))
        x, top = x + width, max(top, y + height)
    return np.stack([corners, sizes], axis=1) / max(side, top)


def _eye(stage: StageModel) -> Array:
    if (eye := stage.eye) is not None:
        return eye
    return view_point([samples_of([member]) for member in stage.members], _EYE_HEIGHT / metres_per_unit())


def _as_rectangle(part: DisplayPart) -> Entry | None:
    """Returns one of Unreal's own flat screens, if the part is one."""
    mesh = part.mesh
    points = vectors(mesh.vertices, "co")[read(mesh.loops, "vertex_index", dtype=np.int32)].astype(float)
    uv = np.column_stack([uv_of(mesh) - 0.5, np.ones(len(points))])
    right, up, centre = frame = np.linalg.lstsq(uv, points, rcond=None)[0]
    width, height = np.linalg.norm([right, up], axis=1).tolist()
    is_flat = np.abs(uv @ frame - points).max() < 1e-5 * max(width, height, np.abs(centre).max())
    is_square = abs(unit(right) @ unit(up)) < 1e-4
    if not (is_flat and is_square and np.cross(right, up) @ mesh.polygons[0].normal > 0):
        return None
    y, z = unit(right) * _FLIP, unit(up) * _FLIP
    x = np.cross(y, z)
    is_level = abs(x[2]) > 1 - 1e-10
    yaw = math.atan2(-y[0], y[1]) if is_level else math.atan2(x[1], x[0])
    turns = math.atan2(x[2], math.hypot(*x[:2])), yaw, 0 if is_level else math.atan2(-y[2], z[2])
    return {"size": {"width": _centimetres(width), "height": _centimetres(height)}, **_pose(centre, turns)}


def _pose(point: Array, turns: tuple[float, ...] = (0, 0, 0)) -> Entry:
    return {
        "parentId": "",
        "location": dict(zip("xyz", map(_centimetres, (point * _FLIP).tolist()), strict=True)),
        "rotation": {
            name: round(math.degrees(turn), 5) + 0.0
            for name, turn in zip(("pitch", "yaw", "roll"), turns, strict=True)
        },
    }


def _centimetres(length: float) -> float:
    return round(length * metres_per_unit() * 100, 4) + 0.0
