"""The part of `api.Screen` that is about its viewer."""

from ..measures import Measures


class ViewerView(Measures):
    __slots__ = ()
