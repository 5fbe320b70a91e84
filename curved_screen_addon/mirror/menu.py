"""The symmetries as the menu shows them: by plain names, the common ones first and the rest under More."""

from collections.abc import Iterable
from typing import Any

from bpy.types import Menu, UILayout

from ..blender.context import sure
from ..core.symmetry import GROUPS
from ..nodes.socket_spec import Choice

COLUMNS = {
    "Common": (
        Choice("AXES", "Mirror", "Reflect in any mix of the parent's X, Y and Z"),
        Choice("Cn", "Radial", "Cn: turn about Z"),
        Choice("Cnv", "Kaleidoscope", "Cnv: turn about Z, with a mirror between the turns"),
        Choice("HELIX", "Helix", "Each copy a step further round Z, along it and larger"),
        Choice("p1", "Grid", "p1: repeat along X and Y"),
        Choice("p4m", "Square Tiles", "p4m: a four-fold kaleidoscope in each square"),
        Choice("p6m", "Honeycomb", "p6m: a six-fold kaleidoscope in each hexagon"),
    ),
    "Round an Axis": (
        Choice("Cnh", "Radial Over Water", "Cnh: turn about Z, and reflect top to bottom"),
        Choice("Sn", "Alternating", "Sn: turn about Z, with every other copy reflected top to bottom"),
        Choice("Dn", "Propeller", "Dn: turn about Z, and turn upside down"),
        Choice("Dnh", "Prism", "Dnh: a kaleidoscope, reflected top to bottom"),
        Choice("Dnd", "Antiprism", "Dnd: a kaleidoscope, reflected top to bottom and turned half a step"),
    ),
    "Round a Point": (
        Choice("Td", "Tetrahedral", "Td: the 24 turns and reflections of a tetrahedron"),
        Choice("Oh", "Octahedral", "Oh: the 48 turns and reflections of a cube or octahedron"),
        Choice("Ih", "Icosahedral", "Ih: the 120 turns and reflections of an icosahedron"),
        Choice("T", "Tetrahedral Swirl", "T: the 12 turns of a tetrahedron"),
        Choice("O", "Octahedral Swirl", "O: the 24 turns of a cube or octahedron"),
        Choice("I", "Icosahedral Swirl", "I: the 60 turns of an icosahedron"),
        Choice("Th", "Pyritohedral", "Th: the turns of a tetrahedron with mirrors in X, Y and Z, 24 in all"),
    ),
    "Wallpaper, Mirrored": (
        Choice("pm", "Mirrored Stripes", "pm: parallel mirrors"),
        Choice("cm", "Fish Scales", "cm: parallel mirrors, with every other row shifted"),
        Choice("pmm", "Mirrored Boxes", "pmm: mirrors along X and Y"),
        Choice("cmm", "Bricks", "cmm: mirrors along X and Y, with every other row shifted"),
        Choice("pmg", "Zigzag", "pmg: parallel mirrors, with half turns between them"),
        Choice("p4g", "Basket Weave", "p4g: quarter turns, with mirrors between them"),
        Choice("p3m1", "Mirrored Triangles", "p3m1: a three-fold kaleidoscope in each triangle"),
        Choice("p31m", "Tripods", "p31m: mirrored triangles, with a third of a turn inside each"),
    ),
    "Wallpaper, Turned": (
        Choice("p2", "Half Turns", "p2: each cell also upside down"),
        Choice("pg", "Footprints", "pg: reflected, and moved on by half a cell"),
        Choice("pgg", "Herringbone", "pgg: footprints along X and Y, with half turns"),
        Choice("p3", "Triangle Swirl", "p3: thirds of a turn, in a hexagonal grid"),
        Choice("p4", "Pinwheels", "p4: quarter turns, in a square grid"),
        Choice("p6", "Hexagon Swirl", "p6: sixths of a turn, in a hexagonal grid"),
    ),
}
CHOICES = tuple(
    each._replace(number=GROUPS.index(each.name)) for column in COLUMNS.values() for each in column
)


def _draw_choices(layout: UILayout, context: Any, choices: Iterable[Choice]) -> None:
    for choice in choices:
        layout.prop_enum(context.scene.curved_screen_mirror, "group", choice.name)


class CURVED_SCREEN_MT_symmetry(Menu):
    """How the children repeat"""

    bl_label = "Symmetry"

    def draw(self, context: object) -> None:
        layout = sure(self.layout)
        _draw_choices(layout, context, COLUMNS["Common"])
        layout.separator()
        layout.menu("CURVED_SCREEN_MT_more_symmetries")


class CURVED_SCREEN_MT_more_symmetries(Menu):
    """The other symmetries round an axis or a point, and the other wallpapers"""

    bl_label = "More"

    def draw(self, context: object) -> None:
        row = sure(self.layout).row()
        for heading, choices in list(COLUMNS.items())[1:]:
            column = row.column()
            column.label(text=heading)
            _draw_choices(column, context, choices)
