# The maker's figures, at second hand: check them against your own data sheet.
import bpy

sheet = bpy.context.scene.curved_screen

sheet.size_mm = (597.888, 336.312)
sheet.radius_mm = 1500
sheet.pixels = (1920, 1080)
