"""The viewer: what a seat sees, and content that looks right from it."""

from importlib import import_module
from typing import Any

import bpy

from ...nodes import upgrade
from ...nodes.portal import PORTAL, SHEET
from . import properties
from .scratch import remove_scratch


def _classes() -> list[Any]:
    """Imported late: the operators use `Screen`, which is built from this package's `view`."""
    return [cls for name in (".operators", ".panels") for cls in import_module(name, __package__).CLASSES]


def register() -> None:
    upgrade.track(SHEET, PORTAL)
    properties.register()
    for cls in _classes():
        bpy.utils.register_class(cls)
    bpy.app.handlers.load_post.append(remove_scratch)


def unregister() -> None:
    bpy.app.handlers.load_post.remove(remove_scratch)
    for cls in reversed(_classes()):
        bpy.utils.unregister_class(cls)
    properties.unregister()
