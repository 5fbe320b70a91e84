"""Makes plain objects for an exporter, in no collection. The sources stay as they are."""

from bpy.types import Object
from mathutils import Matrix

from ..blender.baked import SWITCHES
from ..blender.evaluation import set_switch
from ..blender.hierarchy import ancestors
from ..blender.pointers import pointers, repoint
from .animation import drop_curves
from .copies import finish_results
from .materials import assign_stroke_materials
from .motion import is_on_helper
from .results import Results
from .snapshot import snapshot
from .sources import Hierarchy, hierarchy_of
from .timeline import frames_of


def export_copy(root: Object, matrix: Matrix, *, in_world: bool) -> list[Object]:
    """Copies the root, without its parent, and what renders of its hierarchy.

    The copy stands at `matrix` or, `in_world`, moves under that as the root does in the world.
    """
    hierarchy = hierarchy_of(root, for_export=True)
    read = snapshot(hierarchy, frames_of([root, *hierarchy.sources]), in_world=[root] if in_world else [])
    results = Results(read)
    for obj in results.of.values():
        repoint((each for each in pointers(obj) if not each.reads_a_modifier), results.of)
    poses = read.motion.worlds[root].poses if in_world else [Matrix()]
    results.of[root].parent = None
    results.follow(results.of[root], [matrix @ pose for pose in poses])
    finish_results(results)
    shown = {obj for obj, source in results.source_of.items() if source in hierarchy.shown}
    needed = shown.union(*map(ancestors, shown))
    return _shown([obj for obj in results.source_of if obj in needed])


def stand_ins(sources: list[Object]) -> dict[Object, Object]:
    """Makes for each source one plain object that moves as it does."""
    # An exporter doesn't see that our helpers move these.
    carried = list(filter(is_on_helper, sources))
    hierarchy = Hierarchy(sources[0], sources, {}, [], set(sources))
    read = snapshot(hierarchy, frames_of(sources), with_pivots=False, in_world=carried)
    results = Results(read)
    for source, track in read.motion.worlds.items():
        obj = results.of[source]
        obj.parent, obj.parent_type = None, "OBJECT"
        results.follow(obj, track.poses)
    results.write_keys(sources[0].name)
    assign_stroke_materials(_shown(list(results.of.values())))
    return results.of


def _shown(objects: list[Object]) -> list[Object]:
    for obj in objects:
        drop_curves(obj, lambda path: path in SWITCHES)
    for name in SWITCHES:
        set_switch(name, dict.fromkeys(objects, False))
    return objects
