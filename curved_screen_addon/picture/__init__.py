"""What a screen shows: its material, and the picture or video in it."""
