"""The one declaration of a setting. Its API attribute, keyframes, operator property and panel row follow."""

from collections.abc import Callable, Mapping
from difflib import get_close_matches
from inspect import get_annotations, getattr_static, getmembers_static
from types import GenericAlias
from typing import TYPE_CHECKING, ClassVar, Generic, Self, TypeVar, overload

from bpy.types import ID

from ..core.errors import CurvedScreenError, checked_count, checked_numbers
from .socket_spec import SocketSpec, Stored
from .store import Store

T = TypeVar("T")
V = TypeVar("V", bound="View")


class SettingOf(Generic[V, T]):
    """An attribute of a `View`: one stored value, or several as a tuple. `store` names the view's `Store`.

    To compute it from other values instead, use `computed`. `parse` turns what people type into a value.
    """

    if not TYPE_CHECKING:
        # Generic's own caches the class, and with it `bpy`, past shutdown. The 4.5 wheel then never exits.
        __class_getitem__ = classmethod(GenericAlias)

    def __init__(
        self,
        *socket_specs: SocketSpec,
        store: str = "inputs",
        label: str = "",
        parse: Callable[[Stored], object] = lambda value: value,
    ) -> None:
        self.socket_specs, self.store_name, self.parse = socket_specs, store, parse
        self.label = label or socket_specs[0].title

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    # At run time, typing would keep these too.
    if TYPE_CHECKING:

        @overload
        def __get__(self, view: None, owner: type | None = None) -> Self: ...
        @overload
        def __get__(self, view: V, owner: type | None = None) -> T: ...

    def __get__(self, view: V | None, owner: type | None = None) -> "T | Self":
        return self if view is None else self.read(view)

    def __set__(self, view: V, value: object) -> None:
        self.write(view, self.checked(value))

    def checked(self, value: object) -> Stored:
        value = self.parse(value)
        if len(self.socket_specs) == 1:
            return self.socket_specs[0].checked(value)
        parts = checked_numbers(self.label, value, len(self.socket_specs))
        return tuple(
            socket_spec.checked(part) for socket_spec, part in zip(self.socket_specs, parts, strict=True)
        )

    def store(self, view: V) -> Store:
        store: Store = getattr(view, self.store_name)
        return store

    def names(self, view: V) -> list[str]:
        """Lists the names that the values have in the store."""
        return [view.stored_name(socket_spec) for socket_spec in self.socket_specs]

    def keyed(self, view: V) -> tuple[Store, list[str]]:
        """Finds the stored values that take this setting's keyframes."""
        return self.store(view), self.names(view)

    def is_stored(self, view: V) -> bool:
        return True

    def read(self, view: V) -> T:
        values = self.store(view).read(*self.names(view))
        value: T = values[0] if len(values) == 1 else tuple(values)  # type: ignore[assignment]
        return value

    def write(self, view: V, value: Stored) -> None:
        self.store(view).update(self.spread(view, value))

    def spread(self, view: V, value: Stored) -> dict[str, Stored]:
        return dict(zip(self.names(view), value if len(self.socket_specs) > 1 else [value], strict=True))


# A setting that any view can have. One that needs more of its view subclasses `SettingOf[ThatView, T]`.
Setting = SettingOf[Stored, T]


class Computed(Setting[T]):
    """A setting that is worked out from others, as a `property` is. `keys` names the one that is keyed for it."""

    def __init__(
        self, read: Callable[[Stored], T], keys: str, *socket_specs: SocketSpec, **options: Stored
    ) -> None:
        super().__init__(*socket_specs, **options)
        self._read, self._keys = read, keys
        self._write: Callable[[Stored, T], None] | None = None

    def setter(self, write: Callable[[Stored, T], None]) -> Callable[[Stored, T], None]:
        """Declares how the setting is written. Name the function `_set_…`, so that it doesn't hide the setting."""
        self._write = write
        return write

    def keyed(self, view: "View") -> tuple[Store, list[str]]:
        if not self._keys:
            raise CurvedScreenError(f"{self.name!r} is not a setting that takes keyframes")
        return view.setting(self._keys).keyed(view)

    def is_stored(self, view: "View") -> bool:
        return False

    def read(self, view: "View") -> T:
        return self._read(view)

    def write(self, view: "View", value: Stored) -> None:
        if not self._write:
            raise CurvedScreenError(f"{self.label} follows from other settings, and can't be set")
        self._write(view, value)


def computed(
    *socket_specs: SocketSpec, keys: str = "", **options: Stored
) -> Callable[[Callable[[Stored], T]], Computed[T]]:
    return lambda read: Computed(read, keys, *socket_specs, **options)


class NotSettableError(CurvedScreenError, AttributeError):
    """A misspelt or read-only attribute."""


class View:
    """Base of the API's classes. They hold no values: each is read from the file when it is asked for.

    Any other attribute needs an annotation in the class, or setting it is refused as misspelt.
    """

    _declared: ClassVar[frozenset[str]] = frozenset()

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls._declared = frozenset(name for each in cls.__mro__ for name in get_annotations(each))

    @classmethod
    def settings(cls) -> dict[str, Setting[Stored]]:
        members = getmembers_static(cls, lambda member: isinstance(member, SettingOf))
        return {name: member for name, member in members if not name.startswith("_")}

    @classmethod
    def setting(cls, name: str) -> Setting[Stored]:
        found = getattr_static(cls, name, None) if isinstance(name, str) else None
        if isinstance(found, SettingOf):
            return found
        if found is None:
            raise cls._misspelt(name)
        raise CurvedScreenError(f"{name!r} is not a setting that takes keyframes")

    def stored_name(self, socket_spec: SocketSpec) -> str:
        return socket_spec.name

    def update(self, values: Mapping[str, object]) -> None:
        """Sets several settings in turn. Each value is checked before any is written."""
        if not isinstance(values, Mapping):
            raise CurvedScreenError(f"Expected a dict of settings, not {values!r}")
        checked = {name: self.setting(name).checked(value) for name, value in values.items()}
        for name, value in checked.items():
            self.setting(name).write(self, value)

    def keyframe(self, setting: str, frame: float | None = None) -> None:
        """Keys a setting's present value, on the current frame unless one is given."""
        store, names = self.setting(setting).keyed(self)
        store.keyframe(names, frame)

    def data_path(self, setting: str, index: int = 0) -> str:
        """Returns the path for `driver_add` of `data_block(setting)`. `index` picks one number of a pair."""
        store, names = self.setting(setting).keyed(self)
        return store.path(names[checked_count(f"The index of {setting}", index, 0, len(names) - 1)])

    def data_block(self, setting: str) -> ID:
        """Returns what holds a setting and its keyframes: the object, or the node tree of its material."""
        store, names = self.setting(setting).keyed(self)
        block = store.slot(names[0])[0].id_data
        assert block
        return block

    @classmethod
    def _misspelt(cls, name: object) -> NotSettableError:
        close = get_close_matches(str(name), [each for each in dir(cls) if not each.startswith("_")], 1)
        advice = f": did you mean {close[0]!r}?" if close else ""
        return NotSettableError(f"{cls.__name__} has no setting {name!r}{advice}")

    # Hidden from mypy, which would let any name through.
    if not TYPE_CHECKING:

        def __setattr__(self, name: str, value: object) -> None:
            member = getattr(type(self), name, None)
            is_settable = hasattr(member, "__set__") and getattr(member, "fset", 1) is not None
            if not is_settable:
                is_declared = name in self._declared
                if not is_declared and member is None:
                    raise self._misspelt(name)
                if not is_declared or not isinstance(value, type(vars(self).get(name, value))):
                    raise NotSettableError(f"{type(self).__name__}.{name} can't be set to {value!r}")
            super().__setattr__(name, value)
