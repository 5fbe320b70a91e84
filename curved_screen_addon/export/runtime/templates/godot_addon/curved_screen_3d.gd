@tool
class_name CurvedScreen3D
extends "screen.gd"
## A curved screen. Only its name is here, so that a second copy of the addon in a project breaks no scene.
