"""The tab stays short, and everything in it explains itself."""

import bpy
import pytest

from curved_screen_addon import api
from curved_screen_addon.blender import ui
from tests.support.bend import panel, primitive
from tests.support.scene import select

pytestmark = pytest.mark.usefixtures("trees")


def ours(kind):
    return {
        name: getattr(bpy.types, name) for name in dir(bpy.types) if name.startswith(f"CURVED_SCREEN_{kind}_")
    }


def headers(parent=""):
    """The tab's panels from top to bottom, with those inside closed ones."""
    panels = [
        (getattr(each, "bl_order", 0), name)
        for name, each in ours("PT").items()
        if issubclass(each, ui.Panel)
        and getattr(each, "bl_parent_id", "") == parent
        and each.poll(bpy.context)
    ]
    return [
        shown
        for _, name in sorted(panels)
        for shown in (name.removeprefix("CURVED_SCREEN_PT_"), *headers(name))
    ]


def test_a_plain_screen_has_six_headers_whatever_part_of_it_is_selected():
    screen = api.add_screen()
    for obj in (screen.object, screen.add_viewer()):
        select(obj)
        assert headers() == ["screen", "picture", "crop_and_color", "shape", "sections", "viewer"]
    plain, button = headers(), panel("Button", 0.4, 0.2)
    screen.attach(button)
    select(button)
    assert headers()[:6] == plain and "mirror_start" not in headers()


def test_a_staged_wall_has_ten_headers_with_the_stage_first():
    walls = [api.add_led_wall(2, 2, cabinet_pixels=(8, 8)) for _ in range(2)]
    api.add_stage(walls).add_viewer()
    select(walls[0].object)
    assert headers()[0] == "stage" and len(headers()) <= 10


def test_a_mesh_is_offered_a_bend_before_a_new_screen():
    select(primitive("cube"))
    assert headers() == ["bend", "mirror_start", "new_screen"]


def test_everything_has_a_tooltip():
    operators = [getattr(bpy.ops.curved_screen, name).get_rna_type() for name in dir(bpy.ops.curved_screen)]
    lacking = [
        each.identifier for each in operators if not each.description or "undocumented" in each.description
    ]
    added = [
        prop
        for owner in (bpy.types.Scene, bpy.types.Object)
        for prop in owner.bl_rna.properties
        if prop.identifier.startswith("curved_screen")
    ]
    groups = [prop.fixed_type for prop in added if prop.type == "POINTER"]
    shown = [(owner.identifier, prop) for owner in (*operators, *groups) for prop in owner.properties]
    shown += [("", prop) for prop in added if prop.type != "POINTER"]
    assert len(shown) > 200
    lacking += [
        f"{owner}.{prop.identifier}"
        for owner, prop in shown
        if prop.is_runtime and not (prop.description or prop.is_hidden or prop.identifier == "name")
    ]
    assert not lacking


def cup_and_label():
    return primitive("cylinder", radius=0.04, depth=0.1), panel("Label", 0.1, 0.04, location=(0, -0.06, 0))


def mirrored_cube():
    return [api.mirror_objects([primitive("cube", size=1, location=(1, 0, 0))]).parent]


ADJUSTABLE = {
    "add": list,
    "add_led_wall": list,
    "add_corner": list,
    "add_dome": list,
    "make_screen": lambda: [primitive("plane")],
    "bend": lambda: [primitive("plane")],
    "wrap_around": cup_and_label,
    "mirror_objects": lambda: [primitive("cube", location=(2, 0, 0))],
    "bake": mirrored_cube,
}


@pytest.mark.parametrize("name", ADJUSTABLE)
def test_adjust_last_operation_shows(name):
    """Blender shows it for a registered undo step that has settings, while the operator's poll still passes."""
    if objects := ADJUSTABLE[name]():
        select(*objects)
    operator = getattr(bpy.ops.curved_screen, name)
    assert operator() == {"FINISHED"}
    assert operator.poll() and {"REGISTER", "UNDO"} <= operator.bl_options
    assert any(prop.is_runtime and not prop.is_hidden for prop in operator.get_rna_type().properties)
