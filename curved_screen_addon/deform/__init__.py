"""The bend of any object, and what is attached to a screen."""
