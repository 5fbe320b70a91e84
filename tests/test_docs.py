"""The manual's examples run, and its links lead somewhere."""

import re

import bpy
import pytest

from docs.scenes.sketch_file import write_sketch
from tests.support.blender import ROOT
from tests.support.content import noise, save_picture, save_video

PAGES = {
    str(path.relative_to(ROOT)): path for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")))
}
EXAMPLES = {
    name: blocks
    for name, path in PAGES.items()
    if (
        blocks := re.findall(
            r"^```python\n(.*?)^```", path.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
        )
    )
}


@pytest.mark.parametrize("page", EXAMPLES)
def test_examples_run(page, tmp_path, monkeypatch, trees):
    monkeypatch.chdir(tmp_path)
    code = "\n".join(EXAMPLES[page])
    if "butterfly.tilt" in code:
        write_sketch("butterfly.tilt")
    if "clip.mp4" in code:
        save_video(tmp_path / "clip.mp4", 3)
    if "picture.png" in code:
        save_picture(tmp_path / "picture.png", noise(16, 9))
    exec(compile(code, page, "exec"), {})
    assert bpy.data.objects


@pytest.mark.parametrize("page", PAGES)
def test_links(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", PAGES[page].read_text(encoding="utf-8"))
    assert [target for target in targets if not (PAGES[page].parent / target).exists()] == []
