"""Keeps built node groups in the extension's user folder, since loading them is many times quicker than building."""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any, cast

import bpy
from bpy.types import NodeTree

from ..blender.context import sure
from ..blender.files import staged
from ..blender.handlers import own_import
from ..blender.ui import log
from ..core.errors import CurvedScreenError

_PACKAGE = sure(__package__).rpartition(".")[0]


def path_of(name: str) -> Path | None:
    """Returns where a group is kept. Only an installed extension has a folder of its own."""
    if not _PACKAGE.startswith("bl_ext."):
        return None
    folder = Path(bpy.utils.extension_path_user(_PACKAGE)) / "node_groups" / bpy.app.version_string
    return folder / f"{bpy.path.clean_name(name)}_{_fingerprint()}.blend"


@cache
def _fingerprint() -> str:
    """Returns a digest of the source, which is all that the groups are made of."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]


def load(path: Path) -> list[NodeTree]:
    """Brings in a kept group with the groups inside it. Returns none if the file is missing or damaged."""
    if not path.is_file():
        return []
    before = set(bpy.data.libraries)
    try:
        # Appending would leave this machine's path in the user's file.
        with own_import(), cast(Any, bpy.data.libraries).load(str(path), link=True) as (source, target):
            target.node_groups = source.node_groups
        waiting, trees = [tree for tree in target.node_groups if tree and not tree.is_missing], []
        # Blender copies a group that a linked one still uses, so the outer ones go first.
        while outer := _outermost(waiting):
            waiting = [tree for tree in waiting if tree not in outer]
            trees += [tree.make_local() for tree in outer]
        return trees
    except OSError as error:
        log.warning("Building the node groups anew: %s", error)
        return []
    finally:
        bpy.data.batch_remove(set(bpy.data.libraries) - before)


def _outermost(trees: list[NodeTree]) -> list[NodeTree]:
    inner = {getattr(node, "node_tree", None) for tree in trees for node in tree.nodes}
    return [tree for tree in trees if tree not in inner]


def save(path: Path, tree: NodeTree) -> None:
    """Keeps a group, in place of what earlier versions of the add-on have kept of it."""
    try:
        with staged(path) as temp_path:
            bpy.data.libraries.write(str(temp_path), {tree})
        for old in set(path.parent.glob(f"{path.stem.rpartition('_')[0]}_{'?' * 16}.blend")) - {path}:
            old.unlink()
    except (CurvedScreenError, OSError) as error:
        log.warning("Each file will build its own node groups: %s", error)
