"""Curved screens, LED walls and a live mirror. Scripts use `api`."""

import pkgutil
from importlib import import_module
from types import ModuleType

# Blender's glTF exporter looks for this name.
glTF2ExportUserExtensions: list[type] = []


def _load() -> ModuleType:
    """Imports every module, which declares its classes and node groups. This is late, so `core` needs no Blender."""
    # The wheel has Blender's other modules only once bpy is imported.
    import_module("bpy")
    for module in pkgutil.walk_packages(__path__, f"{__name__}."):
        if module.name != f"{__name__}.api":
            import_module(module.name)
    return import_module(".blender.registry", __name__)


def listen() -> None:
    """Keeps files up to date, without the buttons. A script gets this by importing `api`."""
    _load().handlers.listen()


def register() -> None:
    registry = _load()
    registry.enable(__name__)
    glTF2ExportUserExtensions[:] = registry.gltf_extensions


def unregister() -> None:
    _load().disable()
