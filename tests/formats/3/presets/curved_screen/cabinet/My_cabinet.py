import bpy
bpy.context.scene.curved_screen.size_mm = (600.0, 337.5)
bpy.context.scene.curved_screen.thickness_mm = 40.0
bpy.context.scene.curved_screen.pixels = (96, 54)
bpy.context.scene.curved_screen.joint_limits_degrees = (11.459156036376953, 5.729578018188477)
bpy.context.scene.curved_screen.joint_step_degrees = 0.0
bpy.context.scene.curved_screen.model = ''
bpy.context.scene.curved_screen.weight_kg = 0.0
bpy.context.scene.curved_screen.power_watts = (0.0, 0.0)
