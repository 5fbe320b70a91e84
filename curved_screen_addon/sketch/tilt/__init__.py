"""Tilt Brush and Open Brush sketches in the scene."""

from typing import Any

import bpy

from ...nodes import upgrade
from ...nodes.strokes import REPLAY, STROKES
from . import operators, panels

_IMPORT_MENU: Any = bpy.types.TOPBAR_MT_file_import
_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    (
        operators.CURVED_SCREEN_OT_import_tilt,
        operators.CURVED_SCREEN_OT_edit_strokes,
        operators.CURVED_SCREEN_FH_tilt,
        panels.CURVED_SCREEN_PT_sketch,
    )
)


def register() -> None:
    upgrade.track(STROKES, REPLAY)
    _register_classes()
    _IMPORT_MENU.append(operators.import_menu)


def unregister() -> None:
    _IMPORT_MENU.remove(operators.import_menu)
    _unregister_classes()
