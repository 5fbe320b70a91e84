"""Writes a file whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ...core.errors import CurvedScreenError


@contextmanager
def writing(path: Path) -> Iterator[Path]:
    """A path to write to instead. What is written there, and beside it, is moved into place at the end."""
    try:
        if not path.parent.is_dir():
            raise CurvedScreenError(f'There is no folder "{path.parent}"')
        with TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, path.name)
            yield draft
            draft.replace(path)
            for companion in list(Path(folder).iterdir()):
                companion.replace(path.parent / companion.name)
    except OSError as error:
        raise CurvedScreenError(f'"{path}" can\'t be written: {error.strerror}') from error
