"""Objects that follow a screen's curve."""

import bpy

from ...nodes import upgrade
from ...nodes.attach import ANCHOR, BENT, PLACE
from . import operators, panels

_CLASSES = (*operators.CLASSES, *panels.CLASSES)


def register() -> None:
    upgrade.track(PLACE, BENT, ANCHOR)
    for cls in _CLASSES:
        bpy.utils.register_class(cls)


def unregister() -> None:
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
