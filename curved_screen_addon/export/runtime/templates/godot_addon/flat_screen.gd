@tool
extends RefCounted
## The meshes of a flat screen. `half` is half its size, and `span` is the share of that which the picture takes.

var _half: Vector2
var _reach: Vector2
var _outline: Array[Vector2] = []


func _init(half: Vector2, corner: Vector2, span: Vector2) -> void:
	_half = half
	_reach = half * span
	var steps := 12 if corner.x > 0 else 0
	# Clockwise, which is the front in Godot.
	for quarter in 4:
		var middle := (half - corner) * Vector2.from_angle(-(quarter + 0.5) * PI / 2).sign()
		for step in steps + 1:
			_outline.append(middle + corner * Vector2.from_angle(-(quarter + step / maxf(steps, 1)) * PI / 2))


func display(material: Material) -> Mesh:
	return _mesh([_front(-_reach, _reach)], material)


## What is left beside a fitted picture.
func bars(material: Material) -> Mesh:
	var faces := []
	for axis in 2:
		if _reach[axis] < _half[axis] * (1 - 1e-5):
			var inner := -_half
			inner[axis] = _reach[axis]
			faces += [_front(inner, _half), _front(-_half, -inner)]
	return _mesh(faces, material)


func body(material: Material, thickness: float) -> Mesh:
	var front: Array = _front(-_half, _half)[0]
	var back := front.map(func(point: Vector3) -> Vector3: return point + Vector3.FORWARD * thickness)
	var faces := []
	for at in front.size():
		if not front[at].is_equal_approx(front[at - 1]):
			var out: Vector3 = Vector3.BACK.cross(front[at] - front[at - 1]).normalized()
			faces.append([[front[at - 1], back[at - 1], back[at], front[at]], out])
	back.reverse()
	return _mesh(faces + [[back, Vector3.FORWARD]] if thickness > 0 else [], material)


## A face is its points and its normal.
func _front(low: Vector2, high: Vector2) -> Array:
	var points := []
	for point in _outline:
		points.append(Vector3(clampf(point.x, low.x, high.x), clampf(point.y, low.y, high.y), 0))
	return [points, Vector3.BACK]


func _mesh(faces: Array, material: Material) -> Mesh:
	if faces.is_empty():
		return null
	var tool := SurfaceTool.new()
	tool.begin(Mesh.PRIMITIVE_TRIANGLES)
	tool.set_material(material)
	var polygons := []
	for face: Array in faces:
		var first: int = polygons[-1][-1] + 1 if polygons else 0
		polygons.append(range(first, first + face[0].size()))
		for point: Vector3 in face[0]:
			tool.set_normal(face[1])
			tool.set_uv(Vector2(point.x, -point.y) / _reach / 2 + Vector2(0.5, 0.5))
			tool.add_vertex(point)
		for at in range(2, face[0].size()):
			[first, first + at - 1, first + at].map(tool.add_index)
	var mesh := tool.commit()
	# Whole faces are cut into fewer pieces than their triangles.
	mesh.set_meta("polygons", polygons)
	return mesh
