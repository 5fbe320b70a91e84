"""Screens, LED walls and the bend."""

from ..nodes import upgrade
from ..nodes.screen_frame import CAGE
from ..nodes.screen_mesh import MITRE
from ..nodes.screen_sections import LAYOUT, PIECE
from ..nodes.screen_tree import BUILT, SCREEN, SECTIONS
from ..nodes.wall_tree import WALL
from . import operators, panels, properties
from .data_sheets import operators as preset_operators

_MODULES = (properties, operators, preset_operators, panels)


def register() -> None:
    upgrade.track(CAGE, LAYOUT, PIECE, MITRE, SECTIONS, BUILT, SCREEN, WALL)
    for module in _MODULES:
        module.register()


def unregister() -> None:
    for module in reversed(_MODULES):
        module.unregister()
