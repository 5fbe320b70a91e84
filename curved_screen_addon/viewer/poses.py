"""Where the screen and the eye are in each frame, found without moving the user's scene from its frame."""

import copy
from collections.abc import Iterable
from typing import NamedTuple

import bpy
from bpy.types import Object, Scene

from ..blender.context import sure
from ..blender.scratch import claim, temporary
from ..core.arrays import Array
from ..core.errors import CurvedScreenError
from ..core.surface import Surface
from ..core.view_metrics import require_in_front
from ..screen.model import ScreenModel, shown_surface
from .viewer_refs import eye_of, require_viewer

LEAST_SIDE, MOST_SIDE, MOST_PIXELS = 4, 32_768, 16_384**2


class Pose(NamedTuple):
    surface: Surface
    eye: Array

    @property
    def key(self) -> object:
        """A value that is equal for equal poses."""
        return self.surface.key, self.eye.tobytes()

    def with_resolution(self, resolution: tuple[int, int]) -> "Pose":
        surface = copy.copy(self.surface)
        surface.resolution = resolution
        return Pose(surface, self.eye)


def require_resolution(name: str, resolution: tuple[int, int]) -> None:
    width, height = resolution
    if not LEAST_SIDE <= min(resolution) <= max(resolution) <= MOST_SIDE or width * height > MOST_PIXELS:
        raise CurvedScreenError(
            f"Content has {LEAST_SIDE} to {MOST_SIDE:,} pixels a side and at most {MOST_PIXELS:,} in all, "
            f'but "{name}" has {width:,} × {height:,}'
        )


def checked_poses(screen: ScreenModel, source: Scene, frames: Iterable[int]) -> dict[int, Pose]:
    """Returns the pose in each frame, and refuses what can't be rendered."""
    obj, viewer, modifier = screen.object, require_viewer(screen.object), screen.inputs.modifier
    require_resolution(obj.name, screen.resolution)
    if obj not in source.objects.values():
        raise CurvedScreenError(f'"{obj.name}" is not in the scene "{source.name}": switch to its own scene')
    if not (modifier.show_viewport and modifier.show_render):
        raise CurvedScreenError(
            f'Turn the modifier "{modifier.name}" of "{obj.name}" on, for viewport and render'
        )
    poses: dict[int, Pose] = {}
    with temporary():
        probe = _probe(source, obj, viewer)
        for frame in frames:
            probe.frame_set(frame)
            depsgraph = sure(probe.view_layers[0].depsgraph)
            pose = Pose(shown_surface(obj.evaluated_get(depsgraph)), eye_of(viewer.evaluated_get(depsgraph)))
            previous = next(reversed(poses.values()), None)
            if not previous or previous.key != pose.key:
                require_in_front(
                    *pose, obj.name, "" if frame == source.frame_current else f" on frame {frame}"
                )
            poses[frame] = pose
    return poses


def _probe(source: Scene, screen: Object, viewer: Object) -> Scene:
    """Makes a scene of one object that depends on both, so that Blender evaluates them even when they are hidden."""
    probe = claim(bpy.data.scenes.new("Probe"))
    for name in ("fps", "fps_base", "frame_map_old", "frame_map_new"):
        setattr(probe.render, name, getattr(source.render, name))
    empty = claim(bpy.data.objects.new("Probe", None))
    empty.constraints.new("SHRINKWRAP").target = screen  # type: ignore[attr-defined]
    empty.constraints.new("COPY_LOCATION").target = viewer  # type: ignore[attr-defined]
    sure(probe.collection).objects.link(empty)
    return probe
