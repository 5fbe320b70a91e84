"""Paths as users give them, and the one way to write a file or a folder: whole, or not at all."""

import filecmp
import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import takewhile
from pathlib import Path

import bpy

from ..core.errors import CurvedScreenError
from .ui import log

FilePath = str | os.PathLike[str]
OWN_FILES = "curved_screen_files.json"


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
def staged(
    filepath: FilePath,
    may_replace: Callable[[Path], bool] | None = None,
    *,
    keeps_list: bool = False,
    is_editable: Callable[[Path], bool] = lambda _: False,
    listed_before: Iterable[Path] = (),
) -> Iterator[Path]:
    """Yields where to make the file or folder. It takes the target's place, with any files made beside it.

    A file that exists is refused, unless it is the target or `may_replace` says so. With `keeps_list`, the files are
    listed in `OWN_FILES`, and the next write replaces or removes those. One that `is_editable` stays once it is edited.
    `listed_before` are the files of an export from before there was such a list.
    """
    target = absolute_path(filepath)
    try:
        with ExitStack() as undo:
            _make_folders(target.parent, undo)
            with _temp_folder(target.parent) as new:
                try:
                    yield new / target.name
                except CurvedScreenError:
                    require_room(new)
                    raise
                require_room(new)
                if not (new / target.name).exists():
                    raise CurvedScreenError(f'Nothing was written to "{target}"')
                earlier = _renew_list(new, target, is_editable) if keeps_list else []
                if not (target / OWN_FILES).exists():
                    earlier += [path for path in listed_before if path.is_file()]
                _deliver(new, target, earlier, may_replace or (lambda _: False))
            undo.pop_all()
    except OSError as error:
        raise _unwritable(target, error) from error


def _unwritable(path: Path, error: OSError) -> CurvedScreenError:
    return CurvedScreenError(f'"{path}" can\'t be written: {error.strerror or error}')


@contextmanager
def _temp_folder(parent: Path) -> Iterator[Path]:
    # Not `tempfile`: on Windows it hangs in a read-only folder, and only the owner can read its files.
    folder = parent / f".curved_screen_{os.urandom(6).hex()}"
    folder.mkdir()
    try:
        yield folder
    finally:
        _remove_folder(folder)


def _remove_folder(folder: Path) -> None:
    try:
        shutil.rmtree(folder)
    except OSError as error:
        # A syncing program may hold it for a moment, and the export itself is whole.
        log.warning('"%s" can be deleted: %s', folder, error)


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


def _renew_list(new: Path, target: Path, is_editable: Callable[[Path], bool]) -> list[Path]:
    """Adds the list of our files to what is in `new`, and returns the files that the last list gives up."""
    is_one_folder = (new / target.name).is_dir()
    source, folder = (new / target.name, target) if is_one_folder else (new, target.parent)
    lists, key = _read_lists(folder), "." if is_one_folder else target.name.casefold()
    before = {name: digest for name, digest in lists.get(key, {}).items() if _is_file_in(folder, name)}
    written = [path.relative_to(source).as_posix() for path in sorted(source.rglob("*")) if path.is_file()]
    if written == [target.name] and not (is_one_folder or before):
        return []
    lists[key] = {name: _digest(source / name) for name in written}
    for name in dict.fromkeys([*written, *before]):
        path = folder / name
        if is_editable(path) and path.is_file() and _digest(path) != before.get(name):
            (source / name).unlink(missing_ok=True)
            before.pop(name, None)
    (source / OWN_FILES).write_text(json.dumps(lists, indent=1, ensure_ascii=False) + "\n", "utf-8")
    return [folder / name for name in (*before, OWN_FILES) if (folder / name).is_file()]


def _read_lists(folder: Path) -> dict[str, dict[str, str]]:
    """Reads, for each export in a folder, the digest of each of its files."""
    if not (path := folder / OWN_FILES).is_file():
        return {}
    try:
        return {key: dict(files) for key, files in json.loads(path.read_bytes()).items()}
    except (ValueError, TypeError, AttributeError) as error:
        raise CurvedScreenError(f'"{path}" is damaged: export to a new folder') from error


def _is_file_in(folder: Path, name: str) -> bool:
    """Tells whether a listed file is still there. A list that was edited must not reach outside its folder."""
    return (folder / name).is_file() and (folder / name).resolve().is_relative_to(folder.resolve())


def _digest(path: Path) -> str:
    # Git may have changed the line endings, which is no edit.
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()[:16]


def _deliver(new: Path, target: Path, earlier: list[Path], may_replace: Callable[[Path], bool]) -> None:
    """Moves the new files into place, and takes the earlier ones away. If a move fails, all are undone."""
    moves, old = list(_moves(new, target.parent)), new.with_name(f"{new.name}_old")

    def move(source: Path, goal: Path, name: Path) -> None:
        try:
            source.replace(goal)
        except OSError as error:
            raise _unwritable(name, error) from error
        undo.callback(goal.replace, source)

    def set_aside(path: Path) -> None:
        if not os.access(path, os.W_OK):
            raise CurvedScreenError(f'"{path}" is read-only')
        move(path, old / f"{os.urandom(4).hex()}_{path.name}", path)

    with ExitStack() as undo:
        old.mkdir()
        # This fails, and so keeps the folder, if an earlier file could not be put back.
        undo.callback(old.rmdir)
        # These go first, since a name that has only changed its case is the same file on Windows and macOS.
        for path in earlier:
            set_aside(path)
        for temp_path, path in moves:
            if path.exists():
                _require_replaceable(temp_path, path, is_ours=path == target or may_replace(path))
                # A single rename can't be half done.
                if len(moves) > 1:
                    set_aside(path)
            move(temp_path, path, path)
        undo.pop_all()
    _remove_folder(old)
    for folder in sorted({path.parent for path in earlier}, reverse=True):
        if not any(folder.iterdir()):
            _remove_folder(folder)


def _require_replaceable(temp_path: Path, path: Path, *, is_ours: bool) -> None:
    if path.is_dir() or temp_path.is_dir():
        raise CurvedScreenError(f'"{path}" is a {"folder" if path.is_dir() else "file"} already')
    if not (is_ours or filecmp.cmp(temp_path, path, shallow=False)):
        raise CurvedScreenError(f'"{path}" exists, and would be overwritten: choose another name or folder')
    if not os.access(path, os.W_OK):
        raise CurvedScreenError(f'"{path}" is read-only')


def _moves(temp_folder: Path, folder: Path) -> Iterator[tuple[Path, Path]]:
    """Pairs each new file with its place. A folder that exists keeps its other files."""
    for temp_path in sorted(temp_folder.iterdir()):
        path = folder / temp_path.name
        if temp_path.is_dir() and path.is_dir():
            yield from _moves(temp_path, path)
        else:
            yield temp_path, path
