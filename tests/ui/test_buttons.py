"""What the buttons do beyond their functions in the API."""

import bpy
import pytest

from curved_screen_addon import api
from curved_screen_addon.screen.presets import CABINETS, find_preset
from tests.support.scene import select

pytestmark = pytest.mark.usefixtures("trees")


def test_a_cabinet_goes_to_all_selected_walls_and_keeps_their_size():
    walls = [
        api.add_led_wall(columns, 2, cabinet_size=(1, 1), cabinet_pixels=(8, 8)) for columns in (2, 3, 1)
    ]
    monitor = api.add_screen()
    select(walls[0].object, walls[1].object, monitor.object)
    bpy.ops.curved_screen.apply_preset(filepath=str(find_preset(CABINETS, "BP2V2")))
    assert [(wall.columns, wall.rows) for wall in walls] == [(4, 4), (6, 4), (1, 2)]
    assert monitor.width == pytest.approx(1.92)
