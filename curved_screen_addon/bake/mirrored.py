"""Turns a mirrored sketch into plain objects."""

from typing import Any

import bpy
from mathutils import Matrix

from ..core.errors import CurvedScreenError
from ..host.checks import is_local, require_editable
from ..host.scene import HELPER, RENDER_SETTINGS, ancestors
from ..mirror import hiding, watch
from ..mirror.mirror import Mirror, require_local
from ..mirror.plan import plan, strokes_by_homes
from ..mirror.rig import operations
from ..mirror.settings import BAKED_AWAY, LEFT_OUT, MIRROR, is_mirrored, mirror_parent_of, symmetry_of
from ..mirror.survey import Homes, Survey
from .pieces import Piece, pieces_of, showing, transformed

MAX_OBJECTS = 100_000

_FLIP = Matrix.Diagonal((-1, 1, 1, 1))


def bake_mirror(parent: Any, replace: bool = False) -> list[Any]:
    """An object for each stroke and each copy, on this frame. The strokes are hidden, or removed."""
    Mirror(parent)
    survey = Survey()
    homes = _checked_strokes(parent, survey, replace)
    with watch.paused():
        with showing(list(homes)) as depsgraph:
            pieces = pieces_of(list(homes), depsgraph)
            owners = {mirror_parent_of(stroke.parent) for stroke in homes}
            moves = {owner: _moves(owner, parent, depsgraph) for owner in owners}
        jobs = [(stroke, moves[mirror_parent_of(stroke.parent)]) for stroke in homes]
        made = {piece.data for each in pieces.values() for piece in each if not piece.data.users}
        try:
            _require_few(parent, sum(len(pieces[stroke]) * len(each) for stroke, each in jobs))
            baker = _Baker(parent)
            baked = {
                stroke: [
                    baker.add(stroke, piece, move, homes[stroke]) for move in each for piece in pieces[stroke]
                ]
                for stroke, each in jobs
            }
        finally:
            bpy.data.batch_remove([data for data in made if not data.users])
        hiding.set_switches({obj: hiding.own_switches(each) for each in baked for obj in baked[each]})
        eyed = [(layer, baked[each]) for each in baked for layer in survey.hidden_in.get(each, ())]
        if replace:
            _remove_sources(parent, survey, set(homes))
        else:
            hiding.hide(parent, list(homes))
        baker.link()
        for layer, objects in eyed:
            for obj in objects:
                obj.hide_set(True, view_layer=layer)
    watch.sync_now()
    return [*(obj for objects in baked.values() for obj in objects), *baker.anchors]


def _checked_strokes(parent: Any, survey: Survey, replace: bool) -> dict[Any, Homes]:
    """Each stroke, and where its baked objects go."""
    require_local(parent)
    wanted = plan(survey)
    for obj in (parent, *survey.descendants(parent)):
        if obj in wanted.refusals:
            raise CurvedScreenError(wanted.refusals[obj])
    homes = strokes_by_homes(survey, parent, list(survey.descendants(parent)))
    strokes = {stroke: place for place, members in homes.items() for stroke in members}
    if not strokes:
        raise CurvedScreenError(f'"{parent.name}" has no strokes to bake')
    for stroke in strokes:
        (require_local if replace else require_editable)(stroke)
        if stroke.mode != "OBJECT":
            raise CurvedScreenError(f'"{stroke.name}" can only be baked in Object Mode')
    _require_few(parent, len(strokes) + wanted.copies[parent])
    return strokes


def _require_few(parent: Any, count: int) -> None:
    if count > MAX_OBJECTS:
        raise CurvedScreenError(
            f'Baking "{parent.name}" would make {count:,} objects, and the limit is {MAX_OBJECTS:,}: '
            "join strokes or realize their instances first"
        )


def _moves(innermost: Any, parent: Any, depsgraph: Any) -> list[Any]:
    """Every P·M·P⁻¹, the identity first, through each mirror from `innermost` out to `parent`."""
    chain = [innermost, *ancestors(innermost)]
    moves = [Matrix()]
    for owner in filter(is_mirrored, chain[: chain.index(parent) + 1]):
        frame = owner.evaluated_get(depsgraph).matrix_world
        own = [frame @ operation @ frame.inverted_safe() for operation in operations(symmetry_of(owner))]
        moves += [outer @ inner for outer in own for inner in moves]
    return moves


class _Baker:
    """Makes the objects, and what they share: a collection for each home, and a mesh for each hand."""

    def __init__(self, parent: Any) -> None:
        self.name = f"{parent.name} Baked"
        # Under an outer mirror, the result must stay in it.
        self.holder = parent.parent if mirror_parent_of(parent.parent) and not parent.get(LEFT_OUT) else None
        self.anchors: list[Any] = []
        self.by_homes: dict[Homes, list[Any]] = {}
        self.reflected: dict[Any, Any] = {}

    def add(self, stroke: Any, piece: Piece, move: Any, homes: Homes) -> Any:
        data, matrix = self._placed(piece.data, move @ piece.matrix)
        obj: Any = bpy.data.objects.new(f"{stroke.name} Baked", data)
        obj.color = stroke.color
        for name in RENDER_SETTINGS:
            if getattr(obj, name) != getattr(stroke, name):
                setattr(obj, name, getattr(stroke, name))
        for slot, material in zip(obj.material_slots, piece.materials, strict=False):
            if slot.material != material:
                slot.link, slot.material = "OBJECT", material
        self.by_homes.setdefault(homes, []).append(obj)
        if self.holder or _has_shear(matrix):
            # Only a parent inverse can hold a shear.
            obj.parent = self.holder or self._anchor(homes)
            obj.matrix_parent_inverse = obj.parent.matrix_world.inverted_safe() @ matrix
        else:
            obj.matrix_basis = matrix
        return obj

    def link(self) -> None:
        for homes, objects in self.by_homes.items():
            collection = bpy.data.collections.new(self.name)
            for obj in objects:
                collection.objects.link(obj)
            for home in homes:
                home.children.link(collection)

    def _placed(self, data: Any, matrix: Any) -> tuple[Any, Any]:
        """Reflection and shear go into a mesh: other programs turn it inside out or drop them."""
        if not isinstance(data, bpy.types.Mesh):
            return data, matrix
        if _has_shear(matrix):
            return transformed(data, matrix.to_3x3().to_4x4()), Matrix.Translation(matrix.translation)
        if not matrix.is_negative:
            return data, matrix
        if data not in self.reflected:
            self.reflected[data] = transformed(data, _FLIP)
        return self.reflected[data], matrix @ _FLIP

    def _anchor(self, homes: Homes) -> Any:
        if not self.anchors:
            self.anchors.append(bpy.data.objects.new(self.name, None))
            self.by_homes[homes].append(self.anchors[0])
        return self.anchors[0]


def _has_shear(matrix: Any) -> bool:
    x, y, z = (column.normalized() for column in matrix.to_3x3().col)
    return bool(max(abs(x @ y), abs(y @ z), abs(z @ x)) > 2e-6 or matrix.determinant() == 0)


def _remove_sources(parent: Any, survey: Survey, strokes: set[Any]) -> None:
    """The strokes go, with the empties that held nothing else. What else hung on them stays where it is."""
    gone = set(strokes)

    def is_spent(obj: Any) -> bool:
        return obj in gone or (HELPER in obj and all(map(is_spent, survey.children.get(obj, ()))))

    for obj in reversed([parent, *survey.descendants(parent)]):
        obj.pop(MIRROR, None)
        obj.pop(BAKED_AWAY, None)
        children = survey.children.get(obj, [])
        if obj in gone or (obj.type == "EMPTY" and children and all(map(is_spent, children))):
            gone.update([obj, *filter(is_spent, children)])
    for obj in gone:
        for child in survey.children.get(obj, ()):
            if child not in gone:
                _adopt(child, next((each for each in ancestors(child) if each not in gone), None))
    data = {obj.data for obj in gone if obj.data}
    # For each object that it removes, Blender reads through every collection.
    for collection in {*survey.our_collections, *(home for obj in gone for home in survey.homes(obj))}:
        for obj in gone.intersection(collection.objects) if is_local(collection) else ():
            collection.objects.unlink(obj)
    bpy.data.batch_remove(list(gone))
    bpy.data.batch_remove([block for block in data if not block.users])


def _adopt(child: Any, parent: Any) -> None:
    pose = child.matrix_world.copy()
    child.parent, child.parent_type = parent, "OBJECT"
    if parent:
        frame = pose @ child.matrix_basis.inverted_safe()
        child.matrix_parent_inverse = parent.matrix_world.inverted_safe() @ frame
    else:
        child.matrix_basis = pose
