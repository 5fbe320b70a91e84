"""Brings the node groups of an opened or appended file up to date."""

from typing import Any

import bpy

from .tree import TreeSpec

# Each feature lists its groups here when it registers.
KNOWN: dict[str, TreeSpec] = {}


def track(*specs: TreeSpec) -> None:
    KNOWN.update({spec.name: spec for spec in specs})


@bpy.app.handlers.persistent  # type: ignore[untyped-decorator]
def upgrade_all(*_: Any) -> None:
    for spec in KNOWN.values():
        for tree in list(bpy.data.node_groups):
            if spec.describes(tree) and not tree.library:
                spec.upgrade(tree)


def register() -> None:
    bpy.app.handlers.load_post.append(upgrade_all)
    bpy.app.handlers.blend_import_post.append(upgrade_all)


def unregister() -> None:
    bpy.app.handlers.blend_import_post.remove(upgrade_all)
    bpy.app.handlers.load_post.remove(upgrade_all)
