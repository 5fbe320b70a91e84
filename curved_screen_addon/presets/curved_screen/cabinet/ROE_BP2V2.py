# The maker's figures, at second hand: check them against your own data sheet.
import bpy

sheet = bpy.context.scene.curved_screen

sheet.size_mm = (500, 500)
sheet.thickness_mm = 90
sheet.pixels = (176, 176)
sheet.joint_limits_degrees = (10, 0)
sheet.weight_kg = 9.35
sheet.power_watts = (190, 95)
