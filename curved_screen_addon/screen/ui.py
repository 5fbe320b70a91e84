"""Bases for the operators and sub-panels that work on the active screen."""

from typing import Any

from ..host import ui
from .model import is_screen


class ScreenOperator(ui.Operator):
    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        if not is_screen(context.object):
            return "Select a curved screen or an LED wall"
        return None


class ScreenPanel(ui.Panel):
    bl_parent_id = "CURVED_SCREEN_PT_screen"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return is_screen(context.object)
