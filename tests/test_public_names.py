"""Scripts keep working: what the manual documents is in `public_names.txt`, and may not go or move."""

import inspect
import re

import bpy
import pytest

from curved_screen_addon import api
from curved_screen_addon.nodes.tree import KNOWN
from tests.formats.manual import PAGES
from tests.support.blender import ROOT

RECORD = ROOT / "tests" / "public_names.txt"
# The manual has these words for other things than our members.
HOMONYMS = {"plan", "row", "settings", "surface", "update"}


def signature(name, function):
    yield name
    for place, argument in enumerate(inspect.signature(function).parameters.values()):
        default = "" if argument.default is argument.empty else f"={argument.default!r}"
        position = "*" if argument.kind == argument.KEYWORD_ONLY else place
        if argument.name != "self":
            yield f"{name}({position}: {argument.name}{default})"


def python_names():
    for name in api.__all__:
        thing = getattr(api, name)
        if not inspect.isclass(thing):
            yield from signature(f"api.{name}", thing)
            continue
        yield f"api.{name}"
        declared = (name for cls in thing.__mro__ for name in inspect.get_annotations(cls))
        members = {*dir(thing), *declared} - set(dir(Exception)) - set(dir(tuple))
        for member in (member for member in members if not member.startswith("_")):
            value = inspect.getattr_static(thing, member, None)
            label = f"api.{name}.{member}"
            yield from signature(label, value) if inspect.isfunction(value) else [label]


def operator_names():
    for name in dir(bpy.ops.curved_screen):
        yield f"ops.{name}"
        for each in getattr(bpy.ops.curved_screen, name).get_rna_type().properties[1:]:
            yield f"ops.{name}({each.identifier}: {each.type})"
            if each.type == "ENUM":
                yield from (f"ops.{name}({each.identifier}={item})" for item in items_of(name, each))


def items_of(operator, enum):
    """Blender tells the items that a function gives only when it refuses another."""
    if enum.enum_items:
        return enum.enum_items.keys()
    properties = bpy.context.window_manager.operator_properties_last(f"curved_screen.{operator}")
    with pytest.raises(TypeError) as refusal:
        setattr(properties, enum.identifier, "?")
    return re.findall(r"'(\w+)'", str(refusal.value).partition("not found in")[2])


def input_names():
    for spec in KNOWN.values():
        yield from (f"nodes.{spec.name}[{socket_spec.name}]" for socket_spec in spec.inputs)


def make_targets():
    [targets] = re.findall(r"^\.PHONY: (.*)", (ROOT / "Makefile").read_text(), re.MULTILINE)
    return (f"make {target}" for target in targets.split())


def documented(names, manual):
    """Those whose every word the manual shows as code, but for a member's class. Node groups are in a menu."""
    words = set(re.findall(r"\w+", " ".join(re.findall(r"```.*?```|`[^`]+`", manual, re.DOTALL)))) - HOMONYMS
    for name in names:
        if group := re.match(r"nodes\.(.*)\[", name):
            is_shown = f"**{group[1]}** is also in **Add Modifier" in manual
        else:
            bare = re.sub(r"^\w+\.([A-Z]\w+\.)?|: [A-Z]+\)|(: \w+)=.*", r"\2", name)
            is_shown = set(re.findall(r"[A-Za-z]\w*", bare)) <= words
        if is_shown:
            yield name


def present_names():
    return {*python_names(), *operator_names(), *input_names(), *make_targets()}


def test_no_public_name_has_gone(request):
    present, recorded = present_names(), set(RECORD.read_text().splitlines())
    assert sorted(recorded - present) == []
    pages = {path: path.read_text("utf-8") for path in PAGES.values()}
    # Of the page for developers, only the commands are public.
    inside = ROOT / "docs" / "architecture.md"
    pages[inside] = pages[inside].partition("## Commands")[2]
    shown = set(documented(present, "\n".join(pages.values())))
    assert sorted(recorded - shown) == [], "The manual no longer shows these"
    if request.config.getoption("--record"):
        RECORD.write_text("".join(f"{name}\n" for name in sorted(shown)))
    else:
        assert sorted(shown - recorded) == [], "New names: run make test ARGS=--record"
