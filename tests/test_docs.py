"""The manual's examples run, and its links lead somewhere."""

import re

import bpy
import pytest

from tests.formats.manual import PAGES, RECORDS, SCRIPTS, assert_as_recorded, outcome

MOVED_TO_THE_ADDON = ("panel/materials.gd", "panel/formulas.gd", "panel/material.gdshader")
# Where the changelog has an upgrade step: the line of the script that it replaces, and the new one.
UPGRADES = {
    "2-docs/shapes.md": (
        "wall.fit_arc(radius=4, arc_angle=radians(180))",
        "wall.columns, wall.joint_angle = 24, radians(7.5)",
    ),
}


@pytest.mark.parametrize("name", RECORDS)
def test_released_examples_give_what_they_gave(name, tmp_path, trees):
    script = "\n".join(RECORDS[name]["script"]).replace(*UPGRADES.get(name, ("", "")))
    files = {file: gist for file, gist in RECORDS[name]["files"].items() if file not in MOVED_TO_THE_ADDON}
    assert_as_recorded(outcome(script, tmp_path), {**RECORDS[name], "files": files})


RELEASED = {"\n".join(record["script"]).strip() for record in RECORDS.values()}


@pytest.mark.parametrize("page", [page for page, script in SCRIPTS.items() if script.strip() not in RELEASED])
def test_new_examples_run(page, tmp_path, trees):
    outcome(SCRIPTS[page], tmp_path)
    assert bpy.data.objects


@pytest.mark.parametrize("page", PAGES)
def test_links(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", PAGES[page].read_text(encoding="utf-8"))
    assert [target for target in targets if not (PAGES[page].parent / target).exists()] == []
