import re
import shutil

import bpy
import numpy as np
import pytest

from curved_screen_addon import api
from tests.support.content import facing_camera, grey_of, noise, save_picture, save_sequence, save_video, seen

pytestmark = pytest.mark.usefixtures("trees")


def greys(folder, frames):
    def grey(frame):
        bpy.context.scene.frame_set(frame)
        return seen(folder, (8, 4))[2, 4, 1]

    return [grey(frame) for frame in frames]


def playing(*frames):
    return pytest.approx([grey_of(frame) for frame in frames], abs=5)


def test_a_video_plays_to_its_end(tmp_path):
    clip = save_video(tmp_path / "clip.mp4", 104)
    screen, scene = facing_camera(), bpy.context.scene
    screen.picture = clip
    assert screen.video_length == 104
    assert greys(tmp_path, (2, 104, 107)) == playing(2, 104, 3)
    screen.video_start, screen.video_loop = 11, False
    assert greys(tmp_path, (3, 13, 200)) == playing(1, 3, 104)
    screen.match_scene()
    assert (scene.frame_end, scene.render.fps / scene.render.fps_base) == pytest.approx((114, 30))


def test_a_sequence_plays_whatever_its_first_number(tmp_path):
    files, screen = save_sequence(tmp_path, range(1001, 1005)), facing_camera()
    screen.picture = files[2]
    assert screen.video_length == 0
    screen.open_picture(files[2], sequence=True)
    assert greys(tmp_path, (1, 4, 6)) == playing(1, 4, 2)
    screen.video_start, screen.video_loop = 5, False
    assert greys(tmp_path, (1, 6, 20, 1)) == playing(1, 2, 4, 1)
    screen.video_loop = True
    assert greys(tmp_path, (4, 5)) == playing(4, 1)
    screen.picture = None
    screen.picture = tmp_path / "shot2_####.png"
    assert screen.video_length == 4
    files[1].unlink()
    with pytest.raises(api.CurvedScreenError, match="Frame 1002"):
        screen.open_picture(files[0], sequence=True)


def test_choosing_several_files_opens_a_sequence(tmp_path):
    files, screen = save_sequence(tmp_path, range(3)), facing_camera()
    bpy.context.view_layer.objects.active = screen.object
    bpy.ops.curved_screen.open_picture(
        directory=f"{tmp_path}/", files=[{"name": file.name} for file in files]
    )
    assert greys(tmp_path, (1, 3)) == playing(1, 3)


def test_a_bad_file_is_named_and_the_old_picture_stays(tmp_path):
    screen = api.add_screen()
    old = screen.picture
    for name in ("notes.txt", "broken.png", "broken.mp4"):
        (tmp_path / name).write_text("This is no picture")
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "folder.png").mkdir()
    for path in (
        *tmp_path.iterdir(),
        tmp_path / "missing.png",
        tmp_path / "a_###.png",
        tmp_path / ("x" * 300),
    ):
        with pytest.raises(api.CurvedScreenError, match=re.escape(path.name)):
            screen.picture = path
    assert list(bpy.data.images) == [old] == [screen.picture]


def test_paths_as_people_have_them(tmp_path, monkeypatch):
    folder = tmp_path / "мои 写真 #1"
    folder.mkdir()
    shutil.move(save_picture(tmp_path / "a.png", noise(6, 3)), folder / "é #2.PNG")
    screen, other = api.add_screen(), api.add_screen()
    monkeypatch.chdir(folder)
    screen.picture = other.picture = "é #2.PNG"
    assert screen.picture == other.picture
    assert screen.picture.filepath == str(folder / "é #2.PNG")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "scene.blend"))
    screen.picture = "//мои 写真 #1/é #2.PNG"
    assert (screen.picture.filepath, *screen.picture.size) == ("//мои 写真 #1/é #2.PNG", 6, 3)


def test_opening_a_changed_file_again_shows_the_change(tmp_path):
    screen = facing_camera()
    for size, grey in ((2, 50), (4, 200)):
        screen.picture = save_picture(tmp_path / "same.png", np.full((2, size, 3), grey))
    assert (seen(tmp_path) == 200).all()


def test_the_users_own_image_is_never_removed():
    screen = api.add_screen()
    screen.picture = bpy.data.images.new("Mine", 4, 4)
    screen.picture = None
    assert [image.name for image in bpy.data.images] == ["Mine"]
