"""A screen's modifier inputs and table, in real sizes."""

from collections.abc import Iterable, Mapping

from bpy.types import Object

from ..blender.checks import require_unlinked
from ..core.errors import CurvedScreenError
from ..core.segments import whole_columns
from ..nodes.modifier import Inputs
from ..nodes.socket_spec import Stored
from ..nodes.tree import TreeSpec
from .applied_scale import SCALABLE, AppliedScale, applied_scale
from .groups.inputs import MOST_CABINETS, SIDES, wing_names
from .groups.profile import SECTION
from .kinds import WALL_KIND, Values
from .table import Rows, read_table, write_table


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
        if self.spec is WALL_KIND.spec and any(
            name in ("Columns", "Rows") or "Width" in name for name in values
        ):
            before, values = self.real_values(), self.checked(values)
            if values.get("Cabinet Width", before["Cabinet Width"]) != before["Cabinet Width"]:
                wings, table = _with_cabinet(before, self.table, values["Cabinet Width"])
                values = {**wings, **values}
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


def _with_cabinet(values: Values, table: Rows, cabinet: float) -> tuple[Values, Rows]:
    """Returns the inputs and rows that give each section the columns and joints it has, with this cabinet."""

    def section(width: float, radius: float, hinge: float, gap: float) -> tuple[float, ...]:
        columns = float(whole_columns(width, values["Cabinet Width"]))
        return columns * cabinet, radius * cabinet / values["Cabinet Width"], hinge, gap

    wings: dict[str, float] = {}
    for names in map(wing_names, SIDES):
        wings.update(zip(names, section(*(values[name] for name in names)), strict=True))
    return wings, {key: section(*row) if key[0] == SECTION else row for key, row in table.items()}


def require_few_cabinets(wall: Object, values: Values, table: Rows) -> None:
    further = [row[0] for key, row in table.items() if key[0] == SECTION]
    widths = [values["Left Width"], values["Right Width"], *further]
    columns = values["Columns"] + sum(round(width / values["Cabinet Width"]) for width in widths)
    if (count := columns * values["Rows"]) > MOST_CABINETS:
        raise CurvedScreenError(f'"{wall.name}" can have at most {MOST_CABINETS:,} cabinets, not {count:,}')
