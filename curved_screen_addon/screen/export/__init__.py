"""Hands a screen to other tools: as a mesh, a pixel map, a list of cabinets or an OpenXR layer."""

from . import operators, panels


def register() -> None:
    operators.register()
    panels.register()


def unregister() -> None:
    panels.unregister()
    operators.unregister()
