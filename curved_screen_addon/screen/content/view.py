"""The part of `api.Screen` that is about its picture."""

from ...core.arrays import Array
from ..measures import Measures


class ContentView(Measures):
    __slots__ = ()

    def picture_uv(self, uv: Array) -> Array:
        """Where points of the display lie in the fitted picture."""
        return uv.copy()
