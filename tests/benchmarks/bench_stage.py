"""Export Show, for ten times the pixels."""

import tempfile

from curved_screen_addon import api

from .measure import Row, empty_file, milliseconds


def export_ms(columns):
    empty_file()
    stage = api.add_stage([api.add_led_wall(columns=columns, rows=10, preset="ROE BP2V2"), api.add_screen()])
    with tempfile.TemporaryDirectory() as folder:
        return milliseconds(lambda: stage.export(f"{folder}/show"))


def rows():
    small = export_ms(16)
    yield Row("Export Show, 50 million pixels of wall", "a tenth as many", export_ms(160), small, 12)
