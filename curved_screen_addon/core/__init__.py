"""The maths, in NumPy alone. Nothing here imports `bpy`."""
