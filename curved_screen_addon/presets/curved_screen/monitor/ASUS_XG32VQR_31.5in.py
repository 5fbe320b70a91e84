# The maker's figures, at second hand: check them against your own data sheet.
import bpy

sheet = bpy.context.scene.curved_screen

sheet.size_mm = (697.344, 392.256)
sheet.radius_mm = 1800
sheet.pixels = (2560, 1440)
