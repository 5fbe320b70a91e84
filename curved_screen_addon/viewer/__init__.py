"""The viewer: what an eye sees of a screen, and content that looks right from it."""
