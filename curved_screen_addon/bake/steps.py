"""Long work as a generator, so that a button can show its progress and stop it between two steps."""

from collections.abc import Generator
from typing import TypeVar, cast

T = TypeVar("T")
# Yields what it is about to do, and returns its result. Closing it takes back what it has done.
Steps = Generator[str, None, T]


def finish(steps: Steps[T]) -> T:
    """Does all the steps at once."""
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return cast(T, end.value)
