"""Timing, and the row that a benchmark reports."""

import statistics
import time
from functools import partial
from itertools import count
from typing import NamedTuple

import bpy


class Row(NamedTuple):
    """`ours / peer` must not pass `target`. Without a target the row is for information."""

    work: str
    peer_name: str
    ours: float
    peer: float
    target: float | None
    unit: str = "ms"


def empty_file():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def milliseconds(work):
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def alternating_ms(*works, repeats=9):
    """The median time of each `work(step)`. They take turns, so a busy moment weighs on all alike."""
    rounds = [[milliseconds(partial(work, step)) for work in works] for step in range(repeats + 1)]
    return [statistics.median(times) for times in zip(*rounds[1:], strict=True)]


def median_ms(work, repeats=9):
    """The median time of `work(step)`, after one run to warm up."""
    steps = count()
    work(next(steps))
    return statistics.median(milliseconds(lambda: work(next(steps))) for _ in range(repeats))
