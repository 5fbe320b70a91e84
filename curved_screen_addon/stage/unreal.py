"""An nDisplay configuration for Unreal, and the meshes that it names."""

import json
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..blender.context import metres_per_unit
from ..blender.meshes import read, vectors
from ..blender.scratch import temporary
from ..core.arrays import Array
from ..core.canvas import Rect
from ..core.surface import unit
from ..export.exporters import in_empty_scene
from ..export.ndisplay import DisplayPart, parts_of, save_fbx
from ..export.sheets import named, uv_of
from .audience import audience_view
from .model import StageModel

_EYE, _NODE = "DefaultViewPoint", "node_1"
_EYE_HEIGHT = 1.7
# Unreal is left-handed. Its FBX import flips Y too.
_FLIP = np.array([1, -1, 1])

Entry = dict[str, object]


def write_ndisplay_config(stage: StageModel, path: Path) -> None:
    """Writes one node, whose window is the canvas, with a viewport for each part of a screen."""
    members, (width, height), eye = stage.members, stage.canvas, _eye(stage)
    screens, viewports, meshes = {}, {}, {}
    with temporary():
        for screen, member, label in zip(stage.screens, members, stage.file_names, strict=True):
            for part, name in _named(parts_of(screen), label):
                meshes[name], flat = part.mesh, _as_rectangle(part)
                # The user gives a curved part's component its mesh, which has the stage's origin.
                screens[name] = flat or {"size": {"width": 1, "height": 1}, **_pose(np.zeros(3))}
                kind, key = ("simple", "screen") if flat else ("mesh", "mesh_component")
                viewports[f"vp_{name}"] = {
                    "camera": _EYE,
                    "region": _region(member.region, part),
                    "projectionPolicy": {"type": kind, "parameters": {key: name}},
                }
        with in_empty_scene():
            for name, mesh in meshes.items():
                save_fbx([named(name, mesh)], path.with_name(f"{path.stem}_{name}.fbx"))
    camera = {"interpupillaryDistance": 6.4, "swapEyes": False, "stereoOffset": "none", **_pose(eye)}
    window = {"x": 0, "y": 0, "w": width, "h": height}
    node = {"host": "127.0.0.1", "sound": True, "fullScreen": False, "window": window, "viewports": viewports}
    config = {
        "description": path.stem,
        "version": "5.00",
        "assetPath": "",
        "misc": {"bOverrideViewportsFromExternalConfig": True, "bOverrideTransformsFromExternalConfig": True},
        "scene": {"xforms": {}, "cameras": {_EYE: camera}, "screens": screens},
        "cluster": {
            "primaryNode": {"id": _NODE},
            "sync": {
                "renderSyncPolicy": {"type": "ethernet", "parameters": {}},
                "inputSyncPolicy": {"type": "ReplicatePrimary", "parameters": {}},
            },
            "nodes": {_NODE: node},
        },
    }
    path.write_text(json.dumps({"nDisplay": config}, indent="\t"), encoding="utf-8")


def _named(parts: list[DisplayPart], label: str) -> Iterator[tuple[DisplayPart, str]]:
    """Names the parts. No label has two underscores in a row, so a mesh's name is never an object's."""
    return ((part, f"{label}__{number}") for number, part in enumerate(parts, 1))


def _eye(stage: StageModel) -> Array:
    if (eye := stage.eye) is not None:
        return eye
    (x, y, _), _ = audience_view([screen.surface() for screen in stage.screens])
    return np.array([x, y, _EYE_HEIGHT / metres_per_unit()])


def _region(whole: Rect, part: DisplayPart) -> dict[str, int]:
    left, right = (round(float(end[0]) * whole.width) for end in (part.low, part.high))
    bottom, top = (round(float(1 - end[1]) * whole.height) for end in (part.low, part.high))
    return {"x": whole.x + left, "y": whole.y + top, "w": right - left, "h": bottom - top}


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
