"""Runs Blender's own exporters on objects that are in no scene."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from operator import attrgetter
from pathlib import Path

import bpy
from bpy.types import Object

from ..blender.context import current, sure
from ..blender.evaluation import gathered
from ..blender.scratch import Scratch
from ..core.errors import CurvedScreenError

_ADD_ONS = {"export_scene.gltf": "glTF 2.0 format", "export_scene.fbx": "FBX format"}


def run_exporter(name: str, objects: Iterable[Object], path: Path, **options: object) -> None:
    if name in _ADD_ONS and name.partition(".")[2] not in dir(bpy.ops.export_scene):
        raise CurvedScreenError(f'Enable the add-on "{_ADD_ONS[name]}" in Blender\'s preferences')
    with gathered(objects, path.stem) as collection:
        try:
            attrgetter(name)(bpy.ops)(filepath=str(path), collection=collection.name, **options)
        except RuntimeError as error:
            # The message is a whole traceback, and ends with our own line.
            causes = re.findall(r"^(?:\w*Error|Exception): (?!Python: )(.+)", str(error), re.MULTILINE)
            cause = causes[-1] if causes else str(error).strip()
            raise CurvedScreenError(f"Blender's exporter failed: {cause}") from error


@contextmanager
def in_empty_scene() -> Iterator[None]:
    """Switches to an empty scene, for writing many files: an exporter evaluates its whole scene each time."""
    units = sure(current().scene.unit_settings)
    with Scratch() as scratch:
        scene = scratch.add(bpy.data.scenes.new("Export"))
        with current().temp_override(scene=scene, view_layer=scene.view_layers[0]):
            # Setting a unit system resets the units of the context's scene, whichever scene it is set on.
            for name in ("system", "scale_length"):
                setattr(scene.unit_settings, name, getattr(units, name))
            yield
