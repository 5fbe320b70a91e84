"""`api.Screen`: one view of a screen, put together from the parts that each feature offers."""

from bpy.types import Object
from numpy.typing import ArrayLike

from ..core.arrays import Array
from ..core.cabling import PORT_PIXELS, Run, cabling
from ..core.errors import CurvedScreenError, checked_flag
from ..core.patch import as_built
from ..core.surface import Hits
from ..deform.attachment.attach import attach, detach
from ..export.api import ExportView
from ..screen.presets import apply_file, find_preset
from ..screen.tools.collider import make_collider


class Screen(ExportView):
    """A screen of any kind. `Screen(obj)` views an existing object, and `screen.object` goes back."""

    def apply_preset(self, name: str, keep_size: bool = False) -> None:
        """Take a monitor's figures or a cabinet's. With `keep_size`, a wall keeps its size and openings."""
        if not self.kind_info.presets:
            raise CurvedScreenError(f'"{self.object.name}" is a {self.noun}, which has no presets')
        path = find_preset(self.kind_info.presets, name)
        apply_file(self, path, keep_size=checked_flag("Keep size", keep_size))

    def attach(self, obj: Object, mode: str = "BEND") -> list[str]:
        """Make an object on the flat screen follow the curve. Returns why any of its children can't."""
        return attach(self.object, obj, mode)

    def detach(self, obj: Object) -> None:
        detach(self.object, obj)

    def point_at(self, uv: ArrayLike) -> Array:
        """(N, 2) UVs to (N, 3) points of the display, in world space."""
        return self.surface().point_at(uv)

    def normal_at(self, uv: ArrayLike) -> Array:
        """(N, 2) UVs to (N, 3) unit normals of the display, in world space."""
        return self.surface().normal_at(uv)

    def ray_cast(self, origins: ArrayLike, directions: ArrayLike) -> Hits:
        """Where (N, 3) rays in world space first meet the display, from either side."""
        hits = self.surface().ray_cast(origins, directions)
        hits.picture_uv = self.picture_uv(hits.uv)
        return hits

    def cabling(
        self, port_pixels: int = PORT_PIXELS, corner: str = "TOP_LEFT", direction: str = "VERTICAL"
    ) -> list[Run]:
        """For each data port of a wall, its (column, row) in cable order. The box round them fits the port."""
        self._wall()
        wall = as_built(self.profile_surface())
        return cabling(wall.present, self.cabinet_pixels, port_pixels, corner, direction, wall.gaps)

    def make_collider(self) -> Object:
        """Add or refresh the passive rigid body that has this screen's present shape. Returns its object."""
        return make_collider(self.object)
