"""Objects that follow a screen's curve."""
