"""What works with a screen's curve in the viewport: gizmos, the overlay, Pick Pixel and the collider."""

from . import gizmos, operators, overlay, panels

_MODULES = (operators, gizmos, overlay, panels)


def register() -> None:
    for module in _MODULES:
        module.register()


def unregister() -> None:
    for module in reversed(_MODULES):
        module.unregister()
