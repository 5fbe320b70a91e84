# The maker's figures, at second hand: check them against your own data sheet.
import bpy

sheet = bpy.context.scene.curved_screen

sheet.size_mm = (1191.936, 335.232)
sheet.radius_mm = 1000
sheet.pixels = (5120, 1440)
