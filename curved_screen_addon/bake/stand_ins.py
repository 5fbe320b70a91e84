"""Makes the plain objects that Blender's own glTF exporter gets in place of what is live."""

from contextlib import ExitStack
from typing import NamedTuple, cast

from bpy.types import ArmatureModifier, Object

from ..blender.checks import has
from ..blender.context import current
from ..blender.hierarchy import HELPER, Survey, ancestors
from ..blender.pointers import reparent
from ..blender.scratch import change
from ..blender.versions import fcurves
from ..deform.attachment.rigid import is_pinned
from ..mirror.settings import WELD, mirror_parent_of
from .animation import name_active_clip
from .clips import Frames, reel_of
from .copies import finish_results
from .export_copy import always_shown
from .materials import is_converted_screen, is_turning
from .motion import is_on_helper, own_parent
from .results import Results
from .snapshot import snapshot
from .sources import hierarchy_among, is_shaped, nearest_root
from .timeline import frames_of


class StandIns(NamedTuple):
    # Each object that was made, with its source.
    source_of: dict[Object, Object]
    # The object that stands where its source does. The others are copies, instances, and empties that carry it.
    twins: dict[Object, Object]
    # The sources that the exporter would get wrong. The twins of the others only lead to copies.
    replaced: set[Object]


def is_live(obj: Object) -> bool:
    return _needs_stand_in(obj) or bool(mirror_parent_of(obj.parent))


def _needs_stand_in(obj: Object) -> bool:
    return obj.type != "GREASEPENCIL" and (_has_our_shape(obj) or _is_carried(obj) or is_turning(obj))


def _has_our_shape(obj: Object) -> bool:
    return obj.type != "GREASEPENCIL" and (is_shaped(obj) or has(obj, WELD) or is_converted_screen(obj))


def _is_carried(obj: Object) -> bool:
    """Whether our helpers move it, which an exporter doesn't see."""
    return is_pinned(obj) or (obj.parent_type == "VERTEX_3" and is_on_helper(obj))


def _rigs(obj: Object) -> list[ArmatureModifier]:
    return [each for each in obj.modifiers if isinstance(each, ArmatureModifier) and each.object]


def stand_ins(exported: list[Object], mode: str | None) -> StandIns:
    """`mode` is the exporter's Animation Mode, or None if it writes no animation."""
    everyone = {each for obj in exported for each in (obj, *ancestors(obj)) if not has(each, HELPER)}
    hierarchy = hierarchy_among(
        Survey(), sorted(everyone, key=lambda obj: (len(ancestors(obj)), obj.name_full)), set(exported)
    )
    members = {obj for mirror in hierarchy.mirrors.values() for obj in mirror.members}
    replaced = set(filter(_needs_stand_in, exported))
    if not (sources := [obj for obj in hierarchy.sources if obj in members or obj in replaced]):
        return StandIns({}, {}, set())
    # A skin has no mirror image, and glTF can't bend after it. There the rig's motion becomes shape keys.
    shaped = {obj for obj in sources if _has_our_shape(obj) or (obj in members and _rigs(obj))}
    skins = {obj: rig for obj in shaped - members for rig in _rigs(obj) if rig == obj.modifiers[-1]}
    followed = {
        obj: own_parent(obj)
        for obj in sources
        if _is_carried(obj) or (obj in members and obj.parent_type != "OBJECT" and obj not in replaced)
    }
    with ExitStack() as undo:
        for rig in skins.values():
            change(undo, rig, show_render=False)
        taken = snapshot(
            hierarchy._replace(root=sources[0], sources=sources),
            _frames(sources, [*shaped, *followed], mode),
            shaped=shaped,
            with_pivots=False,
            followed=followed,
        )
    results = Results(taken, for_export=True)
    for obj in results.of.values():
        if obj.parent in results.of:
            reparent(obj, results.of[obj.parent])
    results.follow_all(followed)
    for source, rig in skins.items():
        cast(ArmatureModifier, results.of[source].modifiers.new(rig.name, "ARMATURE")).object = rig.object
    finish_results(
        results, fixed=set(results.of.values()) - {results.of[obj] for obj in shaped | set(followed)}
    )
    leads = {source: _lead(source) for source in sources}
    for obj, source in results.source_of.items():
        name_active_clip(obj, leads[source], f"{nearest_root(source).name} Curve")
    always_shown(list(results.source_of))
    return StandIns(results.source_of, results.of, replaced)


def _frames(sources: list[Object], sampled: list[Object], mode: str | None) -> Frames:
    if not mode:
        return range(current().scene.frame_current, current().scene.frame_current + 1)
    owners = list(dict.fromkeys(each for obj in sampled for each in (obj, *_movers(obj))))
    frames = frames_of([*sources, *owners])
    return (
        frames
        if mode in ("SCENE", "ACTIVE_ACTIONS")
        else reel_of(owners, frames, by_track=mode == "NLA_TRACKS")
    )


def _movers(obj: Object) -> list[Object]:
    """Lists the other objects whose keyframes may change its shape, or its place in its parent."""
    return [nearest_root(obj), *ancestors(obj), *(cast(Object, rig.object) for rig in _rigs(obj))]


def _lead(source: Object) -> str | None:
    """Names the action that curves the source or poses it. Its own motion is part of that clip."""
    for obj in _movers(source):
        paths = (curve.data_path for curve in fcurves(obj))
        if any(path.startswith(("modifiers[", "pose.")) for path in paths):
            return str(obj.animation_data.action.name)  # type: ignore[union-attr]
    return None
