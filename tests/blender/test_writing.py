"""A write leaves the whole new file or folder, or all that was there before."""

import errno
import os
from pathlib import Path

import bpy
import pytest

from curved_screen_addon.blender.files import OWN_FILES, staged
from curved_screen_addon.blender.scratch import claim, rollback, temporary
from curved_screen_addon.core.errors import CurvedScreenError


def tree(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_text() for path in folder.rglob("*")}


def test_missing_folders_are_made_and_others_can_read_the_file(tmp_path):
    with staged(tmp_path / "a/b/~list.csv") as temp_path:
        temp_path.write_text("new")
    (tmp_path / "plain").write_text("")
    assert tree(tmp_path) == {"a": False, "a/b": False, "a/b/~list.csv": "new", "plain": ""}
    assert (tmp_path / "a/b/~list.csv").stat().st_mode == (tmp_path / "plain").stat().st_mode


@pytest.mark.parametrize("name", ["old.txt", "new/folder/file.txt"])
def test_a_failure_names_its_cause_and_changes_nothing(tmp_path, name):
    (tmp_path / "old.txt").write_text("old")
    with pytest.raises(CurvedScreenError, match="No space left"), staged(tmp_path / name) as temp_path:
        temp_path.write_text("half")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    assert tree(tmp_path) == {"old.txt": "old"}


def test_a_file_beside_the_target_is_not_overwritten(tmp_path):
    (tmp_path / "photo.png").write_text("mine")
    with pytest.raises(CurvedScreenError, match=r"photo\.png"), staged(tmp_path / "a.gltf") as temp_path:
        temp_path.write_text("new")
        temp_path.with_name("photo.png").write_text("other")
    assert tree(tmp_path) == {"photo.png": "mine"}


def write_folder(folder, **files):
    with staged(folder, keeps_list=True, is_editable=lambda path: path.name == "page") as temp_path:
        for name, text in files.items():
            (path := temp_path / name.replace("_", "/")).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)


def contents(folder):
    return {name: text for name, text in tree(folder).items() if not name.endswith(OWN_FILES)}


def test_a_folder_touches_only_what_it_wrote(tmp_path):
    write_folder(tmp_path / "show", a="old", maps_b="old")
    (tmp_path / "show/notes").write_text("mine")
    write_folder(tmp_path / "show", A="new")
    assert contents(tmp_path) == {"show": False, "show/A": "new", "show/notes": "mine"}
    before = tree(tmp_path)
    with pytest.raises(CurvedScreenError, match='notes" exists'):
        write_folder(tmp_path / "show", A="newer", notes="ours")
    assert tree(tmp_path) == before


def test_an_editable_file_is_renewed_until_it_is_edited(tmp_path):
    folder = tmp_path / "web"
    write_folder(folder, page="1", model="1")
    write_folder(folder, page="2", model="2")
    assert contents(folder) == {"page": "2", "model": "2"}
    (folder / "page").write_text("mine")
    for files in ({"page": "3"}, {"page": "4"}, {}):
        write_folder(folder, model="3", **files)
        assert contents(folder) == {"page": "mine", "model": "3"}


def test_two_exports_in_one_folder_each_renew_their_own_files(tmp_path):
    for name, part in (("a", "a1"), ("b", "b1"), ("a", "a2")):
        with staged(tmp_path / name, keeps_list=True) as temp_path:
            temp_path.write_text(part)
            temp_path.with_name(part).write_text(part)
    assert contents(tmp_path) == {"a": "a2", "a2": "a2", "b": "b1", "b1": "b1"}


def test_an_edited_list_reaches_nothing_outside_its_folder(tmp_path):
    write_folder(tmp_path / "show", a="old")
    (tmp_path / "mine").write_text("mine")
    (tmp_path / "show" / OWN_FILES).write_text('{".": {"../mine": "", "a": ""}}')
    write_folder(tmp_path / "show", a="new")
    assert contents(tmp_path) == {"show": False, "show/a": "new", "mine": "mine"}
    (tmp_path / "show" / OWN_FILES).write_text("[")
    with pytest.raises(CurvedScreenError, match="damaged"):
        write_folder(tmp_path / "show", a="newer")


def test_a_locked_file_is_named_and_the_folder_is_not_half_replaced(tmp_path, monkeypatch):
    write_folder(tmp_path / "show", a="old", b="old")
    before, replace = tree(tmp_path), Path.replace

    def locked(path, target):
        if path == tmp_path / "show/b":
            raise PermissionError(errno.EACCES, "In use")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", locked)
    with pytest.raises(CurvedScreenError, match=r'b" can.t be written: In use'):
        write_folder(tmp_path / "show", a="new", b="new")
    assert tree(tmp_path) == before


def test_a_finished_write_does_not_fail_over_its_scratch_folder(tmp_path, monkeypatch, caplog):
    def held(path, **_):
        raise PermissionError(errno.EACCES, "Access is denied")

    monkeypatch.setattr(os, "rmdir", held)
    with staged(tmp_path / "a") as temp_path:
        temp_path.write_text("new")
    assert (tmp_path / "a").read_text() == "new"
    assert "can be deleted" in caplog.text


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
