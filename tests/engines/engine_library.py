"""The library with no model, and its examples, in each renderer."""

import bpy
import numpy as np
import pytest

from curved_screen_addon import api
from tests.support.bend import carried_normals, wrapped
from tests.support.blender import add_object, unit
from tests.support.content import save_video
from tests.support.scene import triangle

from .players import RENDERERS, keep, play

pytestmark = pytest.mark.usefixtures("trees")
TO_BLENDER = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
COLORS = {
    "r": (255, 0, 0), "g": (0, 255, 0), "b": (0, 0, 255), "y": (255, 255, 0), "c": (0, 255, 255),
    "m": (255, 0, 255), "w": (255, 255, 255), "k": (0, 0, 0), ".": (128, 128, 128),
}  # fmt: skip
# The screen's place and scale, and its size after that.
PLACE, SIZE = np.array((0.3, 0.1, -0.2)), np.array((3.75, 1.2))


def export(engine, folder, root=None):
    """Exports into a project, where the addon lies apart from the model."""
    (folder / "project.godot").touch()
    return api.export_runtime(root or api.add_sketch().parent, folder / "export", engine)


def letters(picture, xs, y):
    """The colors at points of the 4 × 2 m view."""
    height, width = picture.shape[:2]
    pixels = [picture[int((1 - y) / 2 * height), int((x + 2) / 4 * width), :3] for x in xs]
    return "".join(
        next((key for key, rgb in COLORS.items() if np.abs(pixel - rgb).max() < 30), "?") for pixel in pixels
    )


def aimed_rays(radius, vertical):
    """Rays at known points of the display, then one past its edge and one from behind, and what they should meet."""
    random = np.random.default_rng(3)
    uv = np.r_[random.uniform(0.02, 0.98, (12, 2)), [(1.03, 0.5)]]
    flat = np.c_[(uv - 0.5) * SIZE * (1, -1), np.zeros(len(uv))]

    def mapping(points):
        return wrapped(points @ TO_BLENDER.T, radius, vertical) @ TO_BLENDER

    points, normals = (
        mapping(flat) + PLACE,
        carried_normals(mapping, flat, np.tile((0.0, 0, 1), (len(uv), 1))),
    )
    ways = -unit(normals + random.uniform(-0.3, 0.3, normals.shape) * (uv[:, :1] < 1))
    rays = [
        *zip((points - 0.7 * ways).tolist(), (2 * ways).tolist(), strict=True),
        (PLACE - (0, 0, 1), (0, 0, 1)),
    ]
    grid = np.stack(np.meshgrid(*np.linspace(-SIZE / 2, SIZE / 2, 101).T, 0), axis=-1).reshape(-1, 3)
    hits = np.c_[points, normals, np.full(len(uv), 0.7), uv][:-1]
    return np.array(rays).tolist(), hits, np.ptp(mapping(grid), axis=0)


@pytest.mark.parametrize(("engine", "renderer"), RENDERERS)
def test_library(engine, renderer, tmp_path):
    export(engine, tmp_path)
    radii = [(1.5, 0), (0, 0), (-0.8, 0), (1e6, 0), (2, 1.5), (-3, 2), (0, -1)]
    aims = [aimed_rays(*each) for each in radii]
    curves = [
        {"radius": r, "vertical_radius": v, "rays": aim[0]} for (r, v), aim in zip(radii, aims, strict=True)
    ]
    results = play(
        engine, tmp_path, {"script": "library", "size": (240, 120), "renderer": renderer, "curves": curves}
    )
    shown = {result["name"]: result["picture"] for result in results if "picture" in result}
    keep(f"library_{renderer}", np.reshape(list(shown.values()), (7, 2, 120, 240, -1)))

    def rows(name, xs, ys):
        return [letters(shown[name], xs, y) for y in ys]

    across = (-1.8, -1.2, -0.4, 0.4, 1.2, 1.8)
    for name in ("canvas", "texture", "viewport"):
        assert rows(name, across, (0.4, -0.4)) == [".krgk.", ".kbyk."], name
    assert rows("filled", across, (0.4, -0.4)) == [".rrgg.", ".bbyy."]
    # The card is 2 mm in front of a convex screen, so its middle shows only if it has been divided.
    for name in ("attached", "original"):
        assert rows(name, (-0.99, -0.5, 0, 0.93, 1.22, 1.4), (0, 0.5)) == ["gbbrw.", "wwwww."], name
    assert rows("copied", (-1, 0, 1, 1.4), (0.05, -0.5)) == [
        "gbrg",
        "b" + letters(shown["copied"], [0], -0.5) + "yy",
    ]
    assert rows("material", (-1, 0, 1), [0]) == ["mmm"]
    [attached] = (result for result in results if result["name"] == "attached")
    assert attached["met"] == ["button", "card", "anchor", "display"]
    np.testing.assert_allclose(
        attached["anchor"], (-1.5 * np.sin(1 / 1.5), 0, 1.5 * np.cos(1 / 1.5) - 1.5), atol=1e-5
    )
    for (_, hits, size), result in zip(aims, (each for each in results if "hits" in each), strict=True):
        assert result["hits"][-2:] == [None, None], result["name"]
        np.testing.assert_allclose(result["hits"][:-2], hits, atol=1e-4, err_msg=result["name"])
        np.testing.assert_allclose(result["solid"], hits[0, :3], atol=2e-3, err_msg=result["name"])
        np.testing.assert_allclose(result["size"], size, atol=2e-3, err_msg=result["name"])

    # The strokes are one-sided, two-sided, with a shader, a line, instanced, stretched, and single.
    xs = 0.2 + 0.25 * np.arange(7)
    for name, low, high, is_fourfold in (
        ("empty", ".......", ".......", True),
        ("strokes", "rrgbymw", ".......", True),
        ("changed", "bg..y.w", "...bcm.", True),
        ("one axis", ".g..y.w", "...bcm.", False),
        ("copied mirror", ".g..y.w", "...bcm.", False),
    ):
        copies = [low.replace("w", "."), high]
        assert rows(name, xs, (0.4, 0.7)) == [low, high], name
        assert rows(name, -xs, (0.4, 0.7)) == copies, name
        for side in (xs, -xs):
            assert rows(name, side, (-0.4, -0.7)) == (copies if is_fourfold else ["." * 7] * 2), name
    assert rows("nested", -xs, (-0.4, -0.7)) == [".g..y..", "...bcm."]
    assert rows("nested", xs, (0.4, -0.4)) == [".g..y.w"] * 2


@pytest.mark.parametrize(("engine", "renderer"), RENDERERS)
def test_examples(engine, renderer, tmp_path):
    export(engine, tmp_path)
    page = f"{{}}.html?{renderer}" if engine == "THREE" else "addons/curved_screen/examples/{}.tscn"
    wave = [(250 + 7 * step, 120 - 9 * step + 12 * (step % 3)) for step in range(1, 7)]
    steps = [
        {"page": page.format("panel")},
        {"mouse": [(160, 150), "down", "up"]},
        {"mouse": [(290, 170), "down", "up", (5, 5)]},
        {"page": page.format("kaleidoscope"), "mouse": [(250, 120), "down", *wave, "up"]},
        {"mouse": [(330, 150), "down", (345, 140), (350, 120), (335, 112), "up"]},
        {"key": "x"},
    ]
    results = play(engine, tmp_path, {"size": (480, 300), "renderer": renderer, "steps": steps})
    start, missed, pressed, one, two, erased = pictures = [result["picture"][..., :3] for result in results]
    keep(f"examples_{renderer}", [pictures[:3], pictures[3:]])
    assert (start == missed).all()
    # The button makes the panel convex, and so narrower.
    concave, convex = (
        (np.abs(each - each[0, 0]).max(axis=2) > 8).any(axis=0).sum() for each in (start, pressed)
    )
    assert concave > 1.15 * convex > 200
    first, second, none = (np.ptp(each, axis=2) > 60 for each in (one, two, erased))
    assert not none.any() and 1000 < first.sum() < 0.8 * second.sum()
    rows, columns = np.nonzero(second)
    places = (columns - 239.5) + 1j * (rows - 149.5)
    for moved in (-places.conj(), places * np.exp(1j * np.pi / 3)):
        assert (
            second[np.rint(moved.imag + 149.5).astype(int), np.rint(moved.real + 239.5).astype(int)].mean()
            > 0.75
        )


@pytest.mark.parametrize("engine", ["THREE", "GODOT"])
def test_the_model_plays_its_video_in_its_own_example(engine, tmp_path):
    """In Godot, as imported by the editor, beside a second export."""
    screen = api.add_screen(width=2.4, height=1.2, radius=1.5)
    screen.picture = save_video(tmp_path / ("clip.mp4" if engine == "THREE" else "clip.ogv"), 8)
    bpy.context.scene.frame_set(1)
    assert export(engine, tmp_path, screen.object).notes == []
    if engine == "THREE":
        steps = [{"page": "index.html"}, *[{}] * 5, {"sliders": {"Amount": 0}, "mouse": [(240, 150)]}]
    else:
        parent = add_object("Sketch")
        add_object("Stroke", triangle(), parent=parent, location=(1, 0, 0))
        api.export_runtime(api.mirror_children(parent).parent, tmp_path / "deep" / "second", engine)
        steps = [{"page": "export/example.tscn", "time": 3}, *[{"frames": 2}] * 5, {"time": 0}]
        steps.append({"page": "deep/second/example.tscn"})
    job = {"size": (480, 300), "steps": steps, "imported": True, "renderer": "gl_compatibility"}
    results = play(engine, tmp_path, job)
    pictures = [result["picture"][..., :3] for result in results]
    keep(f"model_{engine}", [pictures[5:]])
    assert len({picture[150, 240, 0] for picture in pictures[:6]}) > 1
    curved, flat, *others = ((picture != picture[-1, -1]).any(axis=2)[110:] for picture in pictures[5:])
    assert all(each.mean() > 0.01 for each in (curved, flat, *others)) and (curved != flat).mean() > 0.005
    if engine == "THREE":
        assert results[-1]["pointed"].startswith("UV 0.")
