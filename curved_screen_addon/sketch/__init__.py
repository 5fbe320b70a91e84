"""The live mirror. `plan` says what should exist, `sync` makes it so, and `watch` decides when."""

from . import watch


def register() -> None:
    watch.start()


def unregister() -> None:
    watch.stop()
