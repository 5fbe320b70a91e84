"""The table of engines: the text files that each one gets beside the model."""

import json
import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from mathutils import Matrix, Vector

from ...core.runtime import godot_source, script_source, shader_source
from .subject import RuntimeCurve

_TEMPLATES = Path(__file__).parent / "templates"
# From Blender's axes to glTF's.
TO_GLTF = Matrix(((1, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0), (0, 0, 0, 1)))


class EngineFigures(NamedTuple):
    """The templates' numbers, in metres and glTF's axes. The example shows `reach` round `middle`, in the frame."""

    frame: Matrix
    curve: RuntimeCurve
    operations: list[Matrix] | None
    middle: Vector
    reach: float
    notes: list[str]

    @property
    def kind(self) -> str:
        return "bend" if self.operations is None else "mirror"

    @property
    def view(self) -> tuple[Vector, Vector, float]:
        """The example's eye, what it looks at, and how far apart they are."""
        target, distance = self.frame @ self.middle, 2.8 * self.reach * max(np.abs(self.frame.to_scale()[:]))
        way = (self.frame.to_3x3() @ Vector((0.2, 0.3, 1))).normalized()
        return target + way * distance, target, distance


class Engine(NamedTuple):
    label: str
    description: str
    files: Callable[[EngineFigures], dict[str, str]]


def _filled(name: str, **values: object) -> str:
    """Returns a template, with a value for each @name@."""
    return re.sub(r"@(\w+)@", lambda found: str(values[found[1]]), (_TEMPLATES / name).read_text("utf-8"))


def _readme(folder: str, figures: EngineFigures) -> dict[str, str]:
    return {
        "README.md": _filled(f"{folder}/{figures.kind}.md", notes=" ".join(figures.notes)).rstrip() + "\n"
    }


def _number(value: float) -> float:
    return float(f"{value:.8g}")


def _numbers(values: Matrix | Vector | list[float]) -> list[float]:
    return list(map(_number, np.array(values).flat))


def _settings(figures: EngineFigures) -> str:
    """Returns the settings as JSON, with matrices by rows."""
    if figures.operations is not None:
        rows = (json.dumps(_numbers(each)) for each in figures.operations)
        return '{"operations": [\n    ' + ",\n    ".join(rows) + "\n]}"
    *lengths, keep_radius = figures.curve
    names = ("radius", "verticalRadius", "amount", "keepRadius")
    return json.dumps(dict(zip(names, (*_numbers(lengths), keep_radius), strict=True)), indent=4)


def _transform(matrix: Matrix) -> str:
    return f"Transform3D({', '.join(map(str, _numbers(matrix.to_3x3()) + _numbers(matrix.translation)))})"


def _godot(figures: EngineFigures) -> dict[str, str]:
    eye, target, distance = figures.view
    turn = TO_GLTF.to_quaternion() @ (TO_GLTF.inverted() @ (eye - target)).to_track_quat("Z", "Y")
    camera = Matrix.Translation(eye[:]) @ turn.to_matrix().to_4x4()
    if figures.operations is None:
        lines = [
            f"{name} = {json.dumps(value if isinstance(value, bool) else _number(value))}"
            for name, value in figures.curve._asdict().items()
        ]
        animated, keys = "amount", "[0.0, 1.0]"
    else:
        lines = [f"operations = Array[Transform3D]([{', '.join(map(_transform, figures.operations))}])"]
        turned = figures.frame @ Matrix.Rotation(math.pi / 3, 4, "Y")
        animated, keys = "transform", f"[{_transform(figures.frame)}, {_transform(turned)}]"
    view = {"camera": _transform(camera), "near": _number(distance / 100), "far": _number(distance * 100)}
    return {
        "curved_screen.gdshaderinc": godot_source(),
        "curved_screen.gd": _filled(f"godot/{figures.kind}.gd"),
        "curved_screen.tscn": _filled(
            "godot/curved_screen.tscn", transform=_transform(figures.frame), properties="\n".join(lines)
        ),
        "example.tscn": _filled("godot/example.tscn", animated=animated, keys=keys, **view),
        **{name: _filled(f"godot/{name}") for name in ("material.gdshader", "materials.gd")},
        **({"formulas.gd": f"@tool\n{script_source('GDSCRIPT')}"} if figures.operations is None else {}),
        **_readme("godot", figures),
    }


def _three(figures: EngineFigures) -> dict[str, str]:
    eye, target, distance = figures.view
    if figures.operations is None:
        far = _number(max(4 * figures.reach, abs(figures.curve.radius), abs(figures.curve.vertical_radius)))
        sliders = [
            ("Radius", ["radius"], -far, far),
            ("Vertical Radius", ["verticalRadius"], -far, far),
            ("Amount", ["amount"], 0, 1),
        ]
    else:
        sliders = [(f"Turn {axis.upper()}", ["rotation", axis], -3.15, 3.15) for axis in "xyz"]
    far = _number(max(3, abs(figures.frame.to_scale().x)))
    view = {
        "eye": _numbers(eye),
        "target": _numbers(target),
        "near": _number(distance / 100),
        "far": _number(distance * 100),
    }
    return {
        "curved_screen.glsl.js": f"export default /* glsl */ `\n{shader_source('GLSL')}`;\n",
        "curved_screen.js": _filled(f"three/{figures.kind}.js"),
        "settings.js": f"export default {_settings(figures)};\n",
        "index.html": _filled(
            "three/index.html", sliders=json.dumps([*sliders, ("Scale X", ["scale", "x"], -far, far)]), **view
        ),
        **{name: _filled(f"three/{name}") for name in ("materials.js", "package.json")},
        **({"formulas.js": script_source("JAVASCRIPT")} if figures.operations is None else {}),
        **_readme("three", figures),
    }


def _hlsl(figures: EngineFigures) -> dict[str, str]:
    # ShaderLab reads no exponents.
    curve = {
        name: np.format_float_positional(_number(value), trim="0")
        for name, value in figures.curve._asdict().items()
    }
    return {
        "CurvedScreen.hlsl": shader_source("HLSL"),
        "Example.shader": _filled(f"hlsl/{figures.kind}.shader", **curve),
        "settings.json": f"{_settings(figures)}\n",
        **_readme("hlsl", figures),
    }


ENGINES = {
    "GODOT": Engine("Godot 4", "A scene to drop into a project", _godot),
    "THREE": Engine("three.js", "An ES module, and a page with sliders", _three),
    "HLSL": Engine("HLSL", "The include, and the example of a Unity shader", _hlsl),
}
