"""The live mirror beside a Mirror modifier on each child, for strokes of 200 vertices."""

import ctypes
import json
import mmap
import statistics
import subprocess
import sys
import time
from pathlib import Path

import bpy
import numpy as np

from curved_screen_addon import api
from curved_screen_addon.blender import handlers

from .measure import Row, empty_file, growth

PEER = "Mirror modifier on each child"
TARGETS = {
    "Move the parent": 0.25,
    "Turn it on": 0.7,
    "Move a stroke": 1.3,
    "Edit a stroke": 1.3,
    "Add a stroke": 1.5,
    "Extra memory": 0.05,
}


def ribbon():
    along = np.linspace(0, 1, 100)
    points = [(1 + t, np.sin(6 * t), side) for t in along for side in (0, 0.02)]
    mesh = bpy.data.meshes.new("Stroke")
    mesh.from_pydata(points, [], [(i, i + 2, i + 3, i + 1) for i in range(0, 198, 2)])
    return mesh


def add_stroke(parent, mesh):
    # Names in rising order: Blender takes quadratic time over others.
    name = f"Stroke {mesh.session_uid:08}"
    stroke = bpy.data.objects.new(name, mesh)
    stroke.parent = parent
    bpy.context.scene.collection.objects.link(stroke)
    return stroke


def add_sketch(count):
    empty_file()
    parent = bpy.data.objects.new("Sketch", None)
    bpy.context.scene.collection.objects.link(parent)
    mesh = ribbon()
    strokes = [add_stroke(parent, mesh.copy()) for _ in range(count)]
    bpy.context.view_layer.update()
    return parent, strokes


def cpu_ms(work, repeats):
    """With the update that follows. CPU time, because Blender spreads modifiers over all cores."""
    times = []
    for step in range(repeats):
        start = time.process_time()
        work(step)
        bpy.context.view_layer.update()
        times.append((time.process_time() - start) * 1000)
    return statistics.median(times)


def resident_mb():
    """What is held: without freed pages, and without Blender's own code, which comes in as it first runs."""
    ctypes.CDLL(None).malloc_trim(0)
    resident, shared = map(int, Path("/proc/self/statm").read_text().split()[1:3])
    return (resident - shared) * mmap.PAGESIZE / 2**20


def measure(count, is_ours):
    parent, strokes = add_sketch(count)
    stroke = strokes[count // 2]

    def add_modifier(obj):
        if not is_ours:
            obj.modifiers.new("Mirror", "MIRROR").mirror_object = parent

    def turn_on(_):
        if is_ours:
            api.mirror_children(parent)
        for obj in strokes:
            add_modifier(obj)

    def move_parent(_):
        parent.location.x += 1

    def edit(step):
        stroke.data.vertices[0].co.z = step + 1
        stroke.data.update()

    # A second build of the graph, so that the memory it takes anyway is not counted.
    cpu_ms(lambda _: add_stroke(parent, stroke.data.copy()), 1)
    figures = {"Unmirrored": cpu_ms(move_parent, 9)}
    before = resident_mb()
    figures["Turn it on"] = cpu_ms(turn_on, 1)
    figures["Extra memory"] = resident_mb() - before
    figures["Move the parent"] = cpu_ms(move_parent, 9)
    figures["Move a stroke"] = cpu_ms(lambda step: setattr(stroke, "location", (step + 1, 0, 0)), 21)
    figures["Edit a stroke"] = cpu_ms(edit, 21)
    figures["Add a stroke"] = cpu_ms(lambda _: add_modifier(add_stroke(parent, stroke.data.copy())), 3)
    return figures


def in_new_process(count, is_ours):
    """Memory that one side has freed would hide what the other takes."""
    command = [sys.executable, "-m", __name__, str(count), str(int(is_ours))]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return json.loads(next(line for line in output.splitlines() if line.startswith("{")))


def medians(count, rounds):
    """Ours and the peer's. They take turns, so a busy moment weighs on both alike."""
    pairs = [(in_new_process(count, True), in_new_process(count, False)) for _ in range(rounds)]
    sides = zip(*pairs, strict=True)
    return [{work: statistics.median(run[work] for run in runs) for work in runs[0]} for runs in sides]


def idle_ms():
    """What our handler takes in a file without a mirror, on the kind of update that costs it most."""
    _, strokes = add_sketch(10_000)
    strokes[0].parent = None
    [handler] = (
        each for each in bpy.app.handlers.depsgraph_update_pre if each.__module__ == handlers.__name__
    )
    scene, start = bpy.context.scene, time.process_time()
    for _ in range(1000):
        handler(scene)
    return time.process_time() - start


def drag_ms(setting, values, **pattern):
    """One step of a slider, and what Blender takes to add any object to the same file without a mirror."""
    parent, strokes = add_sketch(1000)
    adding = cpu_ms(lambda _: add_stroke(parent, strokes[0].data.copy()), 5)
    mirror = api.mirror_children(parent, **pattern)
    bpy.context.view_layer.update()
    return cpu_ms(lambda step: setattr(mirror, setting, values[step]), len(values)), adding


def many_parents(count):
    parents = [bpy.data.objects.new(f"Sketch {number:05}", None) for number in range(count)]
    for parent in parents:
        bpy.context.scene.collection.objects.link(parent)
        add_stroke(parent, ribbon())
    return lambda: list(map(api.mirror_children, parents))


def many_strokes(count):
    parent = api.add_sketch().parent
    return lambda: [api.add_stroke(parent) for _ in range(count)]


def many_plain_curves(count):
    """What Blender itself takes for the objects of `many_strokes`."""
    objects = bpy.context.scene.collection.objects
    curves = (bpy.data.curves.new("Stroke", "CURVE") for _ in range(count))
    return lambda: [objects.link(bpy.data.objects.new("Stroke", curve)) for curve in curves]


def many_newcomers(count):
    _, strokes = add_sketch(count)
    mirror = api.add_sketch()
    return lambda: mirror.add(strokes)


def many_cells(count):
    parent, _ = add_sketch(10)
    return lambda: api.mirror_children(parent, group="p1", repeat=(count // 10, 10))


def crowded_file(is_ours):
    """Times what a user does to other objects, in a file of 10,000 with one mirrored stroke."""
    parent, [stroke] = add_sketch(1)
    others = [bpy.data.objects.new(f"Other {number:05}", stroke.data) for number in range(10_000)]
    for other in others:
        bpy.context.scene.collection.objects.link(other)
    if is_ours:
        api.mirror_children(parent)
    else:
        stroke.modifiers.new("Mirror", "MIRROR").mirror_object = parent
    others[1].keyframe_insert("location", frame=1)
    bpy.context.view_layer.update()

    def select(step):
        bpy.ops.object.select_pattern(pattern=others[step].name, extend=False)

    def delete(step):
        bpy.data.objects.remove(others[-1 - step])

    figures = {
        "move": cpu_ms(lambda step: setattr(others[0], "location", (step + 1, 0, 0)), 9),
        "select": cpu_ms(select, 9),
        "recolor": cpu_ms(lambda step: setattr(others[0], "color", (step / 9, 0, 0, 1)), 9),
        "play": cpu_ms(lambda step: bpy.context.scene.frame_set(step + 2), 9),
        "add": cpu_ms(lambda _: add_stroke(None, stroke.data.copy()), 3),
        "delete": cpu_ms(delete, 3),
    }
    for _ in range(4):
        bpy.ops.ed.undo_push()
    return {**figures, "undo": cpu_ms(lambda _: bpy.ops.ed.undo(), 3)}


def rows():
    ours, peer = crowded_file(True), crowded_file(False)
    for work in ("recolor", "add", "undo"):
        name = f"One mirror among 10,000 objects: {work}"
        yield Row(name, "a Mirror modifier", ours[work], peer[work], 1.3, "CPU ms")
    for setting, values, group in (
        ("order", range(5, 12), "Cnv"),
        ("repeat", [(n, 3) for n in range(1, 6)], "p4"),
    ):
        work = f"Mirror, 1,000 strokes: one step of {setting.title()}"
        yield Row(
            work, "adding an object, with no mirror", *drag_ms(setting, values, group=group), 2, "CPU ms"
        )
    yield from growth("Mirror {:,} parents", many_parents, 100)
    yield from growth("Add {:,} strokes", many_strokes, 100)
    for row in growth("Blender alone: add {:,} empty curves", many_plain_curves, 100):
        yield row._replace(target=None)
    yield from growth("Add {:,} objects to a mirror", many_newcomers, 300)
    yield from growth("Repeat a wallpaper {:,} times", many_cells, 300)
    for count, rounds in ((1000, 5), (10_000, 1)):
        ours, peer = medians(count, rounds)
        for work, target in TARGETS.items():
            unit = "MB" if work == "Extra memory" else "CPU ms"
            yield Row(
                f"Mirror, {count:,} strokes: {work.lower()}", PEER, ours[work], peer[work], target, unit
            )
        work = f"Mirror, {count:,} strokes: move the parent"
        yield Row(work, "no mirror at all", ours["Move the parent"], ours["Unmirrored"], 1.3, "CPU ms")
    yield Row("An update of 10,000 objects with no mirror", "the budget", idle_ms(), 0.1, 1, "CPU ms")


if __name__ == "__main__":
    print(json.dumps(measure(int(sys.argv[1]), sys.argv[2] == "1")))
