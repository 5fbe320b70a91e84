"""A carpet that is half rolled up."""

import math

from curved_screen_addon import api

from . import studio


def build() -> None:
    studio.stage(size=2.5)
    wool, gold = (
        studio.material("Wool", (0.42, 0.02, 0.03), 0.9),
        studio.material("Gold", (0.9, 0.55, 0.12), 0.8),
    )
    carpet = studio.box("Carpet", (2, 0, 0.009), (7, 1.1, 0.014), wool)
    for y in (-0.47, -0.41, 0.41, 0.47):
        studio.box("Stripe", (0, y, 0.007), (7, 0.03, 0.002), gold).parent = carpet
    studio.box(
        "Backing", (0, 0, -0.007), (7, 1.1, 0.002), studio.material("Jute", (0.5, 0.36, 0.2), 1)
    ).parent = carpet
    studio.text("WELCOME", 0.42, gold, parent=carpet, location=(-1.15, 0, 0.0078))
    api.bend(carpet, radius=0.24, limits=(0, math.inf), roll_gap=0.025)
    studio.camera((1.5, -3.9, 1.5), (1.15, 0, 0.12))
