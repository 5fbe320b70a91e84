"""Settings in the interface: as an operator's properties, and as a panel's rows."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from inspect import get_annotations
from typing import TypeVar, cast

import bpy
from bpy.types import Operator, UILayout

from ..blender import ui
from ..blender.context import Context, current, metres_per_unit
from ..blender.handlers import cache_of
from ..blender.registry import while_enabled
from ..blender.undo import record_setting
from ..core.errors import CurvedScreenError
from .setting import Setting, View
from .socket_spec import Stored

O = TypeVar("O", bound=type[Operator])  # noqa: E741

_DIGITS = {"DISTANCE": 5, "ANGLE": 4}
# Blender drags a length in steps of its own unit, so each has a field for metres, centimetres and millimetres.
_UNITS = {"": 1, "_cm": 100, "_mm": 1000}


def field(setting: Setting[Stored], **changes: object) -> Stored:
    """Defines a setting's `bpy.props`. Its limits are soft, so that a bad value is refused and not clamped."""
    socket_spec, count = setting.socket_specs[0], len(setting.socket_specs)
    arguments: dict[str, object] = {"name": setting.label, "description": socket_spec.description}
    kind = (
        "Enum"
        if socket_spec.choices
        else {"Flag": "Bool", "Color": "FloatVector"}.get(socket_spec.kind, socket_spec.kind)
    )
    if socket_spec.default is not None:
        arguments["default"] = (
            socket_spec.default if count == 1 else [each.default for each in setting.socket_specs]
        )
    if socket_spec.choices:
        arguments["items"] = socket_spec.items
    elif socket_spec.kind == "Color":
        arguments.update(subtype="COLOR", default=socket_spec.default[:3], min=0, soft_max=1)
    elif kind in ("Float", "Int"):
        arguments.update({f"soft_{end}": limit for end, limit in socket_spec.limits.items()})
        if socket_spec.subtype:
            arguments["subtype"] = socket_spec.subtype
        if socket_spec.subtype in _DIGITS:
            arguments["precision"] = _DIGITS[socket_spec.subtype]
    if count > 1:
        kind, arguments["size"] = f"{kind}Vector", count
        arguments["subtype"] = "XYZ_LENGTH" if socket_spec.subtype == "DISTANCE" else "NONE"
    return getattr(bpy.props, f"{kind}Property")(**{**arguments, **socket_spec.ui_options, **changes})


def takes(view: type[View], *names: str, **changes: object) -> Callable[[O], O]:
    """Gives an operator these settings as properties, or all of the view's. `given` reads them back."""

    def add(operator: O) -> O:
        fields = {name: field(view.setting(name), **changes) for name in names or view.settings()}
        operator.__annotations__ = {**fields, **get_annotations(operator)}
        return operator

    return add


def given(operator: Operator, view: type[View]) -> dict[str, Stored]:
    """Returns the settings that the user or the script has set on the operator."""
    names = [name for name in view.settings() if name in operator.properties.bl_rna.properties]
    return {name: getattr(operator, name) for name in names if operator.properties.is_property_set(name)}


@dataclass
class _Refusal:
    """The last refusal of a field. A field can't report an error, so its row shows it until the next change."""

    fields: "Fields | None" = None
    object_uid: int = 0
    setting: str = ""
    message: str = ""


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

        @while_enabled
        def _() -> Iterator[None]:
            fields = {
                each + (f"_in{unit}" if unit else ""): self._proxy(setting, per_metre)
                for each, setting in view.settings().items()
                for unit, per_metre in _UNITS.items()
                if not unit or setting.socket_specs[0].subtype == "DISTANCE"
            }
            members = {"__annotations__": {**fields, **extra}, "fields": self}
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
        """Draws one aligned column of rows. `exact` ones show five digits, not three, but take no keyframes."""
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
            if cache_of(_Refusal).setting == name and (message := self.refusal()):
                ui.paragraph(context, column, message, icon="ERROR")

    def refusal(self) -> str | None:
        """Says why the last change to the active object was refused, for rows that `draw` doesn't make."""
        last = cache_of(_Refusal)
        return last.message if last.fields is self and last.object_uid == _active_uid() else None

    def _proxy(self, setting: Setting[Stored], per_metre: int = 1) -> Stored:
        socket_spec = setting.socket_specs[0]
        blank = "" if socket_spec.kind == "String" else (0,) * 3 if socket_spec.kind == "Color" else 0
        blank = blank if len(setting.socket_specs) == 1 else (blank,) * len(setting.socket_specs)  # type: ignore[assignment]

        def get(_: object) -> Stored:
            try:
                view = self.active(current())
                value = getattr(view, setting.name) if view else None
            except CurvedScreenError:
                # Blender's data browser reads every field, also those that don't apply.
                value = None
            if value is None:
                return blank
            return socket_spec.numbers[str(value)] if socket_spec.choices else value

        def set_(_: object, value: Stored) -> None:
            last = cache_of(_Refusal)
            last.fields = None
            if socket_spec.choices:
                value = next(name for name, number in socket_spec.numbers.items() if number == value)
            try:
                if not (view := self.active(current())):
                    raise CurvedScreenError(f"The active object has no {setting.label}")
                setattr(view, setting.name, value)
                record_setting()
            except CurvedScreenError as error:
                if bpy.app.background:
                    raise
                last.fields, last.object_uid = self, _active_uid()
                last.setting, last.message = setting.name, str(error)

        step = (
            {"step": min(cast(float, socket_spec.ui_options.get("step", 1)) * per_metre, 1000)}
            if per_metre > 1
            else {}
        )
        return field(setting, get=get, set=set_, options=set(), **step)


def _unit_of(setting: Setting[Stored]) -> str:
    unit = min(_UNITS, key=lambda each: abs(math.log(_UNITS[each] * metres_per_unit())))
    return f"_in{unit}" if unit and setting.socket_specs[0].subtype == "DISTANCE" else ""


def _active_uid() -> int:
    obj = current().object
    return obj.session_uid if obj else 0


def _part_label(label: str, place: int, count: int) -> str:
    if count == 1:
        return label
    return "XYZW"[place] if place else f"{label} X"
