"""Seeded random sequences of what users do to bends and attachments. Nothing is lost, and nothing left over."""

import random

import bpy
import numpy as np
import pytest
from mathutils import Vector

from curved_screen_addon import api
from curved_screen_addon.blender.handlers import flush
from curved_screen_addon.blender.hierarchy import HELPER
from curved_screen_addon.deform.attachment.record import screen_of
from curved_screen_addon.deform.bending.api import is_bent
from curved_screen_addon.deform.deformable import is_deformed
from tests.support.bend import farthest, panel
from tests.support.blender import add_object
from tests.support.scene import corners, reopen, select
from tests.support.user_data import user_data_kept

pytestmark = pytest.mark.usefixtures("trees")


def in_sight():
    return np.unique(corners()[:, :3].round(6), axis=0)


def assert_same(before, after, within=1e-4):
    for one, other in ((before, after), (after, before)):
        assert farthest(one[:: len(one) // 60 + 1], other) < within


def users_objects():
    return sorted((obj for obj in bpy.context.scene.objects if not obj.get(HELPER)), key=lambda obj: obj.name)


def press(operator, **properties):
    """Whether it ran. A refusal must change nothing."""
    before = in_sight()
    try:
        return operator.poll() and operator(**properties) == {"FINISHED"}
    except RuntimeError as refusal:
        assert "Traceback" not in str(refusal)
        assert_same(before, in_sight())
        return False


class User:
    def __init__(self, seed, folder):
        self.random, self.folder = random.Random(seed), folder
        api.add_screen(segments=8).object.name = "Screen"
        group = add_object("Group")
        for parent in (None, None, group, group):
            self.add(parent)

    def pick(self, condition=lambda obj: True):
        objects = [obj for obj in users_objects() if obj.name != "Screen" and condition(obj)]
        return self.random.choice(objects or [None])

    def choose(self):
        select(*(chosen := list(dict.fromkeys(self.pick() or self.add() for _ in range(2)))))
        return chosen

    def add(self, parent=None):
        place = (self.random.uniform(-0.8, 0.8), -0.02, self.random.uniform(-0.4, 0.4))
        return panel("Part", 0.2, 0.1, location=place, parent=parent)

    def bend(self):
        self.choose()
        press(bpy.ops.curved_screen.bend, another=self.random.random() < 0.2, max_faces=40)

    def edit(self):
        if obj := self.pick(is_bent):
            bend = api.Bend(obj)
            bend.radius, bend.direction = self.random.choice((-2, 0.7, 3)), self.random.choice((0, 0.4))
            bend.limits = self.random.choice((None, (-0.1, 0.3)))
            bend.keyframe("amount")

    def unbend(self):
        self.choose()
        press(bpy.ops.curved_screen.bend_remove)

    def attach(self):
        select(*self.choose(), active=bpy.data.objects["Screen"])
        press(bpy.ops.curved_screen.attach, mode=self.random.choice(("BEND", "RIGID")))

    def detach(self):
        self.choose()
        press(bpy.ops.curved_screen.detach)

    def drag_screen(self):
        screen = api.Screen(bpy.data.objects["Screen"])
        screen.radius = self.random.choice((-3, 1.5))
        before = in_sight()
        for step in (0.1, 0.1, 0.1, -0.3):
            screen.object.location.z += step
            bpy.context.view_layer.update()
        assert_same(before, in_sight())

    def slide(self):
        """Takes no random number, so that each seed keeps its sequence."""
        if obj := next(filter(screen_of, reversed(users_objects())), None):
            before, start = in_sight(), obj.location.copy()
            obj.location += Vector((0.2, 0, 0.1))
            with user_data_kept():
                flush()
            obj.location = start
            assert_same(before, in_sight())

    def duplicate(self):
        before = in_sight()
        self.choose()
        bpy.ops.object.duplicate()
        assert farthest(before[::5], in_sight()) < 1e-4

    def delete(self):
        self.choose()
        bpy.ops.object.delete()

    def undo(self):
        before = in_sight()
        bpy.ops.ed.undo_push()
        self.random.choice((self.bend, self.attach, self.delete, self.drag_screen))()
        bpy.ops.ed.undo_push()
        bpy.ops.ed.undo()
        assert_same(before, in_sight())

    def reopen(self):
        before = in_sight()
        reopen(self.folder / "sequence.blend")
        assert_same(before, in_sight())

    def bake(self):
        if obj := self.pick(lambda obj: is_bent(obj) and not screen_of(obj)):
            before = in_sight()
            select(obj)
            press(bpy.ops.curved_screen.bake, replace=True)
            assert_same(before, in_sight())

    def export(self):
        before = in_sight()
        self.choose()
        press(bpy.ops.curved_screen.export_runtime, folder=str(self.folder / "export"), engine="HLSL")
        assert_same(before, in_sight())


STEPS = ("add", "bend", "bend", "edit", "unbend", "attach", "attach", "detach", "drag_screen", "duplicate",
         "delete", "undo", "reopen", "bake", "export")  # fmt: skip


@pytest.mark.parametrize("seed", [37, 44, 76])
def test_a_random_sequence(seed, tmp_path, capfd):
    user = User(seed, tmp_path)
    for step in user.random.choices(STEPS, k=24):
        print("STEP", step)
        getattr(user, step)()
        if step in ("attach", "duplicate", "undo", "reopen"):
            user.slide()
        bpy.context.view_layer.update()
        for obj in filter(is_bent, users_objects()):
            assert obj.data is None or obj in api.Bend(obj).objects
    # With everything detached and straightened, none of our helpers is left.
    select(*users_objects())
    for operator in ("detach", "bend_remove", "bend_remove", "bend_remove", "bend_remove"):
        press(getattr(bpy.ops.curved_screen, operator))
    user.reopen()
    assert not any(map(is_deformed, bpy.data.objects))
    assert sorted(obj.name for obj in bpy.data.objects) == [obj.name for obj in users_objects()]
    assert "cycle" not in "".join(capfd.readouterr())
