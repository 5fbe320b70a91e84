"""The part of `api.Screen` that hands it to other tools."""

from ..measures import Measures


class ExportView(Measures):
    __slots__ = ()
