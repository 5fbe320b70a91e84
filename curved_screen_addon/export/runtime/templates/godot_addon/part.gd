@tool
extends RefCounted
## Keeps one MeshInstance3D bent, in a mesh of its own.

const Bend := preload("bend.gd")
const Surface := preload("surface.gd")
const BentMaterial := preload("bent_material.gd")
## The most that one face turns, in radians, and the most faces across one mesh.
const FACE_ANGLE := 0.025
const MOST_FACES := 128
## A model's mesh with more vertices would take too long to bend in a script, and is bent by a shader.
const MOST_VERTICES := 2000

var node: MeshInstance3D
var _flat: Mesh
var _shown: Mesh
var _surfaces: Array[Surface] = []
var _division := []
var _state := []
var _bent := []
var _bent_state := []


func _init(mesh_instance: MeshInstance3D) -> void:
	node = mesh_instance


## A bent mesh names its flat one, so that a duplicate of its node starts from that too.
static func flat_of(mesh_instance: MeshInstance3D) -> Mesh:
	return mesh_instance.mesh.get_meta("flat_mesh", mesh_instance.mesh)


## The transforms lead from the node's space to the bend's: as it lies flat, and as it is placed.
func follow(bend: Bend, to_flat: Transform3D, to_bent: Transform3D) -> void:
	var is_reflected := node.global_basis.determinant() < 0
	var materials := range(node.mesh.get_surface_count()).map(node.get_surface_override_material)
	materials.append(node.material_override)
	var state := [bend.curvatures, to_flat, to_bent, is_reflected, materials]
	if (state == _state and node.mesh == _shown) or to_flat.basis.determinant() == 0:
		return
	var was_shaded := node.mesh == _shown and _shown.has_meta("is_shaded")
	_state = state
	_divide(bend, to_flat)
	var count: int = _surfaces.reduce(func(sum: int, each: Surface) -> int: return sum + each.arrays[0].size(), 0)
	var is_large := _flat.has_meta("is_divided") and count > MOST_VERTICES and node.name != "Display"
	var is_shaded: bool = is_large and bend.curvatures != Vector2.ZERO and not materials.any(is_instance_valid)
	if not (is_shaded and was_shaded):
		_show(_surfaces.map(func(each: Surface) -> Array: return each.arrays) if is_shaded else _bend(bend, to_flat, to_bent), is_shaded)
	node.custom_aabb = to_bent.affine_inverse() * bend.bounds(to_flat * _flat.get_aabb()) if is_shaded else AABB()
	for surface in _surfaces.size() if is_shaded else 0:
		BentMaterial.set_curve(_shown.surface_get_material(surface), bend, to_flat, to_bent)


## Gives the node its flat mesh back.
func release() -> void:
	if is_instance_valid(node) and _shown and node.mesh == _shown:
		node.mesh = _flat
		node.custom_aabb = AABB()


## The distance, normal and UV at which a ray in the bend's space first meets the front of a triangle, or null.
func meet(bend: Bend, to_flat: Transform3D, origin: Vector3, way: Vector3) -> Variant:
	if bend.bounds(to_flat * flat_of(node).get_aabb()).grow(1e-4).intersects_ray(origin, way) == null:
		return null
	_divide(bend, to_flat)
	var found: Variant = null
	# In millimetres, because Godot's test misses triangles that are small.
	for arrays: Array in _bend(bend, to_flat, Transform3D.IDENTITY.scaled(Vector3.ONE / 1000)):
		var points: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
		var indices: PackedInt32Array = arrays[Mesh.ARRAY_INDEX]
		for first in range(0, indices.size(), 3):
			var a := points[indices[first]]
			var b := points[indices[first + 1]]
			var c := points[indices[first + 2]]
			var at: Variant = Geometry3D.ray_intersects_triangle(origin * 1000, way, a, b, c)
			if at == null or (b - a).cross(c - a).dot(way) * to_flat.basis.determinant() < 0:
				continue
			var distance := origin.distance_to(at / 1000) / way.length()
			if found == null or distance < found.distance:
				found = {distance = distance, normal = (c - a).cross(b - a), uv = Vector2.ZERO}
				var weights := Geometry3D.get_triangle_barycentric_coords(at, a, b, c)
				for corner in 0 if arrays[Mesh.ARRAY_TEX_UV] == null else 3:
					found.uv += arrays[Mesh.ARRAY_TEX_UV][indices[first + corner]] * weights[corner]
	return found


func _divide(bend: Bend, to_flat: Transform3D) -> void:
	_flat = flat_of(node)
	if not _flat.changed.is_connected(_forget):
		_flat.changed.connect(_forget)
	var steps := Vector2.INF
	var size := (to_flat * _flat.get_aabb()).size
	for axis in 0 if _flat.has_meta("is_divided") else 2:
		var step := maxf(FACE_ANGLE / absf(bend.curvatures[axis]), size[axis] / MOST_FACES)
		steps[axis] = 2.0 ** roundf(log(step) / log(2))
	var division := [_flat, steps, to_flat.basis if steps != Vector2.INF else Basis()]
	if division != _division:
		_division = division
		_surfaces.clear()
		for surface in _flat.get_surface_count():
			var own_steps := steps if _primitive(surface) == Mesh.PRIMITIVE_TRIANGLES else Vector2.INF
			_surfaces.append(Surface.new(_flat.surface_get_arrays(surface), _flat.get_meta("polygons", []), to_flat.basis, own_steps))


func _primitive(surface: int) -> Mesh.PrimitiveType:
	return _flat.surface_get_primitive_type(surface) if _flat is ArrayMesh else Mesh.PRIMITIVE_TRIANGLES


func _forget() -> void:
	_division = []
	_state = []
	_bent_state = []


func _bend(bend: Bend, to_flat: Transform3D, to_bent: Transform3D) -> Array:
	var state := [_division, bend.curvatures, to_flat, to_bent]
	if state == _bent_state:
		return _bent
	var to_node := to_bent.affine_inverse()
	var turn_in := to_flat.basis.inverse().transposed()
	var turn_out := to_bent.basis.transposed()
	_bent_state = state
	_bent = _surfaces.map(func(each: Surface) -> Array: return each.arrays.duplicate())
	for arrays: Array in _bent if bend.curvatures or to_flat != to_bent else []:
		var points: PackedVector3Array = to_flat * arrays[Mesh.ARRAY_VERTEX]
		if arrays[Mesh.ARRAY_NORMAL] != null:
			var normals: PackedVector3Array = arrays[Mesh.ARRAY_NORMAL].duplicate()
			for index in points.size():
				normals[index] = (turn_out * bend.normal(turn_in * normals[index], points[index])).normalized()
			arrays[Mesh.ARRAY_NORMAL] = normals
		for index in points.size():
			points[index] = bend.point(points[index])
		arrays[Mesh.ARRAY_VERTEX] = to_node * points
	return _bent


func _show(surfaces: Array, is_shaded: bool) -> void:
	# A new mesh has no levels of detail, which would drop the vertices that only the bend needs.
	var mesh := ArrayMesh.new()
	node.mesh = _flat
	for surface in surfaces.size():
		var arrays: Array = surfaces[surface].duplicate()
		var material := node.get_active_material(surface)
		if material is BaseMaterial3D and material.normal_enabled and arrays[Mesh.ARRAY_TEX_UV] != null:
			var tool := SurfaceTool.new()
			tool.create_from_arrays(arrays)
			tool.generate_tangents()
			arrays = tool.commit_to_arrays()
		if not is_shaded and node.global_basis.determinant() < 0 and Surface.needs_turning(material):
			Surface.turn_faces(arrays)
		mesh.add_surface_from_arrays(_primitive(surface), arrays)
		mesh.surface_set_material(surface, BentMaterial.like(material) if is_shaded else _flat.surface_get_material(surface))
	mesh.set_meta("flat_mesh", _flat)
	if is_shaded:
		mesh.set_meta("is_shaded", true)
	_shown = mesh
	node.mesh = mesh
