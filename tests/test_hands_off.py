"""Over random sequences, handlers change nothing of the user's, and neither does a command that is taken back."""

import bpy
import pytest

from curved_screen_addon import api
from curved_screen_addon.blender import handlers
from curved_screen_addon.blender.versions import node_tree_of
from tests.support.bend import panel
from tests.support.scene import select
from tests.support.user_data import differences, user_data, user_data_kept
from tests.test_sequences import User

pytestmark = pytest.mark.usefixtures("trees")


class Artist(User):
    """Also uses Blender's own commands on what is ours. No step looks at what is shown."""

    def ours(self):
        return self.pick(lambda obj: not obj.parent and obj.type == "MESH" and obj.modifiers)

    def duplicate(self):
        if obj := self.pick(lambda obj: not obj.parent):
            select(obj, *(child for child in obj.children_recursive if child.visible_get()))
            bpy.ops.object.duplicate()

    def move(self):
        obj = self.pick(bool)
        for _ in range(4):
            obj.location.x += 0.05
            bpy.context.view_layer.update()

    def apply_scale(self):
        if (obj := self.ours()) and obj.data.users == 1:
            obj.scale = (2, 2, 2)
            select(obj)
            bpy.ops.object.transform_apply(location=False, rotation=False)

    def key(self):
        if obj := self.pick(lambda obj: api.is_screen(obj) and api.Screen(obj).kind == "SMOOTH"):
            api.Screen(obj).keyframe("width")
        self.pick(bool).keyframe_insert("location")
        bpy.context.scene.frame_set(self.random.randint(1, 20))

    def add_modifier(self):
        if obj := self.ours():
            obj.modifiers.new("Theirs", self.random.choice(["PARTICLE_SYSTEM", "SUBSURF", "WEIGHTED_NORMAL"]))

    def paint(self):
        if obj := self.pick(lambda obj: obj.name.startswith(("Page", "Label", "Stroke"))):
            material = bpy.data.materials.new("Marble")
            node_tree_of(material).nodes.new("ShaderNodeTexNoise")
            obj.data.materials.append(material)
            obj.vertex_groups.new()

    def reopen(self):
        bpy.ops.wm.save_as_mainfile(filepath=str(self.folder / "work.blend"))
        bpy.ops.wm.open_mainfile(filepath=str(self.folder / "work.blend"))


STEPS = "add_screen add_bend add_mirror make_stage edit duplicate delete move apply_scale key add_modifier paint reopen"
# A duplicated screen gets a display material of its own, which is ours.
OUR_POINTERS = (".material_slots", ".active_material")


def states(seed, folder, library):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(library)) as (source, target):
        target.node_groups = source.node_groups
    artist = Artist(seed, folder)
    panel("Floor")
    steps = STEPS.split()
    for step in ("add_screen", "add_bend", *artist.random.sample(steps, len(steps))):
        getattr(artist, step)()
        bpy.context.view_layer.update()
        handlers.flush()
        yield step, user_data()


@pytest.mark.parametrize("seed", range(3))
def test_the_users_data_is_the_same_without_the_handlers(seed, tmp_path, tree_library, monkeypatch):
    with_handlers = list(states(seed, tmp_path, tree_library))
    monkeypatch.setattr(handlers, "_dispatch", lambda changes: None)
    for (step, expected), (_, got) in zip(states(seed, tmp_path, tree_library), with_handlers, strict=True):
        changed = differences(expected, got, OUR_POINTERS)
        assert not changed, "\n".join([step, *changed[:20]])


@pytest.mark.parametrize("seed", range(2))
def test_exports_and_removed_commands_leave_the_users_data(seed, tmp_path, tree_library):
    for _ in states(seed, tmp_path, tree_library):
        pass
    artist, page = Artist(seed, tmp_path), panel("Loose")
    panel("Child", parent=page)
    screen = api.add_screen(resolution=(24, 24))
    with user_data_kept():
        api.bend(page, radius=1).remove()
    with user_data_kept():
        api.mirror_children(page).remove()
    for mode in ("BEND", "RIGID"):
        with user_data_kept():
            screen.attach(page, mode)
            screen.detach(page)
    with user_data_kept():
        for target in ("GLTF", "NDISPLAY", "DISGUISE", "PIXEL_MAP"):
            api.Screen(artist.pick(api.is_screen)).export(tmp_path / target, target)
        api.export_runtime(screen.object, tmp_path / "runtime", "THREE")
        for stage in artist.stages():
            stage.export(tmp_path / "show")
