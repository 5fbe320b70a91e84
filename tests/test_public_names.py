"""Scripts keep working: nothing that `public_names.txt` lists may disappear or change its place."""

import inspect
import re

import bpy

from curved_screen_addon import api
from curved_screen_addon.deform.groups.bend_normals import NORMALS
from curved_screen_addon.host.versions.mesh import CAN_SET_NORMALS
from curved_screen_addon.nodes.tree import KNOWN
from tests.support.blender import ROOT

RECORD = ROOT / "tests" / "public_names.txt"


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
        members = (
            {*dir(thing), *getattr(thing, "__dataclass_fields__", ())} - set(dir(Exception)) - set(dir(tuple))
        )
        for member in (member for member in members if not member.startswith("_")):
            value = inspect.getattr_static(thing, member, None)
            label = f"api.{name}.{member}"
            yield from signature(label, value) if inspect.isfunction(value) else [label]


def operator_names():
    for name in dir(bpy.ops.curved_screen):
        yield f"ops.{name}"
        for each in getattr(bpy.ops.curved_screen, name).get_rna_type().properties[1:]:
            yield f"ops.{name}({each.identifier}: {each.type})"
            yield from (
                f"ops.{name}({each.identifier}={item.identifier})" for item in getattr(each, "enum_items", ())
            )


def input_names():
    """With their identifiers, which drivers and keyframes in scripts spell out."""
    for spec in KNOWN.values():
        for item in () if spec.name.startswith(".") else spec.ensure().interface.items_tree:
            if item.item_type == "SOCKET" and item.in_out == "INPUT":
                yield f"nodes.{spec.name}[{item.name}: {item.socket_type} {item.identifier}]"


def make_targets():
    [targets] = re.findall(r"^\.PHONY: (.*)", (ROOT / "Makefile").read_text(), re.MULTILINE)
    return (f"make {target}" for target in targets.split())


def test_no_public_name_has_gone(request, trees):
    present = {*python_names(), *operator_names(), *input_names(), *make_targets()}
    recorded = set(RECORD.read_text().splitlines())
    if not CAN_SET_NORMALS:
        present |= {name for name in recorded if name.startswith(f"nodes.{NORMALS.name}[")}
    assert sorted(recorded - present) == []
    if request.config.getoption("--record-public-names"):
        RECORD.write_text("".join(f"{name}\n" for name in sorted(present)))
    else:
        assert sorted(present - recorded) == [], "New names: run make test ARGS=--record-public-names"
