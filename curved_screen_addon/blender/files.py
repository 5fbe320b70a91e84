"""Paths as users give them, and the one way to write a file or a folder: whole, or not at all."""

import filecmp
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import takewhile
from pathlib import Path

import bpy

from ..core.errors import CurvedScreenError

FilePath = str | os.PathLike[str]


def absolute_path(filepath: object) -> Path:
    """Resolves a path. `//` is the folder of the .blend file, and `~` the home folder."""
    text = os.fspath(filepath) if isinstance(filepath, os.PathLike) else filepath
    if not isinstance(text, str) or not text.strip() or "\0" in text:
        raise CurvedScreenError(f"Expected the path of a file, not {filepath!r}")
    if text.startswith("//") and not bpy.data.filepath:
        raise CurvedScreenError(f'"{text}" is relative to the .blend file: save that first')
    # Path.expanduser raises for a file named "~backup".
    return Path(os.path.abspath(os.path.expanduser(bpy.path.abspath(text))))  # noqa: PTH100, PTH111


def is_folder(filepath: object) -> bool:
    """Tells whether a path names a folder that exists, or ends in a separator."""
    return absolute_path(filepath).is_dir() or str(filepath).endswith(("/", os.sep))


def source_path(image: bpy.types.Image) -> Path:
    return Path(os.path.normpath(bpy.path.abspath(image.filepath, library=image.library)))


def file_name(name: str) -> str:
    """Makes a user's name fit for a file. Blender's `clean_name` would drop every other script."""
    return "".join(letter if letter.isalnum() else "_" for letter in name)


@contextmanager
def staged(filepath: FilePath, may_replace: Callable[[Path], bool] | None = None) -> Iterator[Path]:
    """Yields where to make the file or folder. It takes the target's place, with any files made beside it.

    `may_replace` says which existing files may go: by default the target, and what lies in it.
    """
    target = absolute_path(filepath)
    try:
        with ExitStack() as undo:
            _make_folders(target.parent, undo)
            # Not `tempfile`: on Windows it hangs in a read-only folder, and only the owner can read its files.
            stage = target.parent / f".curved_screen_{os.urandom(6).hex()}"
            stage.mkdir()
            try:
                new, old = stage / "new", stage / "old"
                new.mkdir()
                try:
                    yield new / target.name
                except CurvedScreenError:
                    require_room(new)
                    raise
                require_room(new)
                if not (new / target.name).exists():
                    raise CurvedScreenError(f'Nothing was written to "{target}"')
                _deliver(new, old, target.parent, may_replace or (lambda path: path.is_relative_to(target)))
            finally:
                shutil.rmtree(stage)
            undo.pop_all()
    except OSError as error:
        raise CurvedScreenError(f'"{target}" can\'t be written: {error.strerror or error}') from error


def require_room(folder: Path) -> None:
    """Raises if the disk is full, which Blender's writers don't report. A file that can't grow tells."""
    for path in filter(Path.is_file, folder.rglob("*")):
        with path.open("ab") as file:
            size = file.tell()
            file.write(bytes(4096))
        os.truncate(path, size)


def _make_folders(folder: Path, undo: ExitStack) -> None:
    for missing in reversed(list(takewhile(lambda each: not each.exists(), (folder, *folder.parents)))):
        missing.mkdir()
        undo.callback(missing.rmdir)


def _deliver(new: Path, old: Path, folder: Path, may_replace: Callable[[Path], bool]) -> None:
    moves = list(_moves(new, folder))
    for temp_path, path in moves:
        if path.exists() and (path.is_dir() or temp_path.is_dir()):
            raise CurvedScreenError(f'"{path}" is a {"folder" if path.is_dir() else "file"} already')
        if path.exists() and not (may_replace(path) or filecmp.cmp(temp_path, path, shallow=False)):
            raise CurvedScreenError(
                f'"{path}" exists, and would be overwritten: choose another name or folder'
            )
        if path.exists() and not os.access(path, os.W_OK):
            raise CurvedScreenError(f'"{path}" is read-only')
    old.mkdir()
    with ExitStack() as undo:
        for number, (temp_path, path) in enumerate(moves):
            # A single rename can't be half done.
            if len(moves) > 1 and path.exists():
                undo.callback(path.replace(old / str(number)).replace, path)
            undo.callback(temp_path.replace(path).replace, temp_path)
        undo.pop_all()


def _moves(temp_folder: Path, folder: Path) -> Iterator[tuple[Path, Path]]:
    """Pairs each new file with its place. A folder that exists keeps its other files."""
    for temp_path in sorted(temp_folder.iterdir()):
        path = folder / temp_path.name
        if temp_path.is_dir() and path.is_dir():
            yield from _moves(temp_path, path)
        else:
            yield temp_path, path
