"""Arrows on the active screen."""

from ...host.context import Context
from ...host.handles import Arrows, Handle
from ..measures import Measures
from ..model import is_screen
from .handles import handles


class CURVED_SCREEN_GGT_screen(Arrows):
    bl_label = "Curved Screen"
    operator = "curved_screen.drag"
    styles = {"WIDTH": ("BOX", "x"), "HEIGHT": ("BOX", "z"), "ARC_ANGLE": ("NORMAL", "y")}

    @classmethod
    def applies(cls, context: Context) -> bool:
        is_wanted = context.scene.curved_screen.show_gizmos  # type: ignore[attr-defined]
        return bool(is_wanted and is_screen(context.object) and Measures(context.object).has_flat_state)

    def handles(self, context: Context) -> dict[str, Handle]:
        return {name.upper(): handle for name, handle in handles(Measures(context.object, True)).items()}
