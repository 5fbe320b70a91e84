"""One declaration gives a setting its storage, limits, keyframes, operator property and panel field."""

import bpy
import pytest

from curved_screen_addon.blender import registry
from curved_screen_addon.blender.versions import node_tree_of
from curved_screen_addon.core.errors import CurvedScreenError
from curved_screen_addon.nodes import fields
from curved_screen_addon.nodes.modifier import Inputs, NodeInputs
from curved_screen_addon.nodes.setting import Setting, View, computed
from curved_screen_addon.nodes.socket_spec import GEOMETRY, Choice, SocketSpec
from curved_screen_addon.nodes.store import Properties
from curved_screen_addon.nodes.tree import KNOWN, TreeSpec
from tests.support.blender import add_object

ACROSS, UP = (SocketSpec(name, "Float", 1.0, "A size", 0.5, 4, "DISTANCE") for name in ("Across", "Up"))
LIT = SocketSpec("Lit", "Flag", False)
STYLE = SocketSpec(
    "Style", "Float", "FILL", choices=(Choice("FIT", "Fit", number=1), Choice("FILL", "Fill", number=-1))
)
PORTS = (ACROSS, UP, LIT, STYLE)


class Card(View):
    inputs: object

    size = Setting(ACROSS, UP, label="Size")
    lit = Setting(LIT)
    style = Setting(STYLE)

    def __init__(self, inputs):
        self.inputs = inputs

    @computed(SocketSpec("Area", low=0), keys="size")
    def area(self):
        return self.size[0] * self.size[1]

    @area.setter
    def _set_area(self, area):
        self.size = (area / self.size[1], self.size[1])


def on_modifier(obj):
    spec = TreeSpec("Card", 1, "", (GEOMETRY, *PORTS), lambda graph: {"Geometry": graph.input("Geometry")})
    return Inputs.add(obj, spec, {})


def on_material(obj):
    spec = TreeSpec(
        "Card", 1, "", PORTS, lambda graph: {"Up": graph.input("Up")}, (UP,), False, "ShaderNodeTree"
    )
    obj.data.materials.append(bpy.data.materials.new("Card"))
    node = node_tree_of(obj.active_material).nodes.new("ShaderNodeGroup")
    node.node_tree = spec.ensure()
    return NodeInputs(obj, "Card", [node])


def on_object(obj):
    return Properties(obj, "Card", (ACROSS, UP, LIT, STYLE._replace(kind="Int")))


@pytest.fixture(params=[on_modifier, on_material, on_object])
def card(request):
    yield Card(request.param(add_object("Card", bpy.data.meshes.new("Card"))))
    KNOWN.pop("Card", None)


def test_values_are_checked_and_stored(card):
    assert (card.size, card.lit, card.style, card.area) == ((1, 1), False, "FILL", 1)
    card.update({"size": (2, 1.5), "lit": True, "style": " fit"})
    card.area = 4.5
    assert (card.size, card.lit, card.style) == ((3, 1.5), True, "FIT")
    for name, bad, cause in (
        ("size", (2, 9), "Up must be at most 4"),
        ("size", 2, "Size must be a pair"),
        ("lit", "yes", "True or False"),
        ("style", "FULL", "one of FIT, FILL"),
        ("area", 30, "Across must be at most 4"),
        ("sise", 1, "did you mean 'size'"),
        ("keyframe", 1, "can't be set"),
    ):
        with pytest.raises(CurvedScreenError, match=cause):
            setattr(card, name, bad)
    assert (card.size, card.lit, card.style) == ((3, 1.5), True, "FIT")


def test_keyframes_and_paths_reach_the_stored_value(card):
    for frame, size in ((1, (1, 1)), (11, (3, 2))):
        card.size = size
        card.keyframe("area", frame)
    bpy.context.scene.frame_set(6)
    assert card.size == pytest.approx((2, 1.5))
    assert card.data_block("size").path_resolve(card.data_path("size", 1)) == pytest.approx(1.5)


def test_operator_properties_and_panel_fields_follow_the_declaration(card, monkeypatch):
    @fields.takes(Card)
    class TEST_OT_card(bpy.types.Operator):
        bl_idname, bl_label = "test.card", "Card"

        def execute(self, context):
            card.update(fields.given(self, Card))
            return {"FINISHED"}

    monkeypatch.setattr(registry, "_hooks", [])
    fields.Fields("card", Card, lambda context: card)
    bpy.utils.register_class(TEST_OT_card)
    try:
        bpy.ops.test.card(size=(2, 3), style="FIT")
    finally:
        bpy.utils.unregister_class(TEST_OT_card)
    with registry._hooks[0]():
        panel = bpy.context.scene.card
        assert (tuple(panel.size), panel.style, panel.lit, panel.area) == ((2, 3), "FIT", False, 6)
        panel.area, panel.style, panel.lit = 3, "FILL", True
    assert (card.size, card.style, card.lit) == ((1, 3), "FILL", True)
