"""Paths as users give them."""

import os
from pathlib import Path

import bpy

from ..core.errors import CurvedScreenError

FilePath = str | os.PathLike[str]


def absolute_path(filepath: object) -> Path:
    """`//` is the folder of the .blend file, and `~` the home folder."""
    text = os.fspath(filepath) if isinstance(filepath, os.PathLike) else filepath
    if not isinstance(text, str) or not text.strip() or "\0" in text:
        raise CurvedScreenError(f"Expected the path of a file, not {filepath!r}")
    if text.startswith("//") and not bpy.data.filepath:
        raise CurvedScreenError(f'"{text}" is relative to the .blend file: save that first')
    # Path.expanduser raises for a file named "~backup".
    return Path(os.path.abspath(os.path.expanduser(bpy.path.abspath(text))))  # noqa: PTH100, PTH111


def is_folder(filepath: object) -> bool:
    """One that exists, or a path that ends in a separator."""
    return absolute_path(filepath).is_dir() or str(filepath).endswith(("/", os.sep))


def source_path(image: bpy.types.Image) -> Path:
    return Path(os.path.normpath(bpy.path.abspath(image.filepath, library=image.library)))


def file_name(name: str) -> str:
    """A user's name for something, fit for a file. Blender's `clean_name` would drop every other script."""
    return "".join(letter if letter.isalnum() else "_" for letter in name)
