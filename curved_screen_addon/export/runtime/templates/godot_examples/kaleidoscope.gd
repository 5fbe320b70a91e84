extends Node3D
## Drag to draw, and press a key to erase.

var mesh: ImmediateMesh
var ink: StandardMaterial3D
var points: Array[Vector3] = []


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventKey:
		for stroke in $Mirror.get_children():
			stroke.queue_free()
	elif event is InputEventMouseButton and event.pressed:
		var stroke := MeshInstance3D.new()
		mesh = ImmediateMesh.new()
		ink = StandardMaterial3D.new()
		ink.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
		ink.albedo_color = Color.from_hsv(fmod($Mirror.get_child_count() * 0.17 + 0.17, 1), 0.7, 1)
		points.clear()
		stroke.mesh = mesh
		$Mirror.add_child(stroke)
	elif event is InputEventMouseMotion and event.button_mask and mesh:
		points.append($Camera3D.project_position(event.position, $Camera3D.position.y - $Mirror.get_child_count() * 1e-4))
		if points.size() > 1:
			_redraw()


func _redraw() -> void:
	mesh.clear_surfaces()
	mesh.surface_begin(Mesh.PRIMITIVE_TRIANGLE_STRIP, ink)
	for at in points.size():
		var way := points[mini(at + 1, points.size() - 1)] - points[maxi(at - 1, 0)]
		var side := way.cross(Vector3.UP).normalized() * 0.015
		mesh.surface_add_vertex(points[at] + side)
		mesh.surface_add_vertex(points[at] - side)
	mesh.surface_end()
