from .mirror import Mirror, is_mirrored, mirror_children

__all__ = ["Mirror", "is_mirrored", "mirror_children"]
