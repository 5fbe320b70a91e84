"""The classes, menus and overlays of the add-on. Modules declare them on import, and they go in reverse."""

import atexit
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Literal, TypeVar

import bpy

from . import handlers

F = TypeVar("F", bound=Callable[..., object])

_hooks: list[Callable[[], AbstractContextManager[None]]] = []
_undo = ExitStack()
gltf_extensions: list[type] = []


def while_enabled(hook: Callable[[], Iterator[None]]) -> None:
    """Declares a generator that runs up to its `yield` when the add-on is enabled, and on when it is disabled."""
    _hooks.append(contextmanager(hook))


def in_menu(name: str) -> Callable[[F], F]:
    """Appends a draw function to one of Blender's menus."""

    def declare(draw: F) -> F:
        @while_enabled
        def _() -> Iterator[None]:
            getattr(bpy.types, name).append(draw)
            yield
            getattr(bpy.types, name).remove(draw)

        return draw

    return declare


def in_viewport(stage: Literal["POST_VIEW", "POST_PIXEL"] = "POST_VIEW") -> Callable[[F], F]:
    def declare(draw: F) -> F:
        @while_enabled
        def _() -> Iterator[None]:
            handle = bpy.types.SpaceView3D.draw_handler_add(draw, (), "WINDOW", stage)
            yield
            bpy.types.SpaceView3D.draw_handler_remove(handle, "WINDOW")

        return draw

    return declare


def in_gltf_export(extension: type) -> type:
    """Declares a class with hooks for Blender's glTF exporter, which asks the enabled add-ons for them."""
    gltf_extensions.append(extension)
    return extension


def add_properties(owner: type, **properties: object) -> None:
    """Gives one of Blender's types these `bpy.props`."""

    @while_enabled
    def _() -> Iterator[None]:
        for name, definition in properties.items():
            setattr(owner, name, definition)
        yield
        for name in properties:
            delattr(owner, name)


def enable(package: str) -> None:
    """Registers every class of the package whose name starts with CURVED_SCREEN_."""
    modules = [module for name, module in sorted(sys.modules.items()) if name.startswith(f"{package}.")]
    classes = {
        name: cls for each in modules for name, cls in vars(each).items() if name.startswith("CURVED_SCREEN_")
    }

    def rank(cls: type) -> int:
        """Puts property groups before their users, and panels before their children."""
        parent = classes.get(getattr(cls, "bl_parent_id", ""))
        return rank(parent) + 1 if parent else int(not issubclass(cls, bpy.types.PropertyGroup))

    for cls in sorted(classes.values(), key=rank):
        bpy.utils.register_class(cls)
        _undo.callback(bpy.utils.unregister_class, cls)
    for hook in _hooks:
        _undo.enter_context(hook())
    handlers.listen()
    if not bpy.app.binary_path:
        # The bpy wheel hangs at exit while it holds a class.
        atexit.register(disable)


def disable() -> None:
    atexit.unregister(disable)
    _undo.close()
    handlers.stop_listening()
