from .drawing import add_sketch, add_stroke
from .mirror import Mirror, is_mirrored, mirror_children

__all__ = ["Mirror", "add_sketch", "add_stroke", "is_mirrored", "mirror_children"]
