"""Whatever a script passes to any public name, it works or raises our error, and a refusal changes nothing."""

import inspect
import re
from contextlib import chdir
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from curved_screen_addon import api
from tests.formats.manual import PAGES
from tests.screen.test_real_scenes import KINDS, rig, wall
from tests.support import tilt
from tests.support.bend import panel
from tests.support.blender import add_object
from tests.support.mirror import add_stroke
from tests.support.scene import census, corners

pytestmark = pytest.mark.usefixtures("trees")

BAD = (None, float("nan"), -1e40, "nonsense", b"x", [], (1, "x"), {"a": 1}, object(), np.ones((2, 2, 2)), 1j)
_MANUAL = "".join(page.read_text("utf-8") for page in PAGES.values())
# The words that the manual shows as code.
SHOWN = set(re.findall(r"[a-z]\w+", " ".join(re.findall(r"```.*?```|`[^`]+`", _MANUAL, re.DOTALL))))


def mirror():
    add_stroke(parent := add_object("Parent"))
    return api.mirror_children(parent)


def sketch():
    return api.Sketch(api.import_tilt(tilt.write(Path.cwd(), tilt.scribbles(1))))


VIEWS = {
    **KINDS,
    "section": lambda: rig().sections[0],
    "wing": lambda: wall().right_wing,
    "bend": lambda: api.bend(panel("Page")),
    "mirror": mirror,
    "sketch": sketch,
    "stage": lambda: api.add_stage([wall()]),
}


def faults(attempts):
    """The attempts that raise another error, or leave something behind when they are refused."""
    found = {}
    for label, attempt in attempts:
        before = census("objects", "meshes", "materials", "collections", "scenes")
        try:
            attempt()
        except api.CurvedScreenError:
            if census(*before) != before:
                found[label] = "left something behind"
        except Exception as error:  # noqa: BLE001
            found.setdefault(label, repr(error))
    return "\n".join(f"{label}: {fault}" for label, fault in found.items())


def bad_calls(name, function, good):
    """Each argument in turn is bad, while the others that have no default are good."""
    arguments = [
        each for each in inspect.signature(function).parameters.values() if each.kind != each.VAR_KEYWORD
    ]
    needed = [each.name for each in arguments if each.default is each.empty]
    for argument, bad in product(arguments, BAD):
        if not (
            bad is argument.default or (argument.name in ("filepath", "folder") and isinstance(bad, str))
        ):
            given = {each: good.get(each, lambda: 1)() for each in needed if each != argument.name}
            yield f"{name}({argument.name})", partial(function, **given, **{argument.name: bad})


GOOD = {
    "obj": lambda: panel("Other"), "parent": lambda: add_object("Other"), "filepath": lambda: "out",
    "folder": lambda: "out", "setting": lambda: "radius", "origins": lambda: (0, -1, 0),
    "directions": lambda: (0, 1, 0), "points": lambda: [(0, 0, 0), (1, 0, 0)],
}  # fmt: skip


@pytest.mark.parametrize("kind", VIEWS)
def test_members(kind, tmp_path):
    with chdir(tmp_path):
        view, attempts = VIEWS[kind](), []
        for name in sorted(SHOWN & set(dir(view))):
            if inspect.isfunction(inspect.getattr_static(type(view), name, None)):
                attempts += bad_calls(name, getattr(view, name), GOOD)
            else:
                attempts.append((name, partial(getattr, view, name)))
                attempts += [(f"{name} =", partial(setattr, view, name, bad)) for bad in BAD]
        assert not (found := faults(attempts)), found
    assert np.isfinite(corners()[:, :3]).all()


@pytest.mark.parametrize("name", [name for name in api.__all__ if name.islower()])
def test_functions(name, tmp_path):
    with chdir(tmp_path):
        assert not (found := faults(bad_calls(name, getattr(api, name), GOOD))), found
