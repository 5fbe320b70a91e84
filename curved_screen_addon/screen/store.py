"""A screen's modifier inputs and table, in real sizes."""

import math
from collections.abc import Iterable, Mapping

from bpy.types import Object

from ..blender.checks import require_unlinked
from ..blender.versions import all_curves
from ..core.errors import CurvedScreenError
from ..core.segments import whole_columns
from ..nodes.modifier import Inputs
from ..nodes.socket_spec import Stored
from ..nodes.tree import TreeSpec
from .applied_scale import SCALABLE, AppliedScale, applied_scale
from .groups.inputs import MOST_CABINETS, SECTION_CABINET, SIDES, wing_names
from .groups.profile import SECTION
from .groups.wall import WALL
from .kinds import Values
from .table import Rows, read_table, write_table

_SIZED_FOR = SECTION_CABINET.name


class ScreenInputs(Inputs):
    """Reads and writes through any scale that is still in the base mesh. `stored` has the values as they are."""

    def __init__(self, obj: Object, spec: TreeSpec) -> None:
        super().__init__(obj, spec)
        self.stored = Inputs(obj, spec)

    def _scale(self, names: Iterable[str]) -> AppliedScale | None:
        return None if SCALABLE.isdisjoint(names) else applied_scale(self.stored)

    def read(self, *names: str) -> list[Stored]:
        values, scale = self.stored.read(*names), self._scale(names)
        return list(map(scale.value, names, values)) if scale else values

    def update(self, values: Mapping[str, object]) -> None:
        require_unlinked(self.owner)
        table = None
        if self.spec is WALL and any(name in ("Columns", "Rows") or "Width" in name for name in values):
            before, values = self.real_values(), self.checked(values)
            if cabinet := values.get("Cabinet Width"):
                sections, table = _resized_sections(self, before["Cabinet Width"], cabinet)
                values = {**sections, **values}
            require_few_cabinets(self.object, {**before, **values}, table or self.table)
        if scale := self._scale(values):
            values = {name: scale.inverse.value(name, value) for name, value in self.checked(values).items()}
        self.stored.update(values)
        if table:
            self.table = table

    def clamped(self) -> dict[str, Stored]:
        return self.stored.clamped()

    def real_values(self) -> dict[str, Stored]:
        """Returns every value within its limits, as a real size."""
        values, scale = self.clamped(), applied_scale(self.stored)
        return {name: scale.value(name, value) for name, value in values.items()} if scale else values

    def can_draw(self, name: str) -> bool:
        scale = self._scale([name])
        return super().can_draw(name) and not (scale and scale.factor(name) != 1)

    @property
    def table(self) -> Rows:
        rows = read_table(self.stored)
        return scale.table(rows) if rows and (scale := applied_scale(self.stored)) else rows

    @table.setter
    def table(self, rows: Rows) -> None:
        scale = applied_scale(self.stored)
        write_table(self.stored, scale.inverse.table(rows) if scale else rows)


def follow_cabinet(wall: ScreenInputs) -> None:
    """Keeps the sections' columns and joints after Cabinet Width was changed in the modifier's own field."""
    if not wall.slots([_SIZED_FOR])[0]:
        return
    before, cabinet = wall[_SIZED_FOR], wall.socket_spec("Cabinet Width").clamped(wall["Cabinet Width"])
    if wall.path("Cabinet Width") in {curve.data_path for curve in all_curves(wall.object)}:
        # What a frame shows must not depend on the frames that were shown before.
        wall[_SIZED_FOR] = 0
    elif not math.isclose(before, cabinet, rel_tol=1e-6):
        sections, table = _resized_sections(wall, before or cabinet, cabinet)
        wall.update(sections)
        if table:
            wall.table = table


def _resized_sections(wall: ScreenInputs, before: float, cabinet: float) -> tuple[dict[str, float], Rows]:
    """Returns the inputs and any new table that keep each section's columns and joints with another cabinet."""

    def resized(width: float, radius: float, hinge: float, gap: float) -> tuple[float, ...]:
        return float(whole_columns(width, before)) * cabinet, radius * cabinet / before, hinge, gap

    # A linked file may be from before this input was added.
    values = {_SIZED_FOR: cabinet} if wall.slots([_SIZED_FOR])[0] else {}
    if cabinet == before:
        return values, {}
    for names in map(wing_names, SIDES):
        values.update(zip(names, resized(*wall.read(*names)), strict=True))
    return values, {key: resized(*row) if key[0] == SECTION else row for key, row in wall.table.items()}


def require_few_cabinets(wall: Object, values: Values, table: Rows) -> None:
    further = [row[0] for key, row in table.items() if key[0] == SECTION]
    widths = [values["Left Width"], values["Right Width"], *further]
    columns = values["Columns"] + sum(round(width / values["Cabinet Width"]) for width in widths)
    if (count := columns * values["Rows"]) > MOST_CABINETS:
        raise CurvedScreenError(f'"{wall.name}" can have at most {MOST_CABINETS:,} cabinets, not {count:,}')
