"""Hides the strokes of a baked sketch, and shows them again."""

from typing import Any

import bpy

from .settings import BAKED_AWAY


def set_switch(name: str, values: dict[Any, bool]) -> None:
    """Set `hide_viewport` or `hide_render` on many objects: one by one, each costs a pass over the file."""
    changed = {obj: value for obj, value in values.items() if getattr(obj, name) != value}
    if not changed:
        return
    batch: Any = bpy.data.collections.new("Batch")
    for obj in changed:
        batch.objects.link(obj)
        obj.update_tag(refresh={"OBJECT"})
    batch.objects.foreach_set(name, list(changed.values()))
    bpy.data.collections.remove(batch)
    # One ordinary assignment tells Blender about all of them.
    setattr(obj, name, changed[obj])


def own_switches(stroke: Any) -> tuple[bool, bool]:
    """`hide_viewport` and `hide_render` as the user set them, before any bake."""
    before = stroke.get(BAKED_AWAY, (True, True))
    return stroke.hide_viewport and bool(before[0]), stroke.hide_render and bool(before[1])


def set_switches(switches: dict[Any, tuple[bool, bool]]) -> None:
    for index, name in enumerate(("hide_viewport", "hide_render")):
        set_switch(name, {obj: pair[index] for obj, pair in switches.items()})


def hide(parent: Any, strokes: list[Any]) -> None:
    """The parent stays in sight, and is marked so that its panel offers to show them."""
    for obj in (parent, *strokes):
        obj[BAKED_AWAY] = [int(switch) for switch in own_switches(obj)]
    set_switches(dict.fromkeys(strokes, (True, True)))


def show(family: list[Any]) -> None:
    marked = [obj for obj in family if BAKED_AWAY in obj and not obj.library]
    set_switches({obj: own_switches(obj) for obj in marked})
    for obj in marked:
        del obj[BAKED_AWAY]
