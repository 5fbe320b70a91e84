"""Which objects a bake takes, and which mirrors it makes real."""

from itertools import takewhile
from typing import NamedTuple

from bpy.types import Object
from mathutils import Matrix

from ..blender.baked import BAKED_AWAY, is_baked_away
from ..blender.checks import has, require_editable
from ..blender.hierarchy import ATTACHMENT, HELPER, ancestors, children_by_parent, descendants, topmost
from ..core.errors import CurvedScreenError
from ..deform.bending.bend_group import bent_with, leader_of, root_of
from ..deform.deformable import is_deformed
from ..mirror.desired_state import desired_state, is_stroke
from ..mirror.hue import hues
from ..mirror.mirror import Mirror, require_local
from ..mirror.settings import is_mirrored
from ..mirror.survey import Survey
from ..nodes.modifier import find_modifier
from ..screen.model import is_screen
from ..tilt import settings as imported
from ..tilt.groups import REPLAY, STROKES

MAX_OBJECTS = 100_000


class Pattern(NamedTuple):
    """A mirror. `members` are its strokes, and the objects that hold them."""

    operations: list[Matrix]
    hues: list[float]
    strokes: set[Object]
    members: set[Object]


class Family(NamedTuple):
    root: Object
    # Parents come first.
    sources: list[Object]
    # By parent. Inner ones come first.
    mirrors: dict[Object, Pattern]
    # The descendants that stay as they are, and our scaffolding.
    others: list[Object]


def is_shaped(obj: Object) -> bool:
    """Whether a modifier of ours makes what it shows."""
    return bool(
        is_screen(obj) or is_deformed(obj) or find_modifier(obj, STROKES) or find_modifier(obj, REPLAY)
    )


def whole_of(obj: Object) -> Object:
    """The nearest screen, bend, mirror or sketch that a selected object is or belongs to, or else the object."""
    for whole in (obj, *ancestors(obj)):
        if is_screen(whole):
            return whole
        if sketch := imported.root_of(whole):
            return sketch
        if is_mirrored(whole):
            return whole
        if leader := leader_of(whole):
            return root_of(leader)
    return obj


def family_of(root: Object, is_draft: bool = False) -> Family:
    """Refuses what can't be baked. A draft only reads its sources, so they may be linked."""
    children = children_by_parent()
    loose = [obj for obj in bent_with(root) if root not in ancestors(obj) and obj not in ancestors(root)]
    everyone = [obj for top in (root, *topmost(loose)) for obj in (top, *descendants(top, children))]
    # The sources of an inner bake stay hidden, unless this one takes its place.
    is_again = is_baked_away(root)
    live = [
        obj
        for obj in everyone
        if not has(obj, HELPER) and (is_again or not (has(obj, BAKED_AWAY) and obj.hide_render))
    ]
    mirrors = _mirrors(live)
    for parent in () if is_draft else mirrors:
        require_local(parent)
    taken = {obj for each in mirrors.values() for obj in each.strokes} | set(filter(is_shaped, live))
    riding: set[Object] = set()
    for obj in live[1:]:
        if has(obj, ATTACHMENT) or (obj.parent in riding and obj.type != "CAMERA"):
            riding.add(obj)
    taken = _with_holders(taken | riding, root)
    is_sketch = is_mirrored(root) or imported.root_of(root) == root
    if not taken or has(root, HELPER):
        lack = "has no strokes" if is_sketch else "is neither a screen nor bent"
        raise CurvedScreenError(f'"{root.name}" {lack}: there is nothing to bake')
    if is_shaped(root) or not is_sketch:
        taken.add(root)
    sources = [obj for obj in everyone if obj in taken]
    for source in sources:
        if (source if is_draft else require_editable(source)).mode != "OBJECT":
            raise CurvedScreenError(f'"{source.name}" can only be baked or exported in Object Mode')
    return Family(root, sources, mirrors, [obj for obj in everyone if obj not in taken])


def require_few(root: Object, count: int) -> None:
    if count > MAX_OBJECTS:
        raise CurvedScreenError(
            f'Baking "{root.name}" would make {count:,} objects, and the limit is {MAX_OBJECTS:,}: '
            "join strokes or realize their instances first"
        )


def _mirrors(live: list[Object]) -> dict[Object, Pattern]:
    if not (parents := list(filter(is_mirrored, live))):
        return {}
    survey, usable, mirrors = Survey(), set(live), {}
    wanted = desired_state(survey)
    for parent in reversed(parents):
        if parent in wanted.refusals:
            raise CurvedScreenError(wanted.refusals[parent])
        lights = Mirror(parent).lights
        strokes = {obj for obj in survey.descendants(parent) if obj in usable and is_stroke(obj, lights)}
        require_few(parent, len(strokes) + wanted.copies.get(parent, 0))
        operations = [Matrix(each.tolist()) for each in Mirror(parent).operations]
        mirrors[parent] = Pattern(operations, hues(parent), strokes, _with_holders(strokes, parent))
    return mirrors


def _with_holders(objects: set[Object], root: Object) -> set[Object]:
    between = (
        each for obj in objects if root in (above := ancestors(obj)) for each in takewhile(root.__ne__, above)
    )
    return objects | {each for each in between if not has(each, HELPER)}
