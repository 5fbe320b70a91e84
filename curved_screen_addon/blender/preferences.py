"""The add-on's shortcuts as one table, and the preferences that list them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import bpy

from .context import current, sure
from .registry import while_enabled


class Shortcut(NamedTuple):
    """`label` says in the preferences what it does, and `properties` are the operator's."""

    label: str
    keymap: str
    operator: str
    key: Any
    value: Any = "PRESS"
    shift: bool = False
    properties: tuple[tuple[str, object], ...] = ()
    alt: bool = False
    ctrl: bool = False
    space: Any = "EMPTY"


# Features add their rows as they are imported.
SHORTCUTS: list[Shortcut] = []


@while_enabled
def _() -> Iterator[None]:
    config, added = sure(current().window_manager.keyconfigs.addon), []
    for shortcut in SHORTCUTS:
        items = config.keymaps.new(name=shortcut.keymap, space_type=shortcut.space).keymap_items
        item = items.new(
            shortcut.operator,
            shortcut.key,
            shortcut.value,
            shift=shortcut.shift,
            alt=shortcut.alt,
            ctrl=shortcut.ctrl,
        )
        for name, value in shortcut.properties:
            setattr(item.properties, name, value)
        added.append((items, item))
    yield
    for items, item in added:
        items.remove(item)


class CURVED_SCREEN_AP_preferences(bpy.types.AddonPreferences):
    bl_idname = sure(__package__).rpartition(".")[0]

    def draw(self, context: Any) -> None:
        layout = sure(self.layout)
        layout.label(text="Shortcuts")
        column = layout.column(align=True)
        # Blender saves changes only to the user's copy of a keymap.
        keymaps = context.window_manager.keyconfigs.user.keymaps
        for name, operator in dict.fromkeys((each.keymap, each.operator) for each in SHORTCUTS):
            shortcuts = [each for each in SHORTCUTS if (each.keymap, each.operator) == (name, operator)]
            items = [item for item in keymaps[name].keymap_items if item.idname == operator]
            for item in sorted(items, key=lambda item: (item.type, item.shift)):
                label = next((each.label for each in shortcuts if _is_item_of(item, each)), item.name)
                row = column.split(factor=0.65)
                row.prop(item, "active", text=f"{label} ({name})", icon="NONE", toggle=False)
                row.prop(item, "type", text="", full_event=True)


def _is_item_of(item: Any, shortcut: Shortcut) -> bool:
    return all(getattr(item.properties, name) == value for name, value in shortcut.properties)
