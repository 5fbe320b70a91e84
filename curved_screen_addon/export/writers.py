"""Writes a target's file whole, or not at all."""

from pathlib import Path
from tempfile import TemporaryDirectory

from ..core.errors import CurvedScreenError
from ..screen.measures import Measures
from . import meshes, tables

_MESHES = {"GLTF": meshes.write_gltf, "NDISPLAY": meshes.write_ndisplay, "DISGUISE": meshes.write_disguise}
_TABLES = {"PIXEL_MAP": tables.write_pixel_map, "CABINETS": tables.write_cabinets}


def write(screen: Measures, path: Path, target: str, in_place: bool) -> None:
    try:
        if not path.parent.is_dir():
            raise CurvedScreenError(f'There is no folder "{path.parent}"')
        with TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, path.name)
            if target in _MESHES:
                _MESHES[target](screen, draft, in_place)
            else:
                _TABLES[target](screen, draft)
            draft.replace(path)
            # A .gltf has its mesh and its pictures beside it.
            for companion in list(Path(folder).iterdir()):
                companion.replace(path.parent / companion.name)
    except OSError as error:
        raise CurvedScreenError(f'"{path}" can\'t be written: {error.strerror}') from error
