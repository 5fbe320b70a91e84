"""The public names."""

from .core.errors import CurvedScreenError as CurvedScreenError
from .screen.bending.public import *  # noqa: F403
from .sketch.public import *  # noqa: F403
from .sketch.tilt.public import *  # noqa: F403
