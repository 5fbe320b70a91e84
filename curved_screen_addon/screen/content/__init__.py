"""What a screen shows: its material, and the picture or video in it."""

from ...nodes import upgrade
from ...nodes.display import FIT, SHADING
from . import operators, panels, properties, watch

_MODULES = (properties, operators, panels, watch)


def register() -> None:
    upgrade.track(FIT, SHADING)
    for module in _MODULES:
        module.register()


def unregister() -> None:
    for module in reversed(_MODULES):
        module.unregister()
