"""A preset for Resolume Arena's Advanced Output."""

import math
import xml.etree.ElementTree as ET
from collections import Counter
from itertools import count
from pathlib import Path

from ..core.canvas import Rect
from ..core.patch import Part
from .model import StageModel
from .svg import child, write_xml

_VERSION = {"majorVersion": 7, "minorVersion": 27, "microVersion": 0, "revision": 14395}
# Arena's own ids have 13 digits.
_FIRST_ID = 1_700_000_000_000


def write_preset(stage: StageModel, path: Path) -> None:
    canvas, patch = stage.canvas, stage.patch
    root = child(None, "XmlState", name=path.stem)
    child(root, "versionInfo", None, name="Resolume Arena", **_VERSION)
    setup = child(root, "ScreenSetup", name="ScreenSetup")
    child(setup, "Params", name="ScreenSetupParams")
    child(setup, "CurrentCompositionTextureSize", width=canvas[0], height=canvas[1])
    screens, ids = child(setup, "screens"), count(_FIRST_ID)
    totals, seen = Counter(part.feed.name for part in patch.parts), Counter[str]()
    width, height = patch.output_size
    for number, parts in patch.by_output.items():
        name = f"Output {number}"
        screen = child(screens, "Screen", name=name, uniqueId=next(ids))
        _param(_named(screen, "Params", name, ""), "Hidden", "BOOL", 0)
        layers = child(screen, "layers")
        for part in parts:
            seen[own := part.feed.name] += 1
            label = f"{own} {seen[own]}" if totals[own] > 1 else own
            _slice(child(layers, "Slice", uniqueId=next(ids)), label, part)
        device = child(screen, "OutputDevice")
        device = child(
            device, "OutputDeviceVirtual", name=name, deviceId=f"Virtual{name}", width=width, height=height
        )
        sizes = child(device, "Params", name="Params")
        child(sizes, "ParamRange", name="Width", T="DOUBLE", default=800, value=width)
        child(sizes, "ParamRange", name="Height", T="DOUBLE", default=600, value=height)
    write_xml(root, path)


def _slice(element: ET.Element, name: str, part: Part) -> None:
    _named(element, "Common", name, "Layer")
    _choice(child(element, "Params", name="Input"), "Input Source", "0:1")
    _param(child(element, "Params", name="Output"), "Flip", "UINT8", 0)
    turn = part.feed.turn
    _corners(child(element, "InputRect", orientation=turn * math.pi / 2), part.source, turn)
    _corners(child(element, "OutputRect", orientation=0), part.target)
    warper = child(element, "Warper")
    params = child(warper, "Params", name="Warper")
    _choice(params, "Point Mode", "PM_LINEAR")
    _param(params, "Flip", "UINT8", 0)
    vertices = child(child(warper, "BezierWarper", controlWidth=4, controlHeight=4), "vertices")
    x, y, width, height = part.target
    for row, column in (divmod(index, 4) for index in range(16)):
        child(vertices, "v", x=x + width * column / 3, y=y + height * row / 3)
    homography = child(warper, "Homography")
    for end in ("src", "dst"):
        _corners(child(homography, end), part.target)


def _named(element: ET.Element, group: str, name: str, default: str) -> ET.Element:
    params = child(element, "Params", name=group)
    child(params, "Param", name="Name", T="STRING", default=default, value=name)
    _param(params, "Enabled", "BOOL", 1)
    return params


def _param(params: ET.Element, name: str, kind: str, value: int) -> None:
    child(params, "Param", name=name, T=kind, default=value, value=value)


def _choice(params: ET.Element, name: str, value: str) -> None:
    child(params, "ParamChoice", name=name, default=value, value=value, storeChoices=0)


def _corners(element: ET.Element, rect: Rect, turn: int = 0) -> None:
    """Adds the corners clockwise, from the one that is the slice's own upper left."""
    corners = [(rect.x, rect.y), (rect.right, rect.y), (rect.right, rect.bottom), (rect.x, rect.bottom)]
    for x, y in corners[turn:] + corners[:turn]:
        child(element, "v", x=x, y=y)
