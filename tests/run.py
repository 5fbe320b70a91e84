"""Runs the suite inside Blender: blender -b --python tests/run.py [-- pytest arguments]"""

import importlib.util
import os
import site
import subprocess
import sys
import tomllib
import traceback
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def provide_test_tools():
    """The official Blender has pip and no pytest. The tools go to an ignored folder, not into Blender."""
    folder = ROOT / ".venvs" / f"blender-python-{sys.version_info.major}.{sys.version_info.minor}"
    site.addsitedir(str(folder))
    if not all(map(importlib.util.find_spec, ("pytest", "hypothesis"))):
        pins = tomllib.loads((ROOT / "pyproject.toml").read_text())["dependency-groups"]["test"]
        subprocess.run(
            [sys.executable, "-m", "pip", "install", "--upgrade", "--target", folder, *pins], check=True
        )
        importlib.invalidate_caches()


def main():
    os.chdir(ROOT)
    provide_test_tools()
    arguments = sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else []
    return importlib.import_module("pytest").main(arguments)


try:
    sys.exit(int(main()))
except Exception:  # noqa: BLE001
    # Blender exits 0 after a script that raises.
    traceback.print_exc()
    sys.exit(1)
