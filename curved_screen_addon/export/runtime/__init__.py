"""A screen, a bend or a mirror that stays live in a game engine."""
