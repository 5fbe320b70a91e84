"""Which objects a bake or an export takes, which of them render, and which mirrors it makes real."""

from itertools import takewhile
from typing import NamedTuple

from bpy.types import Object
from mathutils import Matrix

from ..blender.baked import BAKED, BAKED_AWAY, is_baked_away, results_of
from ..blender.checks import has, require_editable, require_local
from ..blender.context import current
from ..blender.hierarchy import ATTACHMENT, HELPER, MESH_LIKE, Survey, ancestors, topmost
from ..core.errors import CurvedScreenError
from ..deform.bending.bend_group import bent_with, leader_of, root_of
from ..deform.deformable import is_deformed
from ..mirror.desired_state import desired_state, hues, is_mirrorable, mirrored_descendants
from ..mirror.look import rendered_collections
from ..mirror.mirror import Mirror
from ..mirror.settings import is_mirrored
from ..nodes.modifier import find_modifier
from ..screen.model import is_screen
from ..tilt import settings as imported
from ..tilt.groups import REPLAY, STROKES

MAX_OBJECTS = 100_000
# These have a surface once they are made into tubes.
LINES = ("GREASEPENCIL", "CURVES")


class MirrorLayout(NamedTuple):
    """What one mirror copies, and how. `members` are the `mirrored` objects and their parents below the mirror's."""

    operations: list[Matrix]
    hues: list[float]
    mirrored: set[Object]
    members: set[Object]


class Hierarchy(NamedTuple):
    root: Object
    # Parents come first.
    sources: list[Object]
    # By parent. Inner ones come first.
    mirrors: dict[Object, MirrorLayout]
    # The descendants that stay as they are, and our helpers.
    others: list[Object]
    # Those of the sources and the others that a render shows.
    shown: set[Object]

    def with_left_out(self, parents: set[Object]) -> "Hierarchy":
        """Returns the hierarchy with more sources: what renders below these parents, and isn't mirrored."""
        more = [
            obj
            for obj in self.others
            if obj in self.shown
            and not parents.isdisjoint(above := ancestors(obj))
            and not any(has(each, HELPER) or has(each, BAKED) for each in (obj, *above))
        ]
        return self._replace(sources=[*self.sources, *more])


def is_shaped(obj: Object) -> bool:
    """Whether a modifier of ours makes what it shows."""
    return is_screen(obj) or is_deformed(obj) or any(find_modifier(obj, each) for each in (STROKES, REPLAY))


def nearest_root(obj: Object) -> Object:
    """Returns the nearest screen, bend, mirror or sketch that the object is or belongs to, or else the object."""
    for candidate in (obj, *ancestors(obj)):
        if is_screen(candidate):
            return candidate
        if sketch := imported.root_of(candidate):
            return sketch
        if is_mirrored(candidate):
            return candidate
        if leader := leader_of(candidate):
            return root_of(leader)
    return obj


def is_exportable(root: Object) -> bool:
    """Whether it is a screen, a bend, a mirror or a sketch, or has a shape of its own, as what was baked has."""
    is_ours = is_shaped(root) or is_mirrored(root) or leader_of(root) or imported.root_of(root)
    return bool(is_ours or has_surface(root)) and not has(root, HELPER)


def has_surface(obj: Object) -> bool:
    """Whether it can be read as meshes."""
    return obj.type in MESH_LIKE or obj.type in LINES or obj.is_instancer


def shown_hierarchy(root: Object) -> Hierarchy:
    """Lists all that renders of the root and below it, ours or not, with the parents that lead to it."""
    survey = Survey()
    live = [obj for obj in _members(survey, root) if not has(obj, HELPER)]
    if results_of(root):
        # A source that is asked for by name stands in for its bake.
        made = {obj for source in live for obj in results_of(source)}
        shown = {root, *_rendered(root, live, set(live))} - made
    else:
        shown = {obj for obj in _rendered(root, live, set(live) - {root}) if not obj.hide_render} | {root}
    wanted = {obj for obj in shown if has_surface(obj) or obj.type in ("LIGHT", "EMPTY") or obj == root}
    needed = wanted.union(*map(ancestors, wanted))
    return hierarchy_among(survey, [obj for obj in live if obj in needed], shown)


def hierarchy_among(survey: Survey, sources: list[Object], shown: set[Object]) -> Hierarchy:
    """Makes a hierarchy of just these objects, for an export. Parents come first."""
    _require_object_mode(sources)
    return Hierarchy(sources[0], sources, _mirrors(survey, sources), [], shown)


def hierarchy_of(root: Object, *, for_export: bool = False, may_be_empty: bool = False) -> Hierarchy:
    """Lists what belongs to the root, or refuses. An export only reads, and takes its root even if that is hidden."""
    survey = Survey()
    everyone = _members(survey, root)
    live = [obj for obj in everyone if not has(obj, HELPER)]
    if not is_baked_away(root):
        # The sources of an inner bake stay hidden.
        live = [obj for obj in live if not (has(obj, BAKED_AWAY) and obj.hide_render)]
    mirrors = _mirrors(survey, live)
    taken = _taken(root, live, mirrors, may_be_empty=may_be_empty)
    sources = [obj for obj in everyone if obj in taken]
    shown = _rendered(root, live, taken)
    if for_export:
        shown.add(root)
    else:
        for parent in mirrors:
            require_local(parent, "mirror")
        for source in sources:
            require_editable(source)
    _require_object_mode(sources)
    return Hierarchy(root, sources, mirrors, [obj for obj in everyone if obj not in taken], shown)


def _members(survey: Survey, root: Object) -> list[Object]:
    """Lists the root, what is bent with it, and their descendants."""
    loose = [obj for obj in bent_with(root) if root not in ancestors(obj) and obj not in ancestors(root)]
    return [obj for top in (root, *topmost(loose)) for obj in (top, *survey.descendants(top))]


def _require_object_mode(sources: list[Object]) -> None:
    for source in sources:
        if source.mode != "OBJECT":
            raise CurvedScreenError(f'"{source.name}" can only be baked or exported in Object Mode')


def require_few(root: Object, count: int) -> None:
    if count > MAX_OBJECTS:
        raise CurvedScreenError(
            f'Baking "{root.name}" would make {count:,} objects, and the limit is {MAX_OBJECTS:,}: '
            "join strokes or realize their instances first"
        )


def _taken(
    root: Object, live: list[Object], mirrors: dict[Object, MirrorLayout], *, may_be_empty: bool
) -> set[Object]:
    """Returns what is mirrored, shaped or attached, with the parents that lead to it."""
    attached: set[Object] = set()
    for obj in live[1:]:
        if has(obj, ATTACHMENT) or (obj.parent in attached and obj.type != "CAMERA"):
            attached.add(obj)
    mirrored = {obj for mirror in mirrors.values() for obj in mirror.mirrored}
    taken = _with_parents(mirrored | attached | set(filter(is_shaped, live)), root)
    is_sketch = is_mirrored(root) or imported.root_of(root) == root
    if not (taken or may_be_empty) or has(root, HELPER):
        lack = "has no strokes" if is_sketch else "is neither a screen nor bent"
        raise CurvedScreenError(f'"{root.name}" {lack}: there is nothing to bake')
    return taken | {root} if is_shaped(root) or not is_sketch else taken


def _rendered(root: Object, live: list[Object], sources: set[Object]) -> set[Object]:
    """Returns those that render in some view layer of the scene, or did until the root was baked."""
    collections = rendered_collections(current().scene.view_layers)
    listed = {obj for collection in collections for obj in collection.objects}
    if listed.isdisjoint(sources):
        # All of it is put away, or in another scene, and has been asked for all the same.
        listed = set(live)
    was_baked = is_baked_away(root)
    hidden = {obj for obj in live if obj.hide_render and not (was_baked and is_baked_away(obj))}
    return listed.intersection(live) - hidden


def _mirrors(survey: Survey, live: list[Object]) -> dict[Object, MirrorLayout]:
    if not (parents := list(filter(is_mirrored, live))):
        return {}
    usable, mirrors = set(live), {}
    wanted = desired_state(survey)
    for parent in reversed(parents):
        if parent in wanted.refusals:
            raise CurvedScreenError(wanted.refusals[parent])
        lights = Mirror(parent).lights
        mirrored = {
            obj
            for obj in mirrored_descendants(survey, parent)
            if obj in usable and is_mirrorable(obj, lights)
        }
        require_few(parent, len(mirrored) + wanted.copies.get(parent, 0))
        operations = [Matrix(each.tolist()) for each in Mirror(parent).operations]
        shown = slice(None if Mirror(parent).enabled else 1)
        members = _with_parents(mirrored, parent)
        mirrors[parent] = MirrorLayout(operations[shown], hues(parent)[shown], mirrored, members)
    return mirrors


def _with_parents(objects: set[Object], root: Object) -> set[Object]:
    lines = (above for obj in objects if root in (above := ancestors(obj)))
    between = {each for above in lines for each in takewhile(root.__ne__, above)}
    return objects | {obj for obj in between if not has(obj, HELPER)}
