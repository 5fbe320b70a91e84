"""The live mirror. `plan` says what should exist, `sync` makes it so, and `watch` decides when."""

import bpy

from . import operators, overlay, panels, properties, watch

_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    (*operators.CLASSES, *panels.CLASSES)
)


def register() -> None:
    properties.register()
    _register_classes()
    overlay.register()
    watch.start()


def unregister() -> None:
    watch.stop()
    overlay.unregister()
    _unregister_classes()
    properties.unregister()
