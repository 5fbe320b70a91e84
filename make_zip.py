"""Writes the zip that Blender installs, with nothing but Python: python make_zip.py [FOLDER]"""

import sys
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

ROOT = Path(__file__).resolve().parent
PACKAGE = ROOT / "curved_screen_addon"


def make_zip(folder: Path) -> Path:
    # Blender wants __init__.py beside the manifest.
    files = {path.relative_to(PACKAGE).as_posix(): path for path in PACKAGE.rglob("*") if path.is_file()}
    files.update({name: ROOT / name for name in ("blender_manifest.toml", "LICENSE")})
    folder.mkdir(parents=True, exist_ok=True)
    archive = folder / "curved_screen.zip"
    with ZipFile(archive, "w") as written:
        for name in sorted(files):
            if not any(part.startswith(".") or part == "__pycache__" for part in name.split("/")):
                # Without a date, the same source gives the same zip.
                entry = ZipInfo(name)
                entry.external_attr = 0o644 << 16
                written.writestr(entry, files[name].read_bytes(), ZIP_DEFLATED)
    return archive


if __name__ == "__main__":
    print(make_zip(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "dist"))
