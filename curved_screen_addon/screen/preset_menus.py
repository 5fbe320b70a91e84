"""Blender's preset menus, for monitors and for cabinets."""

from collections.abc import Iterator
from pathlib import Path

import bpy
from bl_operators.presets import AddPresetBase
from bl_ui.utils import PresetPanel
from bpy.props import BoolProperty, StringProperty

from ..blender.context import Context
from ..blender.registry import while_enabled
from .model import ScreenModel, is_wall
from .presets import CABINETS, FIGURES, MONITORS, ROOT, apply_file
from .ui import ScreenOperator


def _paths(subdir: str) -> list[str]:
    """Spells out each figure's path. On Python 3.13, Blender 4.3 forgets what `preset_defines` defines."""
    return [f"bpy.context.scene.curved_screen.{figure}" for figure in FIGURES[subdir]]


class CURVED_SCREEN_OT_apply_preset(ScreenOperator):
    """Use this preset. Ours are the makers' figures at second hand: check them against your own data sheet"""

    # Blender's own operator for presets is no undo step.
    bl_idname = "curved_screen.apply_preset"
    bl_label = "Apply Preset"
    bl_options = {"UNDO", "INTERNAL"}

    filepath: StringProperty(subtype="FILE_PATH", options={"HIDDEN", "SKIP_SAVE"})  # type: ignore[valid-type]
    keep_size: BoolProperty(  # type: ignore[valid-type]
        name="Keep Size", description="Walls keep their size and openings, not their count", default=True
    )

    def work(self, context: Context, screen: ScreenModel) -> None:
        walls = filter(is_wall, context.selected_objects) if screen.is_wall else ()
        self.run_on_each(
            dict.fromkeys((screen.object, *walls)),
            lambda obj: apply_file(ScreenModel(obj), Path(self.filepath), keep_size=self.keep_size),
        )


class _AddPreset(AddPresetBase):
    @staticmethod
    def as_filename(name: str) -> str:  # type: ignore[override]
        """Keeps the dot of a pitch such as "PL3.9", which Blender would turn into a space."""
        dotted = ".".join(map(AddPresetBase.as_filename, name.split("."))).strip(".")  # type: ignore[arg-type]
        # Blender refuses a file name that one of our presets has, so there its own spelling stays.
        is_taken = dotted in {path.stem for path in ROOT.glob("presets/*/*/*.py")}
        return str(AddPresetBase.as_filename(name)) if is_taken else dotted


class CURVED_SCREEN_OT_monitor_preset_add(_AddPreset, bpy.types.Operator):  # type: ignore[misc]
    """Save this screen's size, radius and resolution as a preset, or remove one"""

    bl_idname = "curved_screen.monitor_preset_add"
    bl_label = "Add Monitor Preset"
    preset_menu = "CURVED_SCREEN_PT_monitor_presets"
    preset_subdir = MONITORS
    preset_values = _paths(MONITORS)


class CURVED_SCREEN_OT_cabinet_preset_add(_AddPreset, bpy.types.Operator):  # type: ignore[misc]
    """Save this wall's cabinet as a preset, or remove one"""

    bl_idname = "curved_screen.cabinet_preset_add"
    bl_label = "Add Cabinet Preset"
    preset_menu = "CURVED_SCREEN_PT_cabinet_presets"
    preset_subdir = CABINETS
    preset_values = _paths(CABINETS)


class CURVED_SCREEN_PT_monitor_presets(PresetPanel, bpy.types.Panel):
    bl_label = "Monitor Presets"
    bl_ui_units_x = 13
    preset_subdir = MONITORS
    preset_operator = CURVED_SCREEN_OT_apply_preset.bl_idname
    preset_add_operator = CURVED_SCREEN_OT_monitor_preset_add.bl_idname


class CURVED_SCREEN_PT_cabinet_presets(PresetPanel, bpy.types.Panel):
    bl_label = "Cabinet Presets"
    bl_ui_units_x = 13
    preset_subdir = CABINETS
    preset_operator = CURVED_SCREEN_OT_apply_preset.bl_idname
    preset_add_operator = CURVED_SCREEN_OT_cabinet_preset_add.bl_idname


@while_enabled
def _() -> Iterator[None]:
    bpy.utils.register_preset_path(str(ROOT))
    yield
    bpy.utils.unregister_preset_path(str(ROOT))
