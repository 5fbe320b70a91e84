"""The rows of a symmetry, which the panel and Adjust Last Operation share."""

from itertools import compress

from bpy.props import BoolVectorProperty
from bpy.types import UILayout

from ..core import wallpaper
from ..core.symmetry import AXES, AXIAL_GROUPS, HELIX, WALLPAPER_GROUPS
from ..nodes.fields import field
from ..nodes.setting import Setting
from ..nodes.socket_spec import Stored
from .settings import MirrorSettings


def planes_field() -> Stored:
    """Defines three switches that read and set their owner's `axes`. The last one stays on."""
    return BoolVectorProperty(
        name="Axes",
        description="Reflect along this axis of the parent",
        options={"SKIP_SAVE"},
        get=lambda owner: [axis in owner.axes for axis in "XYZ"],  # type: ignore[attr-defined]
        set=lambda owner, flags: setattr(owner, "axes", "".join(compress("XYZ", flags)) or owner.axes),  # type: ignore[attr-defined]
    )


def cell_size_field() -> Stored:
    """Defines one length that reads and sets both sides of its owner's `cell`."""
    return field(
        Setting[float](MirrorSettings.cell.socket_specs[0], label="Cell"),
        options={"SKIP_SAVE"},
        get=lambda owner: owner.cell[0],
        set=lambda owner, size: setattr(owner, "cell", (size, size)),
    )


def draw_symmetry(layout: UILayout, owner: object, group: str) -> None:
    """Draws the settings that count for this group."""
    if group == AXES:
        row = layout.row(heading="Axes", align=True)
        for index, axis in enumerate("XYZ"):
            row.prop(owner, "planes", index=index, text=axis, toggle=True)
    elif group in AXIAL_GROUPS:
        layout.prop(owner, "order")
    elif group == HELIX:
        for name in ("order", "turn", "rise", "growth"):
            layout.prop(owner, name)
    elif group in WALLPAPER_GROUPS:
        layout.prop(owner, "cell" if wallpaper.GROUPS[group][0] == wallpaper.RECTANGLE else "cell_size")
        layout.prop(owner, "repeat")
