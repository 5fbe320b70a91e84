"""Hands a screen to other tools: as a mesh, a pixel map, a list of cabinets or an OpenXR layer."""
