"""Timing, and the row that a benchmark reports."""

import ctypes
import gc
import re
import statistics
import time
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

import bpy
import numpy as np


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


def status_mb(name):
    return int(re.search(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def cost(prepare, size):
    """The CPU time of the job that `prepare(size)` returns, with the update after it, and its peak of extra memory."""
    empty_file()
    job = prepare(size)
    bpy.context.view_layer.update()
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    # This sets the peak back to what is held now.
    Path("/proc/self/clear_refs").write_text("5")
    held, start = status_mb("VmRSS"), time.process_time()
    job()
    bpy.context.view_layer.update()
    return (time.process_time() - start) * 1000, status_mb("VmHWM") - held


def growth(work, prepare, size, rounds=3):
    """Rows for time and memory at ten times `size`, against `size`. `work` has a place for the number."""
    cost(prepare, size)
    large, small = np.median([[cost(prepare, 10 * size), cost(prepare, size)] for _ in range(rounds)], axis=0)
    work = work.format(10 * size)
    yield Row(work, "a tenth as many", large[0], small[0], 12, "CPU ms")
    yield Row(f"{work}: peak memory", "a tenth as many", large[1], small[1], 12, "MB")
