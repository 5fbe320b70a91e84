"""A bad value for any public name raises our error, and a refusal changes nothing."""

import inspect
import re
from contextlib import chdir, suppress
from functools import cache, partial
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
# Where one of those has a meaning: None for "none", a name as text, an empty list for nothing to do.
MEANT = {
    "None": ("leave_out =", "picture =", "viewer =", "limits ="),
    "'nonsense'": ("cabinet_model =", "revision ="),
    "[]": (
        "normal_at(uv)", "picture_uv(uv)", "point_at(uv)", "ray_cast(origins)", "ray_cast(directions)", "skipped =",
        "remove_cabinets(cabinets)", "restore_cabinets(cabinets)", "add(objects)", "import_tilt(filepath)",
    ),
}  # fmt: skip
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


def state(view):
    """Names every data-block, and reads every stored setting."""
    values = []
    for name, setting in stored_settings(type(view)).items():
        with suppress(api.CurvedScreenError):
            values.append((name, setting.is_stored(view) and repr(setting.read(view))))
    return census("objects", "meshes", "materials", "collections", "scenes", "images", "actions"), values


@cache
def stored_settings(kind):
    return kind.settings() if hasattr(kind, "settings") else {}


def faults(attempts, view=None):
    """Lists the attempts that are accepted, raise another error, or change something though they are refused."""
    found, before = {}, None
    for label, bad, attempt in attempts:
        # A function's good arguments are made anew for each attempt.
        before = before if view and before else state(view)
        try:
            attempt()
        except api.CurvedScreenError:
            if state(view) != before:
                found[label] = f"{bad!r} changed something"
        except Exception as error:  # noqa: BLE001
            found.setdefault(label, repr(error))
        else:
            if label not in MEANT.get(repr(bad), ()):
                found[label] = f"{found.get(label, '')} {str(bad)[:9]} was accepted"
            before = None
    return "\n".join(f"{label}: {fault}" for label, fault in found.items())


def test_nothing_else_is_a_screen_or_a_mirror():
    assert not any(api.is_screen(bad) or api.is_mirrored(bad) for bad in BAD)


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
            yield f"{name}({argument.name})", bad, partial(function, **given, **{argument.name: bad})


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
                with suppress(api.CurvedScreenError):
                    getattr(view, name)
                attempts += [(f"{name} =", bad, partial(setattr, view, name, bad)) for bad in BAD]
        assert not (found := faults(attempts, view)), found
    assert np.isfinite(corners()[:, :3]).all()


@pytest.mark.parametrize(
    "name", [name for name in api.__all__ if name.islower() and not name.startswith("is_")]
)
def test_functions(name, tmp_path):
    with chdir(tmp_path):
        assert not (found := faults(bad_calls(name, getattr(api, name), GOOD))), found
