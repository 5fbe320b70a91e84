@tool
extends RefCounted
## One surface of a flat mesh, which can be cut into pieces that are small enough to follow a curve.

const KEPT := [Mesh.ARRAY_VERTEX, Mesh.ARRAY_NORMAL, Mesh.ARRAY_TEX_UV, Mesh.ARRAY_TEX_UV2, Mesh.ARRAY_COLOR]

var arrays := []
var _basis: Basis
var _steps: Vector2
var _made := {}
var _indices := PackedInt32Array()


## Cuts convex `polygons`, or else the triangles, at each step along X and Y as seen through `basis`.
func _init(flat: Array, polygons: Array, basis: Basis, steps: Vector2) -> void:
	arrays.resize(Mesh.ARRAY_MAX)
	for kind: int in KEPT:
		arrays[kind] = null if flat[kind] == null else flat[kind].duplicate()
	var indices: Variant = flat[Mesh.ARRAY_INDEX]
	_indices = PackedInt32Array(range(flat[Mesh.ARRAY_VERTEX].size())) if indices == null else indices
	if polygons or steps != Vector2.INF:
		polygons = polygons if polygons else range(0, _indices.size(), 3).map(func(at: int) -> Array:
			return Array(_indices.slice(at, at + 3))
		)
		_basis = basis
		_steps = steps
		_indices = PackedInt32Array()
		for polygon: Array in polygons:
			_cut(polygon, 0)
	arrays[Mesh.ARRAY_INDEX] = _indices


func _cut(polygon: Array, axis: int) -> void:
	if axis > 1:
		for at in range(2, polygon.size()):
			_indices.append_array([polygon[0], polygon[at - 1], polygon[at]])
		return
	var places := []
	for vertex: int in polygon:
		places.append((_basis * arrays[Mesh.ARRAY_VERTEX][vertex])[axis] / _steps[axis])
	var line := roundi((places.min() + places.max()) / 2)
	if not (places.min() + 1e-3 < line and line < places.max() - 1e-3):
		_cut(polygon, axis + 1)
		return
	var below := []
	var above := []
	for at in polygon.size():
		var here: float = places[at - 1] - line
		var there: float = places[at] - line
		if here * there < 0:
			below.append(_between(polygon[at - 1], polygon[at], here / (here - there), axis, line))
			above.append(below[-1])
		if there <= 0:
			below.append(polygon[at])
		if there >= 0:
			above.append(polygon[at])
	_cut(below, axis)
	_cut(above, axis)


func _between(a: int, b: int, share: float, axis: int, line: int) -> int:
	var key := Vector4i(mini(a, b), maxi(a, b), axis, line)
	if not _made.has(key):
		_made[key] = arrays[Mesh.ARRAY_VERTEX].size()
		for kind: int in KEPT:
			if arrays[kind] != null:
				arrays[kind].append(arrays[kind][a].lerp(arrays[kind][b], share))
	return _made[key]


## Whether Godot would light this material from behind under a negative scale, so that its faces have to be turned.
static func needs_turning(material: Material) -> bool:
	if material is BaseMaterial3D:
		return material.cull_mode == material.CULL_DISABLED and material.shading_mode != material.SHADING_MODE_UNSHADED
	return material is ShaderMaterial and material.shader and "cull_disabled" in material.shader.code


## Makes the triangles of a surface face the other way.
static func turn_faces(surface: Array, primitive := Mesh.PRIMITIVE_TRIANGLES) -> void:
	var indices: Variant = surface[Mesh.ARRAY_INDEX]
	var turned := PackedInt32Array(range(surface[Mesh.ARRAY_VERTEX].size()) if indices == null else indices.duplicate())
	if primitive == Mesh.PRIMITIVE_TRIANGLE_STRIP:
		turned.insert(0, turned[0])
	else:
		turned.reverse()
	surface[Mesh.ARRAY_INDEX] = turned
