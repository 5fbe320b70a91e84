"""Keeps the handler from settling changes that are half done, or will be taken back."""

from collections.abc import Iterator
from contextlib import contextmanager

from .attachment.holding import let_go

_pauses: list[None] = []


@contextmanager
def paused(keep_holding: bool = False) -> Iterator[None]:
    if not keep_holding:
        let_go()
    _pauses.append(None)
    try:
        yield
    finally:
        _pauses.pop()


def is_paused() -> bool:
    return bool(_pauses)
