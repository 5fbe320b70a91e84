"""Screens, LED walls and the bend."""

from ..nodes import upgrade
from ..nodes.screen_frame import CAGE
from ..nodes.screen_mesh import MITRE
from ..nodes.screen_sections import LAYOUT, PIECE
from ..nodes.screen_tree import SCREEN, SECTIONS
from ..nodes.wall_tree import WALL
from . import panels


def register() -> None:
    upgrade.track(CAGE, LAYOUT, PIECE, MITRE, SECTIONS, SCREEN, WALL)
    panels.register()


def unregister() -> None:
    panels.unregister()
