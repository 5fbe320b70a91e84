# The maker's figures, at second hand: check them against your own data sheet.
import bpy

sheet = bpy.context.scene.curved_screen

sheet.size_mm = (500, 500)
sheet.thickness_mm = 73
sheet.pixels = (192, 192)
sheet.joint_limits_degrees = (5, 5)
sheet.weight_kg = 8.5
# The typical power is an estimate: half of the largest.
sheet.power_watts = (160, 80)
