"""The shader source, compiled and run on a GPU, beside an answer that owes nothing to it."""

import re

import moderngl
import numpy as np
import pytest

from curved_screen_addon import api
from tests.support.bend import carried_normals, wrapped
from tests.support.blender import degrees_between, unit

from .players import run

# From glTF's axes to Blender's.
TO_BLENDER = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
# The bend, its normal and the mirror of one point. `m` is a parent, its inverse and an operation, by columns.
_MAIN = {
    "GLSL": """
        layout(location = 0) in vec3 p; layout(location = 1) in vec3 n; layout(location = 2) in vec3 c;
        out vec3 bent; out vec3 normal; out vec3 copy;
        void main() {{
            bent = curved_screen_bend(p, c.x, c.y, c.z);
            normal = curved_screen_bend_normal(n, p, c.x, c.y, c.z);
            copy = curved_screen_mirror(p, transpose(mat4({})), transpose(mat4({})), transpose(mat4({})));
        }}""",
    "HLSL": """
        void main(float3 p : A, float3 n : B, float3 c : C, out float3 bent : D, out float3 normal : E,
                  out float3 copy : F) {{
            float3 scale = float3(2.0, 0.5, 1.25);
            CurvedScreenBend_float(p / scale, n * scale, scale, c.x, c.y, c.z, bent, normal);
            bent *= scale;
            normal = normalize(normal / scale);
            CurvedScreenMirror_float(p, float4x4({}), float4x4({}), float4x4({}), copy);
        }}""",
}


def compiled(path):
    run("glslangValidator", "-D", "-V", "-S", "vert", "-e", "main", path, "-o", path.with_suffix(".spv"))
    return run("spirv-cross", path.with_suffix(".spv"), "--version", "330", "--no-420pack-extension")


@pytest.mark.parametrize("language", ["GLSL", "HLSL"])
def test_numbers(language, tmp_path):
    random = np.random.default_rng(17)
    parent = np.r_[random.normal(size=(3, 4)), [(0, 0, 0, 1)]]
    operation = np.r_[np.c_[np.linalg.qr(random.normal(size=(3, 3)))[0], (1, 0, 2)], [(0, 0, 0, 1)]]
    matrices = (parent, np.linalg.inv(parent), operation)
    source = api.shader_source(language)
    # So a GPU's own sine can't matter, however coarse.
    assert not re.search(r"\b(sin|cos)\(", source)
    source += _MAIN[language].format(*(", ".join(f"{cell:.9f}" for cell in each.flat) for each in matrices))
    (tmp_path / "test.hlsl").write_text(source)
    source = compiled(tmp_path / "test.hlsl") if language == "HLSL" else f"#version 330\n{source}"
    gpu = moderngl.create_standalone_context(backend="egl")
    gpu.simple_framebuffer((1, 1)).use()
    program = gpu.program(vertex_shader=source, varyings=["bent", "normal", "copy"])
    points, normals = random.uniform(-1, 1, (500, 3)) * (1, 0.5, 0.05), unit(random.normal(size=(500, 3)))
    for radius in (0, 1e9, 1e6, -1e3, 10, -2, 0.7, 1 / np.pi, -1 / np.pi):
        for vertical, amount in ((0, 1), (3, 1), (-1e4, 0.4), (2, 0)):
            given = gpu.buffer(np.c_[points, normals, [(radius, vertical, amount)] * 500].astype("f4"))
            taken = gpu.buffer(reserve=given.size)
            gpu.vertex_array(program, given, "p", "n", "c").transform(taken, moderngl.POINTS)
            bent, normal, copy = np.frombuffer(taken.read(), "f4").reshape(-1, 3, 3).transpose(1, 0, 2)
            radii = [each / amount if amount and abs(each) < 1e6 else 0 for each in (radius, vertical)]

            def mapping(flat, radii=radii):
                return wrapped(flat @ TO_BLENDER.T, *radii) @ TO_BLENDER

            assert np.abs(bent - mapping(points)).max() < 1e-5
            assert degrees_between(normal, carried_normals(mapping, points, normals)).max() < 0.01
            np.testing.assert_allclose(np.linalg.norm(normal, axis=1), 1, atol=1e-5)
    whole = parent @ operation @ matrices[1]
    np.testing.assert_allclose(copy, points @ whole[:3, :3].T + whole[:3, 3], atol=1e-4)
    gpu.release()
