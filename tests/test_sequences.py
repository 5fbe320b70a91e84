"""Seeded sequences of what users do, across screens of every shape, stages, bends and mirrors."""

import random

import bpy
import numpy as np
import pytest

from curved_screen_addon import api
from curved_screen_addon.blender.hierarchy import HELPER
from curved_screen_addon.stage.members import all_stages
from tests.screen.test_real_scenes import KINDS
from tests.support.bend import farthest, panel
from tests.support.blender import add_object, evaluated
from tests.support.mirror import add_stroke
from tests.support.scene import corners, reopen, select, without_the_add_on

pytestmark = pytest.mark.usefixtures("trees")


def everything():
    bpy.context.view_layer.update()
    return np.unique(corners()[:, :3].round(6), axis=0)


def assert_shows(points):
    assert max(farthest(now := everything(), points), farthest(points, now)) < 1e-4


class User:
    """Each step is a method. Objects are found anew each time, because undo and reopening replace them."""

    def __init__(self, seed, folder):
        self.random, self.folder = random.Random(seed), folder

    def pick(self, fits):
        found = [obj for obj in bpy.context.view_layer.objects if obj.visible_get() and HELPER not in obj]
        found = list(filter(fits, found))
        return self.random.choice(sorted(found, key=lambda obj: obj.name)) if found else None

    def place(self):
        return [self.random.uniform(-5, 5) for _ in range(3)]

    def add_screen(self):
        screen = KINDS[self.random.choice(list(KINDS))]()
        screen.object.location = self.place()
        if not screen.is_wall:
            screen.resolution = (24, 24)
        if screen.has_flat_state:
            label = panel("Label", 0.3, 0.1, location=np.add(screen.object.location, (0.2, -0.02, 0.1)))
            screen.attach(label, self.random.choice(["BEND", "RIGID"]))

    def add_bend(self):
        obj = panel("Page", 1, 0.5, location=self.place())
        api.bend(obj, radius=0.5, limits=(-0.1, 0.3), direction=self.random.random(), tolerance=0.01)

    def add_mirror(self):
        parent = add_object("Pattern", location=self.place())
        add_stroke(parent, (0.3, 0.1, 0.2))
        if child := self.pick(lambda obj: obj.name.startswith(("Page", "LEDWall")) and not obj.parent):
            child.parent = parent
        settings = ({"group": "p2", "repeat": (2, 1)}, {"group": "HELIX", "order": 3}, {"axes": "XZ"})
        api.mirror_children(parent, **self.random.choice(settings))

    def make_stage(self):
        if not self.stages() and (obj := self.pick(api.is_screen)):
            api.add_stage([api.Screen(each) for each in {obj, self.pick(api.is_screen)}])

    def edit(self):
        if obj := self.pick(api.is_screen):
            screen, obj.scale.x = api.Screen(obj), self.random.choice([1, 1.5])
            if screen.is_wall:
                screen.rows = self.random.randint(2, 4)
                screen.remove_cabinets([(self.random.randint(1, 3), 1)])
            if screen.has_flat_state:
                screen.add_section(self.random.choice(["LEFT", "RIGHT"]), 1, hinge=0.2)
                screen.amount = self.random.choice([0.5, 1])

    def duplicate(self):
        if obj := self.pick(lambda obj: not obj.parent):
            before = everything()
            select(obj, *(child for child in obj.children_recursive if child.visible_get()))
            bpy.ops.object.duplicate()
            assert_shows(before)
            bpy.context.object.location = self.place()

    def delete(self):
        if (obj := self.pick(lambda obj: not obj.parent)) and not obj.name.startswith("Floor"):
            select(obj, *(child for child in obj.children_recursive if child.visible_get()))
            bpy.ops.object.delete()

    def undo(self):
        before = everything()
        bpy.ops.ed.undo_push()
        self.random.choice([self.edit, self.delete, self.duplicate, self.bake, self.add_mirror])()
        bpy.context.view_layer.update()
        bpy.ops.ed.undo_push()
        bpy.ops.ed.undo()
        assert_shows(before)

    def reopen(self):
        before = everything()
        reopen(self.folder / "work.blend")
        assert_shows(before)

    def bake(self):
        if obj := self.pick(lambda obj: not obj.parent and (obj.modifiers or api.is_mirrored(obj))):
            before = everything()
            api.bake(obj, replace=self.random.random() < 0.5)
            assert_shows(before)

    def export(self):
        before, names = everything(), sorted(bpy.data.objects.keys())
        if obj := self.pick(api.is_screen):
            target = self.random.choice(["GLTF", "DISGUISE", "PIXEL_MAP"])
            assert api.Screen(obj).export(self.folder / "out", target).stat().st_size > 100
        for stage in self.stages():
            stage.export(self.folder / "canvas", "PIXEL_MAP")
        assert_shows(before)
        assert sorted(bpy.data.objects.keys()) == names

    def stages(self):
        return [api.Stage(api.Screen(members[0])) for members in all_stages().values()]


STEPS = (
    "add_screen add_screen add_bend add_mirror make_stage edit edit duplicate delete undo reopen bake export"
)


@pytest.mark.parametrize("seed", range(3))
def test_nothing_is_lost_or_left_over(seed, tmp_path):
    user = User(seed, tmp_path)
    panel("Floor")
    for step in ("add_screen", *user.random.choices(STEPS.split(), k=14)):
        print(step)
        getattr(user, step)()
        bpy.context.view_layer.update()
        for obj in filter(api.is_screen, bpy.context.visible_objects):
            shown = evaluated(obj)
            front = shown.material_index == 0
            # At a gap, one UV is on both edges.
            off = np.abs(api.Screen(obj).point_at(shown.uv[front]) - shown.corners[front]).max(axis=1)
            assert np.quantile(off, 0.7) < 1e-4
    before = everything()
    reopen(tmp_path / "work.blend")
    with without_the_add_on():
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        with bpy.data.libraries.load(str(tmp_path / "work.blend"), link=True) as (source, target):
            target.scenes = source.scenes
        bpy.context.window.scene = target.scenes[0]
        assert_shows(before)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "work.blend"))
    bpy.data.batch_remove([obj for obj in bpy.data.objects if HELPER not in obj])
    bpy.context.view_layer.update()
    reopen(tmp_path / "work.blend")
    bpy.data.orphans_purge(do_recursive=True)
    assert [*bpy.data.objects, *bpy.data.collections, *bpy.data.materials] == []
