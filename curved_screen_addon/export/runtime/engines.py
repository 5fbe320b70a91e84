"""The table of engines: the text files that each one gets beside the model."""

import json
import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from mathutils import Matrix, Vector

from ...core.runtime import LICENCE, godot_source, script_source, shader_source
from ...nodes.socket_spec import Stored

_TEMPLATES = Path(__file__).parent / "templates"
# From Blender's axes to glTF's.
TO_GLTF = Matrix(((1, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0), (0, 0, 0, 1)))
ADDON = "addons/curved_screen"
_COMMENTS = {".gd": "# {}", ".tscn": "; {}", ".html": "<!-- {} -->", ".js": "// {}", ".gdshader": "// {}"}
_VIDEO_NODE = """picture_node = NodePath("Video")

[node name="Video" type="VideoStreamPlayer" parent="."]
visible = false
stream = ExtResource("2")
autoplay = true
loop = {}"""
_IMPORTS = {
    "three": "./node_modules/three/build/three.module.js",
    "three/webgpu": "./node_modules/three/build/three.webgpu.js",
    "three/addons/": "./node_modules/three/examples/jsm/",
}


class EngineFigures(NamedTuple):
    """The templates' values, in metres and glTF's axes. The example shows `reach` round `middle`, in the frame."""

    name: str
    frame: Matrix
    # The model's `extras`. Matrices are by rows.
    settings: dict[str, Stored]
    middle: Vector
    reach: float
    notes: list[str]
    # Whether the Godot project that the folder lies in has the addon.
    shares_addon: bool

    @property
    def is_mirror(self) -> bool:
        return "operations" in self.settings

    @property
    def view(self) -> tuple[Vector, Vector, dict[str, float]]:
        """The example's eye, what it looks at, and how near and far it sees."""
        target, distance = self.frame @ self.middle, 2.8 * self.reach * max(np.abs(self.frame.to_scale()[:]))
        way = (self.frame.to_3x3() @ Vector((0.2, 0.3, 1))).normalized()
        depths = {"near": number(distance / 100), "far": number(distance * 100)}
        return target + way * distance, target, depths


class Engine(NamedTuple):
    label: str
    description: str
    files: Callable[[EngineFigures], dict[str, str]]
    # The suffixes of the videos that it plays.
    videos: tuple[str, ...]


def number(value: float) -> float:
    return float(f"{value:.8g}")


def numbers(values: Matrix | Vector) -> list[float]:
    return list(map(number, np.array(values).flat))


def _folder(name: str, /, **values: object) -> dict[str, str]:
    """Returns a folder's templates by name, with a value for each @name@."""
    return {
        path.name: re.sub(r"@(\w+)@", lambda found: str(values[found[1]]), path.read_text("utf-8"))
        for path in sorted((_TEMPLATES / name).iterdir())
    }


def _licensed(files: dict[str, str]) -> dict[str, str]:
    """Starts each file of code with its licence, and adds the licence's text."""
    for name, text in files.items():
        comment = _COMMENTS.get(Path(name).suffix)
        files[name] = (f"{comment.format(LICENCE)}\n{text}" if comment else text).rstrip() + "\n"
    return files | _folder("licence")


def _transform(matrix: Matrix) -> str:
    return f"Transform3D({', '.join(map(str, numbers(matrix.to_3x3()) + numbers(matrix.translation)))})"


def godot_addon() -> dict[str, str]:
    formulas = {"formulas.gd": f"@tool\n{script_source('GDSCRIPT')}", "formulas.gdshaderinc": godot_source()}
    examples = {f"examples/{name}": text for name, text in _folder("godot_examples").items()}
    return _licensed(_folder("godot_addon") | formulas | examples)


def _godot_properties(settings: dict[str, Stored]) -> dict[str, str]:
    """Returns the lines of the model's scene. Godot stores only what differs from them in the user's."""
    lines, resources, paths = [], "", ""
    for name, value in settings.items():
        if name == "operations":
            matrices = (_transform(Matrix(np.reshape(rows, (4, 4)).tolist())) for rows in value)
            lines.append(f"operations = Array[Transform3D]([{', '.join(matrices)}])")
        elif name == "fit":
            lines.append(f"fit = {('FIT', 'FILL', 'STRETCH').index(value)}")
        elif name != "video":
            lines.append(re.sub("([A-Z])", r"_\1", name).lower() + f" = {json.dumps(value)}")
    if video := settings.get("video"):
        resources = f'[ext_resource type="VideoStream" path="{video["file"]}" id="2"]\n'
        paths = ' node_paths=PackedStringArray("picture_node")'
        lines.append(_VIDEO_NODE.format(json.dumps(video["loop"])))
    return {"properties": "\n".join(lines), "resources": resources, "paths": paths}


def _godot(figures: EngineFigures) -> dict[str, str]:
    eye, target, depths = figures.view
    turn = TO_GLTF.to_quaternion() @ (TO_GLTF.inverted() @ (eye - target)).to_track_quat("Z", "Y")
    if figures.is_mirror:
        turned = figures.frame @ Matrix.Rotation(math.pi / 3, 4, "Y")
        animated, keys = "transform", f"[{_transform(figures.frame)}, {_transform(turned)}]"
        shared, own = "mirror_3d.gd", "mirror.gd"
    else:
        animated, keys = "amount", "[0.0, 1.0]"
        shared, own = "curved_screen_3d.gd", "screen.gd"
    files = _folder(
        "godot",
        name=json.dumps(re.sub(r'[.:@/"%]', "_", figures.name), ensure_ascii=False),
        script=f"res://{ADDON}/{shared}" if figures.shares_addon else f"{ADDON}/{own}",
        transform=_transform(figures.frame),
        camera=_transform(Matrix.Translation(eye[:]) @ turn.to_matrix().to_4x4()),
        animated=animated,
        keys=keys,
        notes=" ".join(figures.notes),
        **depths,
        **_godot_properties(figures.settings),
    )
    addon = {} if figures.shares_addon else {f"{ADDON}/{name}": text for name, text in godot_addon().items()}
    return _licensed(files | {"curved_screen.gdshaderinc": godot_source()}) | addon


def _three(figures: EngineFigures) -> dict[str, str]:
    eye, target, depths = figures.view
    if figures.is_mirror:
        sliders = [(f"Turn {axis.upper()}", ["rotation", axis], -3.15, 3.15) for axis in "xyz"]
    else:
        radii = {"Radius": "radius", "Vertical Radius": "verticalRadius"}
        far = number(max(4 * figures.reach, *(abs(figures.settings[name]) for name in radii.values())))
        sliders = [(label, [name], -far, far) for label, name in radii.items()]
        sliders.append(("Amount", ["amount"], 0, 1))
    far = number(max(3, abs(figures.frame.to_scale().x)))
    files = _folder(
        "three",
        imports=json.dumps({"imports": _IMPORTS}, indent=4),
        sliders=json.dumps([*sliders, ("Scale X", ["scale", "x"], -far, far)]),
        eye=numbers(eye),
        target=numbers(target),
        notes=" ".join(figures.notes),
        **depths,
    )
    parts = _folder("three_module")
    module = [parts.pop("load.js"), *parts.values(), script_source("JAVASCRIPT")]
    files["curved_screen.js"] = "\n".join(module)
    files["curved_screen.glsl.js"] = f"export default /* glsl */ `\n{shader_source('GLSL')}`;"
    settings = json.dumps(figures.settings)
    files["settings.js"] = f"// A copy of the model's settings, to read.\nexport default {settings};"
    return _licensed(files)


def _hlsl(figures: EngineFigures) -> dict[str, str]:
    files = {"CurvedScreen.hlsl": shader_source("HLSL"), "settings.json": json.dumps(figures.settings)}
    return _licensed(_folder("hlsl", notes=" ".join(figures.notes)) | files)


_STAYS = "in which the curve or the mirror stays live"
ENGINES = {
    "GODOT": Engine("Godot 4", f"A scene and an addon, {_STAYS}", _godot, (".ogv",)),
    "THREE": Engine("three.js", f"A model and an ES module, {_STAYS}", _three, (".mp4", ".webm")),
    "HLSL": Engine("Unity", "The flat model, and HLSL that bends or mirrors it in Shader Graph", _hlsl, ()),
}
