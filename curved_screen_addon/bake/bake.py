"""Bakes a hierarchy: reads all of it first, and only then changes anything."""

import warnings
from contextlib import ExitStack
from typing import NamedTuple

from bpy.types import Action, Object

from ..blender.baked import BAKED, is_baked_away, retire, show_sources
from ..blender.checks import has, require_object
from ..blender.context import current
from ..blender.handlers import flush, paused, request_reconcile
from ..blender.hierarchy import HELPER
from ..blender.scratch import Scratch, discard, remove_unused, rollback
from ..core.errors import CurvedScreenError, Length, checked_flag, checked_number
from ..deform.attachment.record import is_go_between
from ..deform.bending.middle import MARKER
from ..mirror.settings import MIRROR, PART_MARKS, is_mirrored, mirror_parent_of
from ..screen.model import is_screen
from ..tilt import settings as imported
from .backup import Backup
from .clips import CLIP
from .copies import finish_results
from .hand_over import Memberships, References
from .joining import join_hierarchy
from .results import BakeOptions, Outcome, Results, forget_settings
from .shells import report_on
from .snapshot import Snapshot, snapshot_steps
from .sources import Hierarchy, hierarchy_of, is_shaped, require_few
from .steps import Steps, finish
from .timeline import frames_of


class Baked(NamedTuple):
    objects: list[Object]
    # What belongs with them, and stayed as it was.
    others: list[Object]
    # The sources that Replace has only hidden, for they hold work that the results can't.
    spared: list[str]


def bake(
    obj: Object,
    replace: bool = False,
    shape_keys: bool = True,
    *,
    join: bool = False,
    bisect: bool = False,
    merge_distance: float | None = None,
) -> list[Object]:
    """Makes plain objects of a screen, a bend, a mirror's parent or an imported sketch.

    The sources are hidden or, with `replace`, become the results.
    """
    if merge_distance is not None:
        merge_distance = checked_number("Merge Distance", merge_distance, 0, unit=Length)
    options = BakeOptions(
        replace=checked_flag("Replace", replace),
        shape_keys=checked_flag("Shape Keys", shape_keys),
        join=checked_flag("Join", join),
        bisect=checked_flag("Bisect", bisect),
        merge_distance=merge_distance,
    )
    objects = finish(bake_hierarchy(obj, options)).objects
    if options.bisect and not (report := report_on(objects[0])).is_closed:
        warnings.warn(f'"{objects[0].name}" is {report}', stacklevel=2)
    return objects


def bake_hierarchy(obj: Object, options: BakeOptions) -> Steps[Baked]:
    root = obj if is_screen(require_object(obj)) or is_mirrored(obj) else imported.root_of(obj) or obj
    with ExitStack() as on_failure:
        hierarchy = _prepared(root, options, on_failure)
        others = [each for each in hierarchy.others if not has(each, HELPER)]
        old_data = {each.data for each in (*hierarchy.sources, *hierarchy.others) if each.data}
        with paused(), rollback() as scratch:
            if options.join or options.bisect:
                outcome = yield from join_hierarchy(hierarchy, options)
            else:
                outcome = yield from _make_objects(hierarchy, options, scratch)
        on_failure.pop_all()
    with paused():
        removed = _retire_sources(hierarchy, outcome, options)
        others = [each for each in others if each not in removed]
        if removed:
            discard(list(removed))
        made = scratch.blocks()
        for action in (block for block in made if isinstance(block, Action)):
            action.pop(CLIP, None)
        remove_unused(made.union(old_data))
    request_reconcile("mirror")
    current().view_layer.update()
    objects = outcome.objects
    if root not in hierarchy.sources:
        # Of a sketch, only the strokes count.
        others += [each for each in objects if not (each.data or each.is_instancer)]
        objects = [each for each in objects if each.data or each.is_instancer]
    return Baked(objects, others, [each.name for each in outcome.hidden if options.replace])


def _prepared(root: Object, options: BakeOptions, undo: ExitStack) -> Hierarchy:
    """Returns the live hierarchy. A bake that was made of it earlier is set aside, until `undo` unwinds."""
    flush()
    hierarchy = hierarchy_of(root)
    for source in hierarchy.sources:
        if options.replace and source.override_library:
            raise CurvedScreenError(f'"{source.name}" is a library override: bake it without Replace')
    if not is_baked_away(root):
        return hierarchy
    show_sources(root, undo)
    flush()
    return hierarchy_of(root)


def _make_objects(hierarchy: Hierarchy, options: BakeOptions, undo: Scratch) -> Steps[Outcome]:
    sources = set(hierarchy.sources)
    memberships, references = Memberships(hierarchy.sources), References(sources)
    yield "Reading the shapes"
    read = yield from snapshot_steps(
        hierarchy,
        frames_of([hierarchy.root, *hierarchy.sources]),
        shape_keys=options.shape_keys,
        keep_unrevealed=options.replace,
        settings=references.settings(),
    )
    _require_few_objects(read)
    # A mesh can't serve as a path, nor hold shape keys that differ in structure.
    paths = references.paths() & read.shapes.keys()
    spared = paths | {source for source, shape in read.shapes.items() if shape.keys is None}
    replaced = sources - spared if options.replace and not any(map(is_shaped, spared)) else set()
    fixed = references.needed_origins(sources - spared)

    yield "Making the objects"
    backup = Backup(replaced, undo)
    results = Results(read, replaced)
    references.hand_over(results, paths, undo)
    yield "Making the copies"
    finish_results(results, {results.of[source] for source in fixed})
    yield "Finishing"
    memberships.pass_on(results.made)
    backup.drop()
    objects = [obj for made in results.made.values() for obj in made]
    objects.sort(key=lambda obj: not obj.data and obj != results.of.get(hierarchy.root))
    hidden = {each: made for each, made in results.made.items() if each not in replaced}
    return Outcome(objects, hidden, set())


def _require_few_objects(read: Snapshot) -> None:
    counts = {source: len(shape.instances) for source, shape in read.shapes.items()}
    for mirror in read.hierarchy.mirrors.values():
        counts |= {each: counts[each] * len(mirror.operations) for each in mirror.mirrored & counts.keys()}
    require_few(read.hierarchy.root, sum(counts.values()))


def _retire_sources(hierarchy: Hierarchy, outcome: Outcome, options: BakeOptions) -> set[Object]:
    """Hides the sources that stay, and returns the objects that are no longer needed."""
    root = hierarchy.root
    stays_live = not options.replace or any(map(is_shaped, outcome.hidden))
    if outcome.hidden:
        retire(outcome.hidden, root if stays_live else None)
    if not stays_live:
        _remove_features(hierarchy, outcome.objects)
    if is_mirrored(root):
        for obj in outcome.objects:
            if obj.parent == root:
                obj[BAKED] = True
    return outcome.merged if stays_live else outcome.merged | set(filter(_is_spent_helper, hierarchy.others))


def _remove_features(hierarchy: Hierarchy, results: list[Object]) -> None:
    root = hierarchy.root
    for parent in hierarchy.mirrors:
        parent.pop(MIRROR, None)
    root.pop(imported.FOUND, None)
    # Drivers may still read a sketch's settings.
    if not any(obj.animation_data and obj.animation_data.drivers for obj in results):
        forget_settings(root)
    if mirror_parent_of(root.parent):
        return
    for obj in (*results, *hierarchy.others):
        if not obj.library and not mirror_parent_of(obj.parent):
            for name in PART_MARKS:
                obj.pop(name, None)


def _is_spent_helper(obj: Object) -> bool:
    if not has(obj, HELPER):
        return False
    return obj[HELPER] == MARKER or is_go_between(obj) or bool(obj.modifiers and not obj.rigid_body)
