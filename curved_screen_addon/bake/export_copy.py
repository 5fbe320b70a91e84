"""Bakes for an exporter: the sources stay as they are, and the caller removes what is made."""

from bpy.types import Object
from mathutils import Matrix

from ..blender.baked import is_baked_away
from ..blender.evaluation import set_switch
from ..blender.hierarchy import ancestors
from ..blender.pointers import pointers, repoint
from .animation import drop_curves
from .copies import add_copies
from .materials import dress_displays, dress_strokes
from .motion import holder_of, is_surface_bound, read_motion
from .origins import tidy
from .repeats import find_repeats
from .results import Results
from .sampling import sample
from .sources import Family, family_of
from .timeline import frames_of, in_sight, play

_SWITCHES = ("hide_viewport", "hide_render")


def draft(root: Object, place: Matrix, in_world: bool) -> list[Object]:
    """The root, without a parent, and what renders of its family. In no collection.

    It stands at `place` or, `in_world`, moves as it does under that.
    """
    family = family_of(root, is_draft=True)
    frames = frames_of(family.sources)
    with in_sight(family.sources) as depsgraph:
        reading = sample(family, frames, False, depsgraph)
        motion = read_motion(family, reading.shapes, (), frames, True, depsgraph)
        repeats = find_repeats(family, reading.shapes, frames, depsgraph)
        steps = play(frames, [root]) if in_world else ()
        path = [place @ root.evaluated_get(depsgraph).matrix_world for _ in steps] or [place]
    dress_displays(reading.shapes, False)
    results = Results(family.sources, set(), frames)
    results.fill(reading)
    for source, seat in motion.seats.items():
        holder = holder_of(source)
        results.seat(source, holder and results.of.get(holder), seat)
    for obj in results.of.values():
        repoint((each for each in pointers(obj) if not each.reads_a_modifier), results.of)
    top = results.of[root]
    top.parent = None
    results.follow(top, path if any(pose != path[0] for pose in path) else path[:1])
    results.write_keys(root.name)
    copies = add_copies(family, results, motion, repeats)
    objects = list(results.source_of)
    dress_strokes(objects)
    tidy(objects, copies, results.by_result(reading.pivots), set())
    unseen = {
        obj for obj, source in results.source_of.items() if source.hide_render and not is_baked_away(source)
    } - {top}
    objects = [
        obj
        for obj in objects
        if obj not in unseen or any(obj in ancestors(each) for each in set(objects) - unseen)
    ]
    _show(objects)
    return objects


def stand_ins(sources: list[Object]) -> dict[Object, Object]:
    """For each, a plain object that moves as it does. In no collection."""
    frames = frames_of(sources)
    with in_sight(sources) as depsgraph:
        reading = sample(Family(sources[0], sources, {}, []), frames, False, depsgraph, with_pivots=False)
        # An exporter doesn't see that our scaffolding moves these.
        paths = {obj: list[Matrix]() for obj in sources if is_surface_bound(obj)}
        for _ in play(frames, paths):
            for obj, path in paths.items():
                path.append(obj.evaluated_get(depsgraph).matrix_world.copy())
    dress_displays(reading.shapes, False)
    results = Results(sources, set(), frames)
    results.fill(reading)
    for source, path in paths.items():
        obj = results.of[source]
        obj.parent, obj.parent_type = None, "OBJECT"
        results.follow(obj, path if any(pose != path[0] for pose in path) else path[:1])
    results.write_keys(sources[0].name)
    dress_strokes(results.of.values())
    _show(list(results.of.values()))
    return results.of


def _show(objects: list[Object]) -> None:
    for obj in objects:
        drop_curves(obj, lambda path: path in _SWITCHES)
    for name in _SWITCHES:
        set_switch(name, dict.fromkeys(objects, False))
