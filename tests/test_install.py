"""Each way of installing works outside the checkout, and enabling and disabling leave nothing behind."""

import os
import shutil
import subprocess
import sys
from collections import Counter
from contextlib import contextmanager

import bpy
import pytest

import curved_screen_addon
from curved_screen_addon.blender import handlers
from tests import extension
from tests.support.blender import ROOT, run_in_new_blender
from tests.support.scene import without_the_add_on

USE = """
screen = api.add_screen(preset="G91F")
parent = bpy.data.objects.new("Sketch", None)
bpy.context.scene.collection.objects.link(parent)
screen.object.parent, screen.object.location.x = parent, 2
api.mirror_children(parent)
shown = bpy.context.evaluated_depsgraph_get().object_instances
print("SHOWN", sorted(round(each.matrix_world[0][3]) for each in shown if each.object.name == "CurvedScreen"))
for engine in ("GODOT", "THREE", "HLSL"):
    api.export_runtime(screen.object, engine, engine)
print("FROM", api.__file__)
"""


def test_the_zip(tmp_path):
    archive = extension.build(tmp_path)
    code = (
        f"bpy.ops.extensions.package_install_files(filepath={str(archive)!r}, repo='user_default')\n"
        f"from bl_ext.user_default.curved_screen import api\n{USE}"
        f"{KEPT}\n"
        "assert bpy.ops.curved_screen.add_led_wall() == {'FINISHED'}\n"
        "bpy.ops.preferences.addon_disable(module='bl_ext.user_default.curved_screen')\n"
    )
    output = run_in_new_blender(
        code, tmp_path, {**os.environ, "BLENDER_USER_RESOURCES": str(tmp_path / "user")}
    )
    assert "SHOWN [-2, 2]" in output
    assert f"FROM {tmp_path}" in output


KEPT = """
from pathlib import Path
from bl_ext.user_default.curved_screen.nodes import library, tree
from bl_ext.user_default.curved_screen.screen.kinds import SMOOTH_KIND

built, build = [], tree.tidy
tree.tidy = lambda group: (built.append(group.name), build(group))

def first_screen():
    bpy.ops.wm.read_homefile(use_empty=True)
    built.clear()
    screen = api.add_screen(resolution=(8, 8)).object
    mesh = screen.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    groups = bpy.data.node_groups
    assert not bpy.data.libraries and not any(each.library_weak_reference or not each.users for each in groups)
    return sorted(groups.keys()), [vertex.co[:] for vertex in mesh.vertices]

kept = first_screen()
assert not built
# A wall shares groups with the screen, and gets no second copy of them.
api.add_led_wall(columns=2, rows=1)
kinds = [each["curved_screen_kind"] for each in bpy.data.node_groups]
assert len(kinds) == len(set(kinds))
path = library.path_of(SMOOTH_KIND.spec.name)
path.write_bytes(path.read_bytes()[:999])
assert first_screen() == kept and built and path.stat().st_size > 999
"""


@pytest.mark.skipif(bool(bpy.app.binary_path), reason="pip installs are for the bpy wheel")
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_pip(source, tmp_path):
    def run(*command):
        subprocess.run(command, cwd=clone, check=True, capture_output=True)

    clone, pip = tmp_path / "clone", [sys.executable, "-m", "pip"]
    shutil.copytree(
        ROOT / "curved_screen_addon", clone / "curved_screen_addon", ignore=shutil.ignore_patterns("*.pyc")
    )
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, clone)
    if source == "wheel":
        run(*pip, "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", tmp_path, ".")
        [package] = tmp_path.glob("*.whl")
    else:
        run("git", "init")
        run("git", "add", ".")
        run("git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "commit", "-m", "Test")
        package = f"git+{clone.as_uri()}"
    run(*pip, "install", "--no-deps", "--no-build-isolation", "--target", tmp_path / "site", package)
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
    output = run_in_new_blender(f"from curved_screen_addon import api\n{USE}", tmp_path, environment)
    assert "SHOWN [-2, 2]" in output
    assert f"FROM {tmp_path / 'site'}" in output


def traces():
    """Whatever of ours Blender holds."""

    def is_ours(thing):
        return getattr(thing, "__module__", "").startswith("curved_screen_addon")

    handlers = [getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers)]
    types = [getattr(bpy.types, name) for name in dir(bpy.types)]
    functions = [function for group in handlers if isinstance(group, list) for function in group]
    functions += [
        function for kind in types for function in getattr(getattr(kind, "draw", None), "_draw_funcs", ())
    ]
    owners = (bpy.types.Object, bpy.types.Scene, bpy.types.Material, bpy.types.WindowManager)
    properties = [
        each.identifier
        for owner in owners
        for each in owner.bl_rna.properties
        if "curved_screen" in each.identifier
    ]
    presets = bpy.utils.preset_paths("curved_screen")
    keymaps = bpy.context.window_manager.keyconfigs.addon.keymaps
    keys = [f"key {item.idname}" for keymap in keymaps for item in keymap.keymap_items]
    names = [thing.__name__ for thing in types + functions if is_ours(thing)]
    return sorted([*names, *properties, *presets, *(key for key in keys if "curved_screen" in key)])


def test_enabling_again_leaves_no_trace():
    enabled = traces()
    assert {"CURVED_SCREEN_PT_screen", "key curved_screen.mirror_pick"} <= set(enabled)
    for _ in range(2):
        curved_screen_addon.unregister()
        left = traces()
        curved_screen_addon.register()
        assert left == []
        assert traces() == enabled


@contextmanager
def calls_of(*names):
    """Notes each call of these built-in functions. Blender has no list of its timers and draw handlers."""
    calls = Counter()

    def note(frame, event, function):
        if event == "c_call" and function.__name__ in names:
            calls[function.__name__] += 1

    sys.setprofile(note)
    try:
        yield calls
    finally:
        sys.setprofile(None)


def test_disabling_removes_draw_handlers_and_timers():
    def later():
        pass

    handlers.after(60, later)
    assert bpy.app.timers.is_registered(later)
    with calls_of("draw_handler_add", "draw_handler_remove") as calls, without_the_add_on():
        assert not bpy.app.timers.is_registered(later)
    assert calls["draw_handler_add"] == calls["draw_handler_remove"] > 0


def test_the_process_exits(tmp_path):
    """The 4.5 wheel hangs if anything outlives it."""
    code = (
        f"import sys\nsys.path.insert(0, {str(ROOT)!r})\n"
        "import curved_screen_addon\ncurved_screen_addon.register()\n"
        f"from curved_screen_addon import api\n{USE}"
    )
    assert "SHOWN [-2, 2]" in run_in_new_blender(code, tmp_path)
