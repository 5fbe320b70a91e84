"""Settings in the interface: as an operator's properties, and as a panel's rows."""

import math
from collections.abc import Callable, Iterator
from inspect import get_annotations
from typing import TypeVar, cast

import bpy
from bpy.types import Operator, UILayout

from ..core.errors import CurvedScreenError
from ..host import ui
from ..host.context import Context, current
from ..host.registry import while_enabled
from ..host.scene import metres_per_unit
from ..host.undo import record_setting
from .port import Stored
from .setting import Setting, View

O = TypeVar("O", bound=type[Operator])  # noqa: E741

_DIGITS = {"DISTANCE": 5, "ANGLE": 4}
# Blender drags a length in steps of its own unit, so each has a field for metres, centimetres and millimetres.
_UNITS = {"": 1, "_cm": 100, "_mm": 1000}


def field(setting: Setting[Stored], **changes: object) -> Stored:
    """The `bpy.props` definition. Its limits are soft, so that a bad value is refused, not quietly clamped."""
    port, count = setting.ports[0], len(setting.ports)
    arguments: dict[str, object] = {"name": setting.label, "description": port.description}
    kind = "Enum" if port.choices else {"Flag": "Bool", "Color": "FloatVector"}.get(port.kind, port.kind)
    if port.default is not None:
        arguments["default"] = port.default if count == 1 else [each.default for each in setting.ports]
    if port.choices:
        arguments["items"] = port.items
    elif port.kind == "Color":
        arguments.update(subtype="COLOR", default=port.default[:3], min=0, soft_max=1)
    elif kind in ("Float", "Int"):
        arguments.update({f"soft_{end}": limit for end, limit in port.limits.items()})
        arguments.update({"subtype": port.subtype} if port.subtype else {})
        arguments.update({"precision": _DIGITS[port.subtype]} if port.subtype in _DIGITS else {})
    if count > 1:
        kind, arguments["size"] = f"{kind}Vector", count
        arguments["subtype"] = "XYZ_LENGTH" if port.subtype == "DISTANCE" else "NONE"
    return getattr(bpy.props, f"{kind}Property")(**{**arguments, **port.feel, **changes})


def takes(view: type[View], *names: str, **changes: object) -> Callable[[O], O]:
    """Gives an operator these settings as properties, or all of the view's. `given` reads them back."""

    def add(operator: O) -> O:
        fields = {name: field(view.setting(name), **changes) for name in names or view.settings()}
        operator.__annotations__ = {**fields, **get_annotations(operator)}
        return operator

    return add


def given(operator: Operator, view: type[View]) -> dict[str, Stored]:
    """The settings that the user or the script has set on the operator."""
    names = [name for name in view.settings() if name in operator.properties.bl_rna.properties]
    return {name: getattr(operator, name) for name in names if operator.properties.is_property_set(name)}


class Fields:
    """Panel rows for the settings of the view that `active` gives.

    A stored value is drawn as itself, so it takes keyframes. Any other is a property of `scene.<name>` that
    stores nothing. On the scene, a change is an undo step, and also works on a library override.
    `extra` are further `bpy.props` of that group.
    """

    def __init__(
        self, name: str, view: type[View], active: Callable[[Context], View | None], **extra: object
    ) -> None:
        self.name, self.active = name, active
        # A field can't report an error, so its row shows it until the next change or another object.
        self._refusal: tuple[int, str, str] | None = None

        @while_enabled
        def _() -> Iterator[None]:
            fields = {
                each + (f"_in{unit}" if unit else ""): self._proxy(setting, per_metre)
                for each, setting in view.settings().items()
                for unit, per_metre in _UNITS.items()
                if not unit or setting.ports[0].subtype == "DISTANCE"
            }
            members = {"__annotations__": {**fields, **extra}}
            group = type(f"CURVED_SCREEN_PG_{name}", (bpy.types.PropertyGroup,), members)
            bpy.utils.register_class(group)
            setattr(bpy.types.Scene, name, bpy.props.PointerProperty(type=group))
            yield
            delattr(bpy.types.Scene, name)
            bpy.utils.unregister_class(group)

    def draw(
        self,
        layout: UILayout,
        *names: str,
        text: str | None = None,
        expand: bool = False,
        exact: bool = False,
    ) -> None:
        """One aligned column of rows. `exact` ones show five digits, not three, but take no keyframes."""
        context, column = current(), layout.column(align=True)
        view = self.active(context)
        assert view
        for name in names:
            setting = view.setting(name)
            label = setting.label if text is None else text
            if (
                not exact
                and setting.is_stored(view)
                and all(map(setting.store(view).can_draw, setting.names(view)))
            ):
                parts = setting.names(view)
                for place, part in enumerate(parts):
                    setting.store(view).draw(column, part, _part_label(label, place, len(parts)))
            else:
                row = column.row(align=True) if expand else column
                row.prop(
                    getattr(context.scene, self.name), name + _unit_of(setting), text=label, expand=expand
                )
            if self._refusal and self._refusal[:2] == (_active_uid(), name):
                ui.paragraph(context, column, self._refusal[2], icon="ERROR")

    def refusal(self) -> str | None:
        """Why the last change to the active object was refused, for rows that `draw` doesn't make."""
        return self._refusal[2] if self._refusal and self._refusal[0] == _active_uid() else None

    def _proxy(self, setting: Setting[Stored], per_metre: int = 1) -> Stored:
        port = setting.ports[0]
        blank = "" if port.kind == "String" else (0,) * 3 if port.kind == "Color" else 0
        blank = blank if len(setting.ports) == 1 else (blank,) * len(setting.ports)  # type: ignore[assignment]

        def get(_: object) -> Stored:
            try:
                view = self.active(current())
                value = getattr(view, setting.name) if view else None
            except CurvedScreenError:
                # Blender's data browser reads every field, also those that don't apply.
                value = None
            return blank if value is None else port.numbers[str(value)] if port.choices else value

        def set_(_: object, value: Stored) -> None:
            self._refusal = None
            if port.choices:
                value = next(name for name, number in port.numbers.items() if number == value)
            try:
                if not (view := self.active(current())):
                    raise CurvedScreenError(f"The active object has no {setting.label}")
                setattr(view, setting.name, value)
                record_setting()
            except CurvedScreenError as error:
                if bpy.app.background:
                    raise
                self._refusal = (_active_uid(), setting.name, str(error))

        step = {"step": min(cast(float, port.feel.get("step", 1)) * per_metre, 1000)} if per_metre > 1 else {}
        return field(setting, get=get, set=set_, options=set(), **step)


def _unit_of(setting: Setting[Stored]) -> str:
    unit = min(_UNITS, key=lambda each: abs(math.log(_UNITS[each] * metres_per_unit())))
    return f"_in{unit}" if unit and setting.ports[0].subtype == "DISTANCE" else ""


def _active_uid() -> int:
    obj = current().object
    return obj.session_uid if obj else 0


def _part_label(label: str, place: int, count: int) -> str:
    return label if count == 1 else "XYZW"[place] if place else f"{label} X"
