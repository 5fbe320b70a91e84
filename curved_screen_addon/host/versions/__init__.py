"""Every difference between the Blender versions that we support."""
