"""Bend Object, and the registration of attachments."""

import bpy

from ...nodes import upgrade
from ...nodes.bend import BEND
from ...nodes.bend_geometry import DEFORM_GROUPS
from ...nodes.bend_parts import PARTS
from .. import attachment
from . import operators, panels

_CLASSES = (*operators.CLASSES, *panels.CLASSES)


def register() -> None:
    upgrade.track(*DEFORM_GROUPS, *PARTS, BEND)
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    attachment.register()


def unregister() -> None:
    attachment.unregister()
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
