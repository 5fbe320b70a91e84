"""The everyday edits that the random sequences of the mirror pick from."""

import random

import bpy

from curved_screen_addon import api
from curved_screen_addon.mirror.mirror import MirrorPart
from tests.support.mirror import (
    add_sketch,
    add_stroke,
    is_helper,
)
from tests.support.scene import select


def own(blocks):
    return sorted((block for block in blocks if not is_helper(block)), key=lambda block: block.name)


def hierarchy(obj):
    return [obj, *obj.children_recursive]


class NothingToPickError(Exception):
    pass


class Chance(random.Random):
    def choice(self, options):
        if not options:
            raise NothingToPickError
        return super().choice(options)


class Artist:
    """Each method is one edit. It picks what it works on, and does nothing if there is nothing."""

    def __init__(self, seed, folder):
        self.random, self.path = Chance(seed), str(folder / "sketch.blend")

    def pick(self, wanted=lambda obj: True):
        return self.random.choice([obj for obj in own(bpy.context.scene.objects) if wanted(obj)])

    def stroke(self):
        return self.pick(lambda obj: obj.type == "MESH" and obj.visible_get())

    def sketch(self):
        return self.pick(lambda obj: api.is_mirrored(obj) and obj.visible_get())

    def collection(self):
        return self.random.choice(own(bpy.context.scene.collection.children_recursive))

    def layer_collection(self):
        return bpy.context.view_layer.layer_collection.children[self.collection().name]

    def vector(self, low=-2, high=2):
        return [self.random.uniform(low, high) for _ in range(3)]

    def add(self):
        add_stroke(self.pick(), self.vector())

    def add_another_sketch(self):
        api.mirror_children(add_sketch()[0])

    def move(self):
        obj = self.pick()
        obj.location, obj.rotation_euler = self.vector(), self.vector()
        obj.scale = [size * self.random.choice((1, -1)) for size in self.vector(0.7, 1.4)]

    def delete(self):
        select(self.stroke())
        bpy.ops.object.delete()

    def delete_from_python(self):
        bpy.data.objects.remove(self.stroke())

    def delete_only_the_parent(self):
        select(self.sketch())
        bpy.ops.object.delete()

    def unlink(self):
        stroke = self.pick(lambda obj: not obj.children and obj.type == "MESH")
        for collection in own(stroke.users_collection):
            collection.objects.unlink(stroke)

    def duplicate(self):
        select(self.stroke())
        bpy.ops.object.duplicate(linked=self.random.random() < 0.5)

    def duplicate_the_sketch(self):
        select(*[obj for obj in hierarchy(self.sketch()) if obj.visible_get()])
        bpy.ops.object.duplicate()

    def make_single_user(self):
        select(self.stroke())
        bpy.ops.object.make_single_user(object=True, obdata=True)

    def convert(self):
        select(self.stroke())
        bpy.ops.object.convert(target="MESH", keep_original=True)

    def rename(self):
        self.random.choice([*bpy.data.objects, *bpy.data.collections]).name = f"N{self.random.random():.6f}"

    def join(self):
        select(self.stroke(), self.stroke())
        bpy.ops.object.join()

    def separate(self):
        select(self.stroke())
        bpy.ops.object.mode_set(mode="EDIT")
        bpy.ops.mesh.separate(type="LOOSE")
        bpy.ops.object.mode_set(mode="OBJECT")

    def parent(self):
        child = self.pick(lambda obj: obj.type == "MESH")
        child.parent = self.pick(lambda obj: obj not in hierarchy(child))

    def nest(self):
        inner = self.pick(
            lambda obj: api.is_mirrored(obj) and not any(map(api.is_mirrored, hierarchy(obj)[1:]))
        )
        inner.parent = self.pick(lambda obj: api.is_mirrored(obj) and obj != inner and not obj.parent)

    def unparent(self):
        select(self.pick(lambda obj: obj.parent and obj.visible_get()))
        bpy.ops.object.parent_clear(type="CLEAR_KEEP_TRANSFORM")

    def move_to_collection(self):
        """As the operator does it: out of every collection of the scene, ours included."""
        obj = self.pick()
        target = self.random.choice(
            [bpy.context.scene.collection, *bpy.context.scene.collection.children_recursive]
        )
        in_scene = {bpy.context.scene.collection, *bpy.context.scene.collection.children_recursive}
        for collection in in_scene.intersection(obj.users_collection):
            collection.objects.unlink(obj)
        target.objects.link(obj)

    def link_to_collection(self):
        obj, collection = self.pick(), self.collection()
        if obj.name not in collection.objects:
            collection.objects.link(obj)

    def toggle_eye(self):
        obj = self.random.choice(own(bpy.context.view_layer.objects))
        obj.hide_set(not obj.hide_get())

    def hide_unselected(self):
        for obj in list(bpy.context.view_layer.objects):
            if is_helper(obj):
                obj.hide_set(True)

    def toggle_disabled(self):
        block = self.random.choice([self.pick(), self.collection()])
        block.hide_viewport = not block.hide_viewport

    def toggle_collection_eye(self):
        collection = self.layer_collection()
        collection.hide_viewport = not collection.hide_viewport

    def toggle_excluded(self):
        collection = self.layer_collection()
        collection.exclude = not collection.exclude

    def change_symmetry(self):
        group = self.random.choice(["AXES", "Cn", "Sn", "pg", "p3", "HELIX"])
        options = {
            "lights": self.random.random() < 0.5,
            "hue_shift": self.random.choice([0, 1]),
            "growth": 1.2,
        }
        mirror = api.mirror_children(self.sketch(), group=group, order=2, repeat=(2, 1), **options)
        assert mirror.group in (group, None)

    def leave_out(self):
        sketch = self.sketch()
        child, is_out = self.random.choice(hierarchy(sketch)[1:]), self.random.random() < 0.7
        api.Mirror(sketch).leave_out(child, is_out)
        assert MirrorPart(child).way == ("SINGLE" if is_out else "COPY")

    def remove_the_mirror(self):
        sketch = self.sketch()
        select(sketch)
        bpy.ops.curved_screen.mirror_remove()
        assert not api.is_mirrored(sketch)
        assert not any(each.target == sketch for obj in bpy.data.objects for each in obj.constraints)

    def gather(self):
        sketch = self.pick(lambda obj: api.is_mirrored(obj) and not obj.parent)
        stroke = self.pick(lambda obj: obj.type == "MESH" and not obj.children)
        api.Mirror(sketch).add([stroke])
        assert stroke in hierarchy(sketch)

    def recolour(self):
        self.stroke().color = (*self.vector(0, 1), 1)

    def delete_a_helper(self):
        helpers = [block for block in (*bpy.data.objects, *bpy.data.collections) if is_helper(block)]
        bpy.data.batch_remove([self.random.choice(helpers)])

    def purge(self):
        bpy.data.orphans_purge(do_recursive=True)

    def change_frame(self):
        self.add()
        bpy.context.scene.frame_set(self.random.randint(1, 9))

    EDITS = [name for name in dir() if not name.startswith("_")]
    for tool in ("pick", "stroke", "sketch", "collection", "layer_collection", "vector"):
        EDITS.remove(tool)
    KEEPS_EVERY_OBJECT = set(EDITS) - {
        "delete",
        "delete_from_python",
        "delete_only_the_parent",
        "join",
        "unlink",
    }

    def edit(self, name):
        bpy.context.view_layer.update()
        before = {obj.session_uid for obj in own(bpy.context.scene.objects)}
        try:
            getattr(self, name)()
        except NothingToPickError:
            return set()
        return before if name in self.KEEPS_EVERY_OBJECT else set()


BY_HAND = sorted(
    set(Artist.EDITS) - {"add_another_sketch", "change_symmetry", "gather", "leave_out", "remove_the_mirror"}
)
