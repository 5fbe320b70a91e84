"""The VR menu in Chromium, on the page that comes with its export."""

import tempfile
from pathlib import Path

import bpy

from curved_screen_addon import api
from tests.engines.players import play
from tests.support.content import save_picture

from . import vr_menu


def build() -> None:
    vr_menu.build()


def render(path: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        api.export_runtime(bpy.data.objects["CurvedScreen"], Path(folder) / "export", "THREE")
        [result] = play(
            "THREE",
            Path(folder),
            {
                "size": (1200, 600),
                "steps": [{"page": "index.html", "sliders": {"Radius": 2.4}, "mouse": [(600, 300)]}],
            },
        )
    save_picture(path, result["picture"][..., :3])
