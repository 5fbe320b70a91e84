"""What every feature needs to know of Blender's scene."""

from bpy.types import Object, Scene

from .context import current

# The ID property on the scaffolding of every feature, which is never bent, mirrored or baked.
HELPER = "curved_screen_helper"

# On a screen that is a window while one looks through its viewer: how it was displayed before.
WINDOW = "curved_screen_window"

# How an object takes part in a render. A baked object gets these from its source.
RENDER_SETTINGS = (
    "pass_index", "is_holdout", "is_shadow_catcher", "visible_camera", "visible_diffuse",
    "visible_glossy", "visible_transmission", "visible_volume_scatter", "visible_shadow",
)  # fmt: skip


def ancestors(obj: Object) -> list[Object]:
    """The nearest first."""
    found, parent = [], obj.parent
    while parent:
        found.append(parent)
        parent = parent.parent
    return found


def refresh_view_layers(scene: Scene) -> None:
    """Blender crashes rendering a view layer that is out of date, as any is after a data-block has been removed."""
    for layer in scene.view_layers:
        # Reading it brings the layer up to date.
        _ = layer.active_layer_collection


def metres_per_unit() -> float:
    units = current().scene.unit_settings
    return units.scale_length if units.system != "NONE" else 1.0
