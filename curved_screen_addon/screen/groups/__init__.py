"""The node groups of screens and walls."""
