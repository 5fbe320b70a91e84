"""Bakes a family: reads all of it first, and only then changes anything."""

from collections.abc import Container
from functools import partial
from typing import NamedTuple

from bpy.types import ID, Curve, Object

from ..blender.baked import BAKED, is_baked_away, retire, show_sources
from ..blender.checks import has, require_object
from ..blender.context import current
from ..blender.evaluation import forget_us
from ..blender.handlers import flush, paused
from ..blender.hierarchy import HELPER
from ..blender.pointers import Pointer, pointers, repoint, users_of
from ..blender.scratch import discard, remove_unused, rollback
from ..core.errors import CurvedScreenError, checked_flag
from ..deform.attachment.record import is_go_between
from ..deform.bending.middle import MARKER
from ..mirror import reconcile
from ..mirror.adoption import ADOPTED
from ..mirror.settings import LEFT_OUT, MIRROR, SYMMETRIC, is_mirrored, mirror_parent_of
from ..picture.api import PictureSettings
from ..picture.picture import redraw_if_stale
from ..screen.model import is_screen
from ..tilt import settings as imported
from .animation import key_samples
from .collections import Homes
from .copies import add_copies
from .joining import join_family
from .materials import dress_displays, dress_strokes
from .motion import Motion, holder_of, read_motion, rides_on_data
from .origins import tidy
from .repeats import find_repeats
from .results import Results
from .sampling import Reading, sample
from .shapes import key_of
from .sources import Family, family_of, is_shaped, require_few
from .timeline import frames_of, in_sight

_PATH_USERS = ("FOLLOW_PATH", "CLAMP_TO", "SPLINE_IK", "CURVE")


class Baked(NamedTuple):
    objects: list[Object]
    # What belongs with them, and stayed as it was.
    others: list[Object]
    # The sources that Replace has only hidden, for they hold work that the results can't.
    spared: list[str]


def bake(
    obj: Object, replace: bool = False, shape_keys: bool = True, *, join: bool = False, bisect: bool = False
) -> list[Object]:
    """Plain objects for a screen, a bend, a mirror's parent or an imported sketch.

    The sources are hidden or, with `replace`, become the results.
    """
    return bake_hierarchy(obj, replace, shape_keys, join, bisect).objects


def bake_hierarchy(obj: Object, replace: bool, shape_keys: bool, join: bool, bisect: bool) -> Baked:
    flags = {"Replace": replace, "Shape Keys": shape_keys, "Join": join, "Bisect": bisect}
    replace, shape_keys, join, bisect = (checked_flag(*each) for each in flags.items())
    root = obj if is_screen(require_object(obj)) or is_mirrored(obj) else imported.root_of(obj) or obj
    current().view_layer.update()
    family = family_of(root)
    for source in family.sources if replace else ():
        if source.override_library:
            raise CurvedScreenError(f'"{source.name}" is a library override: bake it without Replace')
    if is_baked_away(root):
        show_sources(root)
        family = family_of(root)
    for source in filter(is_screen, family.sources):
        redraw_if_stale(PictureSettings(source))
    old = {each.data for each in (*family.sources, *family.others) if each.data and replace}
    others = [each for each in family.others if not has(each, HELPER)]
    flush()
    with paused():
        with rollback() as scratch:
            objects, hidden, spent = (
                join_family(family, replace, bisect) if join or bisect else _make(family, replace, shape_keys)
            )
        is_over = replace and not any(map(is_shaped, hidden))
        if hidden:
            retire(hidden, None if is_over else root)
        if is_over:
            spent += _dissolve(family, objects)
        for each in objects if is_mirrored(root) else ():
            if each.parent == root:
                each[BAKED] = True
        gone = set(spent)
        others = [each for each in others if each not in gone]
        if spent:
            discard(spent)
        remove_unused(scratch.blocks().union(old))
    reconcile.sync_now()
    if root not in family.sources:
        # Of a sketch, only the strokes count.
        others += [each for each in objects if not (each.data or each.is_instancer)]
        objects = [each for each in objects if each.data or each.is_instancer]
    return Baked(objects, others, [each.name for each in hidden if replace])


def _make(
    family: Family, replace: bool, shape_keys: bool
) -> tuple[list[Object], dict[Object, list[Object]], list[Object]]:
    """The results, those of each source that is to be hidden, and the sources to remove: none."""
    sources = set(family.sources)
    frames, homes = frames_of([family.root, *family.sources]), Homes(family.sources)
    links = {user: found for user in users_of(sources) if (found := _links(user, sources))}
    settings = {(each.target, each.owner.data_path) for each in _flat(links) if _reads_setting(each, sources)}
    with in_sight([family.root, *family.sources]) as depsgraph:
        reading = sample(family, frames if shape_keys else None, replace, depsgraph)
        motion = read_motion(family, reading.shapes, settings, frames, shape_keys, depsgraph)
        repeats = find_repeats(family, reading.shapes, frames, depsgraph)
    _require_few(family, reading)
    paths = {
        each.target for each in _flat(links) if _needs_curve(each, sources) and each.target in reading.shapes
    }
    spared = paths | {source for source, shape in reading.shapes.items() if shape.keys is None}
    replaced = sources - spared if replace and not any(map(is_shaped, spared)) else set()
    # The origins that something else depends on.
    fixed = {
        each.target
        for user, found in links.items()
        for each in found
        if (each.key != "parent" or user not in sources - spared) and not _is_plumbing(each, sources)
    }
    dress_displays(reading.shapes, bool(replaced))

    results = Results(family.sources, replaced, frames)
    results.fill(reading)
    for source, seat in motion.seats.items():
        holder = holder_of(source)
        results.seat(source, holder and results.of.get(holder, holder), seat)
    _hand_over(results, motion, set(links), paths)
    results.write_keys(family.root.name)
    copies = add_copies(family, results, motion, repeats)
    objects = [obj for made in results.made.values() for obj in made]
    dress_strokes(objects)
    tidy(objects, copies, results.by_result(reading.pivots), {results.of[each] for each in fixed})
    homes.take_in(results.made)
    hidden = {source: made for source, made in results.made.items() if source not in replaced}
    return sorted(objects, key=lambda obj: not obj.data and obj != results.of.get(family.root)), hidden, []


def _links(user: ID, sources: set[Object]) -> list[Pointer]:
    return [each for each in pointers(user) if each.target in sources]


def _flat(links: dict[ID, list[Pointer]]) -> list[Pointer]:
    return [each for found in links.values() for each in found]


def _needs_curve(pointer: Pointer, seated: Container[Object]) -> bool:
    if pointer.key == "parent":
        return pointer.owner not in seated and rides_on_data(pointer.owner) and pointer.target.type == "CURVE"
    return isinstance(pointer.owner, Curve) or (
        not isinstance(pointer.owner, ID) and getattr(pointer.owner, "type", "") in _PATH_USERS
    )


def _is_plumbing(pointer: Pointer, sources: set[Object]) -> bool:
    """Whether it is in a driver of a source's modifier, which goes with the modifier."""
    user = pointer.owner.id_data
    curves = user.animation_data.drivers if user in sources and user.animation_data else ()
    return any(
        pointer.owner in variable.targets[:]
        for curve in curves
        if curve.data_path.startswith("modifiers[")
        for variable in curve.driver.variables
    )


def _reads_setting(pointer: Pointer, sources: set[Object]) -> bool:
    if not pointer.reads_a_modifier or _is_plumbing(pointer, sources):
        return False
    try:
        return isinstance(pointer.owner.id.path_resolve(pointer.owner.data_path), int | float)
    except ValueError:
        # The driver was broken before.
        return False


def _hand_over(results: Results, motion: Motion, users: set[ID], paths: set[Object]) -> None:
    """What pointed at a source points at its result. A hidden source keeps its own pointers."""
    hidden = {source for source, obj in results.of.items() if obj != source}
    own = {block for obj in results.of.values() for block in (obj, obj.data, key_of(obj)) if block}
    others = users - {block for obj in hidden for block in (obj, obj.data, key_of(obj))} - own
    for block in (*own, *others) if hidden or motion.settings else ():
        for pointer in [
            each
            for each in pointers(block)
            if not (each.target in paths and _needs_curve(each, results.source_of))
        ]:
            source = results.source_of.get(pointer.target, pointer.target)
            if not pointer.reads_a_modifier:
                repoint([pointer], results.of)
            elif (source, pointer.owner.data_path) in motion.settings and (
                block in own or source not in hidden
            ):
                setting = source, pointer.owner.data_path
                obj, name = results.of[source], f"Setting {list(motion.settings).index(setting) + 1}"
                if not has(obj, name):
                    obj[name] = float((values := motion.settings[setting])[0])
                    results.key(obj, partial(key_samples, obj, f'["{name}"]', results.frames, values))
                pointer.owner.id, pointer.owner.data_path = obj, f'["{name}"]'


def _require_few(family: Family, reading: Reading) -> None:
    counts = {source: len(shape.instances) for source, shape in reading.shapes.items()}
    for pattern in family.mirrors.values():
        counts |= {each: counts[each] * len(pattern.operations) for each in pattern.strokes & counts.keys()}
    require_few(family.root, sum(counts.values()))


def _dissolve(family: Family, objects: list[Object]) -> list[Object]:
    """Takes the features off what stays. Returns their scaffolding."""
    root = family.root
    for parent in family.mirrors:
        parent.pop(MIRROR, None)
    root.pop(imported.FOUND, None)
    # Drivers may still read a sketch's settings.
    if not any(obj.animation_data and obj.animation_data.drivers for obj in objects):
        is_left_out = root.get(LEFT_OUT)
        forget_us(root)
        if is_left_out:
            root[LEFT_OUT] = is_left_out
    for obj in (*objects, *family.others) if not mirror_parent_of(root.parent) else ():
        if not obj.library and not mirror_parent_of(obj.parent):
            for name in (LEFT_OUT, SYMMETRIC, ADOPTED):
                obj.pop(name, None)
    return [each for each in family.others if has(each, HELPER) and _is_spent(each)]


def _is_spent(helper: Object) -> bool:
    return (
        helper[HELPER] == MARKER or is_go_between(helper) or bool(helper.modifiers and not helper.rigid_body)
    )
