"""The settings of a scene that decide whether a picture looks and plays as its file does."""

from bpy.types import Scene

from ..blender.context import sure
from ..core.errors import CurvedScreenError
from .display import Display
from .files import frame_rate

_NEUTRAL = {
    "view_transform": "Standard",
    "look": "None",
    "exposure": 0.0,
    "gamma": 1.0,
    "use_curve_mapping": False,
    "use_white_balance": False,
}
_LABELS = {"use_curve_mapping": "Curves", "use_white_balance": "White balance"}


def color_changer(scene: Scene) -> str | None:
    """Names what in the scene's colour management changes an Unlit picture's values."""
    view = sure(scene.view_settings)
    for name, neutral in _NEUTRAL.items():
        if getattr(view, name) != neutral:
            return str(view.view_transform if name == "view_transform" else _LABELS.get(name, name.title()))
    return None


def use_true_colors(scene: Scene) -> None:
    try:
        for name, neutral in _NEUTRAL.items():
            setattr(scene.view_settings, name, neutral)
    except TypeError as error:
        raise CurvedScreenError("This color configuration has no Standard view transform") from error


def last_frame(display: Display) -> int:
    user = display.playback
    return int(user.frame_start + user.frame_duration - 1)


def match_scene(scene: Scene, display: Display) -> None:
    """Gives the scene the video's rate and end. Blender shows one picture a frame, whatever that rate."""
    if not display.image or not display.is_moving:
        raise CurvedScreenError("The picture is not a video or an image sequence")
    if last_frame(display) < 0:
        raise CurvedScreenError("The video ends before frame 0: give it a later start")
    if rate := frame_rate(display.image):
        render = sure(scene.render)
        render.fps = max(round(rate), 1)
        render.fps_base = render.fps / rate
    scene.frame_end = last_frame(display)
