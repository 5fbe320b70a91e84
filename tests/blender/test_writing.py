"""A write leaves the whole new file or folder, or all that was there before."""

import errno
import os
from pathlib import Path

import bpy
import pytest

from curved_screen_addon.blender.files import staged
from curved_screen_addon.blender.scratch import claim, rollback, temporary
from curved_screen_addon.core.errors import CurvedScreenError


def tree(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_text() for path in folder.rglob("*")}


def test_missing_folders_are_made_and_others_can_read_the_file(tmp_path):
    with staged(tmp_path / "a/b/~list.csv") as draft:
        draft.write_text("new")
    (tmp_path / "plain").write_text("")
    assert tree(tmp_path) == {"a": False, "a/b": False, "a/b/~list.csv": "new", "plain": ""}
    assert (tmp_path / "a/b/~list.csv").stat().st_mode == (tmp_path / "plain").stat().st_mode


@pytest.mark.parametrize("name", ["old.txt", "new/folder/file.txt"])
def test_a_failure_names_its_cause_and_changes_nothing(tmp_path, name):
    (tmp_path / "old.txt").write_text("old")
    with pytest.raises(CurvedScreenError, match="No space left"), staged(tmp_path / name) as draft:
        draft.write_text("half")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    assert tree(tmp_path) == {"old.txt": "old"}


def test_a_file_beside_the_target_is_not_overwritten(tmp_path):
    (tmp_path / "photo.png").write_text("mine")
    with pytest.raises(CurvedScreenError, match=r"photo\.png"), staged(tmp_path / "a.gltf") as draft:
        draft.write_text("new")
        draft.with_name("photo.png").write_text("other")
    assert tree(tmp_path) == {"photo.png": "mine"}


@pytest.mark.parametrize("is_locked", [False, True])
def test_a_folder_keeps_its_other_files_and_is_never_half_replaced(tmp_path, monkeypatch, is_locked):
    (tmp_path / "show").mkdir()
    for name in ("a", "b", "notes"):
        (tmp_path / "show" / name).write_text("old")
    before, replace = tree(tmp_path), Path.replace

    def locked(path, target):
        if path == tmp_path / "show/b":
            raise PermissionError(errno.EACCES, "In use")
        return replace(path, target)

    def write():
        with staged(tmp_path / "show") as draft:
            draft.mkdir()
            for name in "ab":
                (draft / name).write_text("new")

    if is_locked:
        monkeypatch.setattr(Path, "replace", locked)
        with pytest.raises(CurvedScreenError, match="In use"):
            write()
    else:
        write()
    assert tree(tmp_path) == (before if is_locked else {**before, "show/a": "new", "show/b": "new"})


@pytest.mark.parametrize(
    ("path", "cause"), [("//a.txt", "save that first"), ("", "path"), ("a.txt", "Nothing")]
)
def test_refusals(path, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(CurvedScreenError, match=cause), staged(path):
        pass
    assert tree(tmp_path) == {}


def test_rollback_removes_only_what_failed_work_made():
    def work(name):
        obj = claim(bpy.data.objects.new(name, claim(bpy.data.meshes.new(name))))
        obj.shape_key_add()
        obj.keyframe_insert("location")
        claim(bpy.data.scenes.new(name)).collection.objects.link(obj)
        # Another add-on's handler may make this at any moment.
        bpy.data.materials.new("Theirs")

    with rollback():
        work("Kept")
    with temporary():
        work("Scratch")
    with pytest.raises(ZeroDivisionError), rollback():
        work("Failed")
        raise ZeroDivisionError
    assert [each.name for each in (*bpy.data.objects, *bpy.data.meshes)] == ["Kept", "Kept"]
    assert (len(bpy.data.scenes), len(bpy.data.shape_keys), len(bpy.data.actions)) == (2, 1, 1)
    assert len(bpy.data.materials) == 3
