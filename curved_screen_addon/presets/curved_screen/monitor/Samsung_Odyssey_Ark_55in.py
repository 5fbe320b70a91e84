# The maker's figures, at second hand: check them against your own data sheet.
import bpy

sheet = bpy.context.scene.curved_screen

sheet.size_mm = (1209.6, 680.4)
sheet.radius_mm = 1000
sheet.pixels = (3840, 2160)
