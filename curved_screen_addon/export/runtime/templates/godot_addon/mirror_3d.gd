@tool
class_name Mirror3D
extends "mirror.gd"
## A live mirror. Only its name is here, so that a second copy of the addon in a project breaks no scene.
