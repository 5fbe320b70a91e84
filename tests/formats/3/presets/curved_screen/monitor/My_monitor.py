import bpy
bpy.context.scene.curved_screen.size_mm = (800.0, 300.0)
bpy.context.scene.curved_screen.radius_mm = 2300.0
bpy.context.scene.curved_screen.pixels = (640, 240)
