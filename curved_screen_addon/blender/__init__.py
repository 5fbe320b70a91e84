"""What every feature needs of Blender, once."""
