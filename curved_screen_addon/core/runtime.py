"""The bend and the mirror as game engines get them, in glTF's frame: X right, Y up, the picture facing +Z."""

import math

import numpy as np

from .arrays import Array, Value
from .bend import Triple, bend, bend_normal, curvature, nonzero
from .errors import checked_choice
from .translate import MATRIX, SCALAR, Formula, Language, ShaderSource


def curved_screen_bend(point: Triple, radius: Value, radius_vertical: Value, amount: Value) -> Triple:
    """Where a point of the flat shape goes. A positive radius is concave, a negative one convex, and 0 is flat."""
    k, k_vertical = curvature(radius, amount), curvature(radius_vertical, amount)
    bent = bend((point[0], -point[2], point[1]), k, k_vertical)
    return bent[0], bent[2], -bent[1]


def curved_screen_bend_normal(
    normal: Triple, point: Triple, radius: Value, radius_vertical: Value, amount: Value
) -> Triple:
    """The unit normal there, from the flat shape's normal and point."""
    k, k_vertical = curvature(radius, amount), curvature(radius_vertical, amount)
    bent = bend_normal((normal[0], -normal[2], normal[1]), (point[0], -point[2], point[1]), k, k_vertical)
    size = np.sqrt(bent[0] * bent[0] + bent[1] * bent[1] + bent[2] * bent[2])
    return bent[0] / size, bent[2] / size, -bent[1] / size


def curved_screen_unbend(point: Triple, radius: Value, radius_vertical: Value, amount: Value) -> Triple:
    """The point of the flat shape that goes to this one."""
    x, z = _unrolled(point[0], point[2], nonzero(curvature(radius, amount)))
    y, z = _unrolled(point[1], z, nonzero(curvature(radius_vertical, amount)))
    return x, y, z


def _unrolled(along: Value, out: Value, k: Value) -> tuple[Value, Value]:
    sine, cosine = k * along, 1 - k * out
    reach = np.sqrt(sine * sine + cosine * cosine)
    return np.arctan2(sine, cosine) / k, (2 * out - k * (along * along + out * out)) / (1 + reach)


def curved_screen_meet(origin: Triple, way: Triple, radius: Value, amount: Value) -> Value:
    """How many times `way` a ray goes until it enters the front of the cylinder. Negative or NaN if it never does."""
    k = nonzero(curvature(radius, amount))
    a = k * (way[0] * way[0] + way[2] * way[2])
    b = k * (origin[0] * way[0] + origin[2] * way[2]) - way[2]
    c = k * (origin[0] * origin[0] + origin[2] * origin[2]) - 2 * origin[2]
    root = np.sqrt(b * b - a * c)
    # Each form loses its digits where the other keeps them.
    return np.where(b < 0, (root - b) / a, -c / (b + root))


def curved_screen_mirror(
    world_point: Triple, parent: Array, parent_inverse: Array, operation: Array
) -> Array:
    """A point's copy: into the parent's space, through one symmetry operation, and back into the world."""
    in_parent = parent_inverse @ world_point
    return parent @ (operation @ in_parent)


def _sine(angle: Value) -> Value:
    """Sums a series. A GPU's own sine may be too coarse to multiply by a large radius."""
    half_turns = np.floor(angle / math.pi + 0.5)
    is_odd = half_turns - 2 * np.floor(half_turns * 0.5)
    rest = (angle - half_turns * math.pi) * (1 - 2 * is_odd)
    square = rest * rest
    return rest * (
        1 - square / 6 * (1 - square / 20 * (1 - square / 42 * (1 - square / 72 * (1 - square / 110))))
    )


def _cosine(angle: Value) -> Value:
    return np.sin(angle + math.pi / 2)


_CALLS = {"absolute": "abs({0})", **{name: f"{name}({{0}})" for name in ("floor", "sqrt", "sin", "cos")}}
_CALLS["arctan2"] = "atan2({0}, {1})"
_ON_GPU: dict[str, str | Formula] = {**_CALLS, "sin": _sine, "cos": _cosine}
SHADERS = {
    "GLSL": Language(
        {SCALAR: "float", 2: "vec2", 3: "vec3", MATRIX: "mat4"},
        {**_ON_GPU, "matmul": "({0} * vec4({1}, 1.0)).xyz"},
    ),
    "HLSL": Language(
        {SCALAR: "float", 2: "float2", 3: "float3", MATRIX: "float4x4"},
        {**_ON_GPU, "matmul": "mul({0}, float4({1}, 1.0)).xyz"},
        reserved={"point": "position"},
    ),
}
SCRIPTS = {
    "JAVASCRIPT": Language(
        {SCALAR: "", 2: "", 3: ""}, {name: f"Math.{call}" for name, call in _CALLS.items()},
        function="export function {name}({parameters}) {{\n{body}\n}}", parameter="{name}",
        local="    const {name} = {value};", vector="[{parts}]", parts=("[0]", "[1]", "[2]"),
    ),
    "GDSCRIPT": Language(
        {SCALAR: "float", 2: "Vector2", 3: "Vector3"}, _CALLS,
        function="static func {name}({parameters}) -> {type}:\n{body}", parameter="{name}: {type}",
        local="\tvar {name}: {type} = {value}", result="\treturn {}", choice="{1} if {0} else {2}", comment="# {}",
    ),
}  # fmt: skip
LICENCE = "SPDX-License-Identifier: MIT"
# Shader Graph's Custom Function node calls a function by this ending, and takes its results from `out`.
_SHADER_GRAPH = """
void CurvedScreenBend_float(float3 Position, float3 Normal, float3 Scale, float Radius, float VerticalRadius,
                            float Amount, out float3 BentPosition, out float3 BentNormal) {
    float3 unbent = Position * Scale;
    BentPosition = curved_screen_bend(unbent, Radius, VerticalRadius, Amount) / Scale;
    BentNormal = normalize(curved_screen_bend_normal(Normal / Scale, unbent, Radius, VerticalRadius, Amount) * Scale);
}

void CurvedScreenMirror_float(float3 WorldPosition, float4x4 Parent, float4x4 ParentInverse, float4x4 Operation,
                              out float3 CopyPosition) {
    CopyPosition = curved_screen_mirror(WorldPosition, Parent, ParentInverse, Operation);
}
"""
_HEADER = (
    LICENCE,
    "Curved Screen: generated from the formulas that the Blender add-on runs. It needs nothing else.",
    "The frame is glTF's: X right, Y up, and the picture facing +Z. Amount goes from 0 (flat) to 1.",
    "To keep the radius under a scale s: bend(point * s) / s, normalize(bend_normal(normal / s, point * s) * s).",
)


def shader_source(language: str = "GLSL") -> str:
    """Returns GLSL or HLSL with `curved_screen_bend`, `curved_screen_bend_normal` and `curved_screen_mirror`."""
    language = checked_choice("Language", language, tuple(SHADERS))
    return _include(SHADERS[language], _SHADER_GRAPH if language == "HLSL" else "")


def godot_source() -> str:
    """Returns the include with other names, since Godot silently takes a variable for the uniform of that name."""
    return _include(SHADERS["GLSL"]._replace(variable="{}_"))


def _include(dialect: Language, ending: str = "") -> str:
    header = "\n".join(map(dialect.comment.format, _HEADER))
    functions = _functions(dialect, curved_screen_mirror)
    return f"{header}\n#ifndef CURVED_SCREEN_INCLUDED\n#define CURVED_SCREEN_INCLUDED\n\n{functions}{ending}\n#endif\n"


def script_source(language: str) -> str:
    return _functions(SCRIPTS[language], curved_screen_unbend, curved_screen_meet)


def _functions(language: Language, *more: Formula) -> str:
    source = ShaderSource(language)
    formulas: list[Formula] = [curved_screen_bend, curved_screen_bend_normal, *more]
    for formula in formulas:
        source.define(formula)
    return "\n\n".join(source.functions) + "\n"
