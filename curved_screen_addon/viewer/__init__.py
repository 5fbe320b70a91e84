"""The viewer: what a seat sees, and content that looks right from it."""
