"""All that a user decides: a symmetry and options on the parent, and a flag on each child that is left out."""

from typing import NamedTuple

from bpy.types import Object

from ..blender.hierarchy import ancestors
from ..core.errors import CurvedScreenError, checked_flag, checked_number
from ..core.symmetry import Symmetry

MIRROR = "curved_screen_mirror"
# True leaves out an object and its descendants. False keeps an object in that maps onto itself.
LEFT_OUT = "curved_screen_left_out"
# On an object that its nearest mirror maps onto itself, and so doesn't copy.
SYMMETRIC = "curved_screen_symmetric"
# On the mirror's own objects and collections.
ROLE = "curved_screen_mirror_role"


class Options(NamedTuple):
    adopt: bool = False
    lights: bool = False
    hue_shift: float = 0.0

    def changed(self, adopt: object = None, lights: object = None, hue_shift: object = None) -> "Options":
        return Options(
            self.adopt if adopt is None else checked_flag("Adopt", adopt),
            self.lights if lights is None else checked_flag("Lights", lights),
            self.hue_shift if hue_shift is None else checked_number("Hue Shift", hue_shift, -100, 100),
        )


def is_mirrored(obj: object) -> bool:
    """Whether the object is the parent of a mirror."""
    return isinstance(obj, Object) and obj.get(MIRROR) is not None


def mirror_parent_of(obj: Object | None) -> Object | None:
    """The object or its nearest ancestor that has a mirror."""
    return next(filter(is_mirrored, (obj, *ancestors(obj))), None) if obj else None


def settings_of(parent: Object) -> tuple[Symmetry, Options]:
    """A setting that an older file lacks has its default."""
    try:
        stored = parent[MIRROR].to_dict()
        options = Options().changed(**{name: stored.pop(name, None) for name in Options._fields})
        return Symmetry().changed(axes=stored.pop("axes")).changed(**stored), options
    except (KeyError, AttributeError, CurvedScreenError) as error:
        raise CurvedScreenError(
            f'The mirror settings of "{parent.name}" are damaged: remove the mirror and add it again'
        ) from error


def symmetry_of(parent: Object) -> Symmetry:
    return settings_of(parent)[0]


def store(parent: Object, symmetry: Symmetry, options: Options) -> None:
    parent[MIRROR] = {**symmetry._asdict(), **options._asdict()}
