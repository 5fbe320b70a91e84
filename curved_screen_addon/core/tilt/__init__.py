"""Tilt Brush and Open Brush sketches: from the file to strokes in Blender's space, and their mirrors."""
