"""python -m docs.scenes demo | pictures [NAME ...]"""

import sys
from importlib import import_module
from pathlib import Path

import bpy

from . import studio

FOLDER = Path(__file__).parent


def draw(name: str, path: Path) -> None:
    """A scene is a module with a `build`. One that also has a `render` makes its picture itself."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = import_module(f".{name.replace('-', '_')}", __package__)
    scene.build()
    getattr(scene, "render", studio.render)(path)


def demo() -> None:
    folder = FOLDER.parents[1] / "build"
    folder.mkdir(exist_ok=True)
    draw("demo", folder / "demo.png")
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "demo.blend"))
    print(f"Saved {folder / 'demo.blend'} and {folder / 'demo.png'}")


def pictures(names: list[str]) -> None:
    modules = (import_module(f".{path.stem}", __package__) for path in sorted(FOLDER.glob("[a-z]*.py")))
    scenes = {module.__name__.split(".")[-1].replace("_", "-"): module for module in modules}
    for name in names or [name for name, module in scenes.items() if hasattr(module, "build")]:
        draw(name, FOLDER.parent / "pictures" / f"{name}.jpg")


import_module("curved_screen_addon").register()
if sys.argv[1] == "demo":
    demo()
else:
    pictures(sys.argv[2:])
