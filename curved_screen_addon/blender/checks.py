"""Checks that a data-block is there, and may be changed."""

from typing import TypeVar

from bpy.types import ID, Object

from ..core.errors import CurvedScreenError

Data = TypeVar("Data", bound=ID)


def require_object(obj: object) -> Object:
    if not isinstance(obj, Object):
        raise CurvedScreenError(f"Expected an object, not {obj!r}")
    require_present(obj)
    return obj


def require_present(block: ID) -> None:
    try:
        _ = block.name
    except ReferenceError as error:
        raise CurvedScreenError(f"The {type(block).__name__.lower()} has been deleted") from error


def data_of(obj: Object, kind: type[Data]) -> Data:
    """Returns an object's data as the type that the caller needs."""
    if not isinstance(obj.data, kind):
        raise CurvedScreenError(f'"{obj.name}" is not a {kind.__name__.lower()}')
    return obj.data


def require_editable(obj: object) -> Object:
    require_unlinked(found := require_object(obj))
    return found


def require_unlinked(block: ID) -> None:
    """Refuses a data-block that is neither local nor a library override."""
    require_present(block)
    if block.library:
        cure = " or give it a library override" if isinstance(block, Object) else ""
        raise CurvedScreenError(f'"{block.name}" is linked from another file: make it local{cure}')


def require_local(obj: object, what: str) -> Object:
    """Refuses a linked object or an override, whose mirror or stage belongs to its own file."""
    if not is_local(found := require_object(obj)):
        raise CurvedScreenError(
            f'"{found.name}" is linked from another file: make it local, or change its {what} in that file'
        )
    return found


def has(block: ID, key: str) -> bool:
    """Tells whether a data-block has this custom property. The stubs don't know `key in block`."""
    return key in block  # type: ignore[operator]


def is_local(block: ID) -> bool:
    """Tells whether a data-block is neither linked nor an override, so that its structure may change too."""
    return not (block.library or block.override_library)
