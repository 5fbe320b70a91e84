"""Whether a data-block is there, and may be changed."""

from bpy.types import ID, Object

from ..core.errors import CurvedScreenError


def require_object(obj: object) -> Object:
    if not isinstance(obj, Object):
        raise CurvedScreenError(f"Expected an object, not {obj!r}")
    try:
        _ = obj.name
    except ReferenceError as error:
        raise CurvedScreenError("The object has been deleted") from error
    return obj


def require_editable(obj: object) -> Object:
    """Local, or a library override."""
    found = require_object(obj)
    if found.library:
        raise CurvedScreenError(
            f'"{found.name}" is linked from another file: make it local or give it a library override'
        )
    return found


def has(block: ID, key: str) -> bool:
    """Whether it has this custom property. The stubs don't know `key in block`."""
    return key in block  # type: ignore[operator]


def is_local(block: ID) -> bool:
    """Neither linked nor an override, so that its structure may change too."""
    return not (block.library or block.override_library)
