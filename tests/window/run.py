"""Runs every `test_*` generator in the `window_*.py` files, or those whose names contain an argument."""

import os
import sys
import traceback
from importlib import import_module
from pathlib import Path

FOLDER = Path(__file__).resolve().parent


def main():
    sys.path.insert(0, str(FOLDER.parents[1]))
    import_module("curved_screen_addon").register()
    wanted = sys.argv[sys.argv.index("--") + 1 :] or [""]
    tests = [
        test
        for path in sorted(FOLDER.glob("window_*.py"))
        for name, test in vars(import_module(f"tests.window.{path.stem}")).items()
        if name.startswith("test_") and any(word in f"{path.stem}.{name}" for word in wanted)
    ]
    import_module("tests.window.driver").play(tests)


try:
    main()
except Exception:  # noqa: BLE001
    # Blender would keep its window open.
    traceback.print_exc()
    os._exit(1)
