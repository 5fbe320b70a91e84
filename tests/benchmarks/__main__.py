"""Prints the `rows()` of every `bench_*.py`, or of those whose names contain an argument, as a table."""

import sys
from importlib import import_module
from pathlib import Path

import bpy

import curved_screen_addon

from .measure import empty_file

curved_screen_addon.register()
lines, missed = [], 0
for path in sorted(Path(__file__).parent.glob("bench_*.py")):
    if any(word in path.stem for word in sys.argv[1:] or [""]):
        empty_file()
        for row in import_module(f".{path.stem}", __package__).rows():
            ratio = row.ours / row.peer
            is_missed = row.target is not None and bool(ratio > row.target)
            missed += is_missed
            target = "" if row.target is None else f"≤ {row.target:.3g}{' MISSED' * is_missed}"
            figures = f"{row.ours:.4g} {row.unit} | {row.peer:.4g} {row.unit} | {ratio:.3g}"
            lines.append(f"| {row.work} | {row.peer_name} | {figures} | {target} |")
print(f"\nBlender {bpy.app.version_string}\n")
print("| Work | Peer | Ours | Peer's | Ratio | Target |\n|---|---|---|---|---|---|", *lines, sep="\n")
print(f"\n{missed} of {len(lines)} rows missed their target")
