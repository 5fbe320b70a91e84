"""Where settings are kept: on a modifier, on a material's nodes, or in an object's properties."""

import builtins
from abc import ABC, abstractmethod
from array import array
from collections.abc import Iterable, Mapping

from bpy.types import ID, Object, UILayout, bpy_struct

from ..blender.checks import has, require_editable, require_present, require_unlinked
from ..blender.context import sure
from ..core.errors import CurvedScreenError, checked_number
from .socket_spec import SocketSpec, Stored

# Blender's own limit.
LAST_FRAME = 1_048_574
# An owner and its property, as `layout.prop`, `keyframe_insert` and `driver_add` take them.
Slot = tuple["bpy_struct[object]", str]


class Store(ABC):
    """Values by their sockets' names. One that an older file lacks reads as its default."""

    def __init__(self, owner: ID, title: str, socket_specs: Iterable[SocketSpec]) -> None:
        self.owner = owner
        self.title = title
        self.socket_specs = {socket_spec.name: socket_spec for socket_spec in socket_specs}

    @property
    def object(self) -> Object:
        assert isinstance(self.owner, Object)
        return self.owner

    @abstractmethod
    def slots(self, names: Iterable[str]) -> list[Slot | None]:
        """Finds where each value is kept, or None for one that the file lacks."""

    @abstractmethod
    def make_slots(self, names: Iterable[str]) -> None:
        """Adds what the file lacks, or refuses. It runs before a write or a keyframe."""

    def check(self, values: Mapping[str, Stored]) -> None:  # noqa: B027
        """Refuses values that are good one by one, but not together."""

    def get(self, socket_spec: SocketSpec, slot: Slot) -> Stored:
        return socket_spec.decode(slot[0].path_resolve(slot[1]))

    def put(self, socket_spec: SocketSpec, slot: Slot, value: Stored) -> None:
        setattr(*slot, socket_spec.encode(value))

    def socket_spec(self, name: str) -> SocketSpec:
        if name not in self.socket_specs:
            raise CurvedScreenError(f"{self.title} has no setting {name}")
        return self.socket_specs[name]

    def __getitem__(self, name: str) -> Stored:
        return self.read(name)[0]

    def __setitem__(self, name: str, value: builtins.object) -> None:
        self.update({name: value})

    def read(self, *names: str) -> list[Stored]:
        require_present(self.owner)
        pairs = zip(map(self.socket_spec, names), self.slots(names), strict=True)
        return [self.get(socket_spec, slot) if slot else socket_spec.fallback for socket_spec, slot in pairs]

    def checked(self, values: Mapping[str, builtins.object]) -> dict[str, Stored]:
        return {name: self.socket_spec(name).checked(value) for name, value in values.items()}

    def update(self, values: Mapping[str, builtins.object]) -> None:
        """Sets all of the values or, if one is bad, none."""
        require_unlinked(self.owner)
        checked = self.checked(values)
        self.check(checked)
        for (name, value), slot in zip(checked.items(), self._made(checked), strict=True):
            # Writing the same value would make the viewport render anew.
            if not _is_same(self.get(self.socket_specs[name], slot), value):
                self.put(self.socket_specs[name], slot, value)

    def holds(self, values: Mapping[str, Stored]) -> bool:
        """Tells whether `update` would change nothing."""
        return all(map(_is_same, self.read(*values), values.values()))

    def slot(self, name: str) -> Slot:
        """Finds a value's slot for a keyframe or a driver, and makes it if the file lacks it."""
        require_present(self.owner)
        return self.slots([self.socket_spec(name).name])[0] or self._made([name])[0]

    def path(self, name: str) -> str:
        """Returns the data path from the data-block that holds the value."""
        owner, key = self.slot(name)
        if not key.startswith("["):
            return owner.path_from_id(key)
        return key if owner == owner.id_data else owner.path_from_id() + key

    def keyframe(self, names: Iterable[str], frame: float | None = None) -> None:
        require_unlinked(self.owner)
        when: dict[str, Stored] = (
            {} if frame is None else {"frame": checked_number("Frame", frame, -LAST_FRAME, LAST_FRAME)}
        )
        socket_specs = list(map(self.socket_spec, names))
        if fixed := [
            socket_spec.name
            for socket_spec in socket_specs
            if socket_spec.kind in ("String", "Object", "Collection")
        ]:
            raise CurvedScreenError(f"{fixed[0]} is not a setting that takes keyframes")
        for socket_spec, (owner, _) in zip(
            socket_specs, self._made([socket_spec.name for socket_spec in socket_specs]), strict=True
        ):
            assert owner.id_data
            owner.id_data.keyframe_insert(self.path(socket_spec.name), **when)

    def draw(self, layout: UILayout, name: str, text: str | None = None) -> None:
        """Draws the stored property itself, which takes keyframes and drivers."""
        if slot := self.slots([name])[0]:
            layout.prop(*slot, text=self.socket_spec(name).title if text is None else text)

    def can_draw(self, name: str) -> bool:
        """Tells whether the stored property reads as what it means."""
        socket_spec = self.socket_spec(name)
        is_coded = socket_spec.kind == "Flag" or (socket_spec.choices and socket_spec.kind != "Menu")
        return not is_coded and self.slots([name])[0] is not None

    def _made(self, names: Iterable[str]) -> list[Slot]:
        if None in (slots := self.slots(names)):
            self.make_slots(names)
            slots = self.slots(names)
        return [slot for slot in slots if slot]


class Properties(Store):
    """Custom properties of an object, for what has no modifier. They take keyframes and overrides."""

    def key(self, name: str) -> str:
        return f"curved_screen_{name.lower().replace(' ', '_')}"

    def slots(self, names: Iterable[str]) -> list[Slot | None]:
        return [
            (self.object, f'["{key}"]') if has(self.object, key) else None for key in map(self.key, names)
        ]

    def make_slots(self, names: Iterable[str]) -> None:
        for socket_spec in map(self.socket_spec, names):
            if not has(self.object, key := self.key(socket_spec.name)):
                require_editable(self.object)[key] = socket_spec.encode(socket_spec.default)
                sure(self.object.id_properties_ui(key)).update(**_interface(socket_spec))
                self.object.property_overridable_library_set(f'["{key}"]', True)

    def get(self, socket_spec: SocketSpec, slot: Slot) -> Stored:
        return socket_spec.decode(self.object[self.key(socket_spec.name)])

    def put(self, socket_spec: SocketSpec, slot: Slot, value: Stored) -> None:
        self.object[self.key(socket_spec.name)] = socket_spec.encode(value)
        self.object.update_tag()

    def can_draw(self, name: str) -> bool:
        return self.slots([name])[0] is not None


def _is_same(stored: Stored, value: Stored) -> bool:
    """Compares two values. Blender keeps most numbers in 32 bits."""
    if isinstance(value, tuple):
        return all(map(_is_same, stored, value))
    return bool(stored == value or (isinstance(value, float) and stored == array("f", [value])[0]))


def _interface(socket_spec: SocketSpec) -> dict[str, Stored]:
    interface = {
        "description": socket_spec.description,
        "default": socket_spec.encode(socket_spec.default),
        **socket_spec.ui_options,
    }
    if socket_spec.choices:
        return {**interface, "items": [(*item[:3], 0, item[3]) for item in socket_spec.items]}
    return {
        **interface,
        **socket_spec.limits,
        **({"subtype": socket_spec.subtype} if socket_spec.subtype else {}),
    }
