"""The public names."""

from .baking.bake import bake as bake
from .core.errors import CurvedScreenError as CurvedScreenError
from .screen.add import add_led_wall as add_led_wall
from .screen.add import add_screen as add_screen
from .screen.bending.public import *  # noqa: F403
from .screen.facade import Screen as Screen
from .sketch.public import *  # noqa: F403
from .sketch.tilt.public import *  # noqa: F403
