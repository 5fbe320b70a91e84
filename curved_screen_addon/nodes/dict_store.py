"""Settings that are kept together in one custom property."""

from collections.abc import Iterable, Mapping

from bpy.types import ID

from ..blender.checks import require_present, require_unlinked
from ..core.errors import CurvedScreenError
from .socket_spec import SocketSpec, Stored
from .store import Slot, Store


class DictStore(Store):
    """A dict property, which holds values as scripts see them. They take no keyframes.

    A subclass whose dict lies deeper, or has other keys, overrides `load` and `save`.
    """

    def __init__(self, owner: ID, title: str, specs: Iterable[SocketSpec], key: str) -> None:
        super().__init__(owner, title, specs)
        self.key = key

    def load(self) -> dict[str, Stored]:
        """Returns the stored values, by the names of their specs."""
        return dict(self.owner[self.key].to_dict())

    def save(self, values: dict[str, Stored]) -> None:
        """Stores all of the values: those that `load` gave, with the changes."""
        self.owner[self.key] = values

    def read(self, *names: str) -> list[Stored]:
        require_present(self.owner)
        values = self.load()
        return [values.get(name, self.socket_spec(name).fallback) for name in names]

    def update(self, values: Mapping[str, object]) -> None:
        require_unlinked(self.owner)
        checked = self.checked(values)
        self.check(checked)
        self.save({**self.load(), **checked})

    def slots(self, names: Iterable[str]) -> list[Slot | None]:
        return [None for _ in names]

    def make_slots(self, names: Iterable[str]) -> None:
        raise CurvedScreenError(f"{next(iter(names))} is not a setting that takes keyframes")
