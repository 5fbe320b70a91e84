@tool
extends Node3D
## Bends its model in a shader. Scaling X widens the arc at the same radius.

const Formulas := preload("formulas.gd")
const Materials := preload("materials.gd")

## From side to side. Positive is concave, negative is convex, and 0 is flat.
@export_range(-20, 20, 0.001, "or_less", "or_greater", "suffix:m") var radius := 0.0:
	set(value):
		radius = value
		_update()
## From bottom to top.
@export_range(-20, 20, 0.001, "or_less", "or_greater", "suffix:m") var vertical_radius := 0.0:
	set(value):
		vertical_radius = value
		_update()
## Animate this to go from flat to curved.
@export_range(0, 1) var amount := 1.0:
	set(value):
		amount = value
		_update()
## If off, scaling stretches the circle.
@export var keep_radius := true:
	set(value):
		keep_radius = value
		_update()

var _meshes: Array[Node] = []
var _rests := {}
var _scale := Vector3.ONE
# For rays: the bent corners of each triangle, and their UVs.
var _corners := PackedVector3Array()
var _uvs := PackedVector2Array()


func _ready() -> void:
	Materials.load_model(self, false)
	_meshes = $Live.find_children("*", "MeshInstance3D", true, false)
	for node: MeshInstance3D in _meshes:
		# A new mesh has no levels of detail, which would drop the vertices that only the bend needs.
		var mesh := ArrayMesh.new()
		for surface in node.mesh.get_surface_count():
			mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, node.mesh.surface_get_arrays(surface))
			node.set_surface_override_material(surface, node.get_active_material(surface).duplicate())
		node.mesh = mesh
	for node in $Rigid.get_children():
		_rests[node] = node.transform
	set_notify_transform(true)
	_update()


func _notification(what: int) -> void:
	if what == NOTIFICATION_TRANSFORM_CHANGED:
		_follow_scale()


## The UV that a ray in world space meets, with (0, 0) at the picture's upper left. null if it meets none.
func ray_uv(origin: Vector3, direction: Vector3) -> Variant:
	# Godot tells of a new transform only later in the frame.
	_follow_scale()
	if _corners.is_empty():
		_gather_triangles()
	# In millimetres, because Godot's test misses triangles that are small.
	var to_local := global_transform.affine_inverse().scaled(Vector3.ONE * 1000)
	var start := to_local * origin
	var way := (to_local.basis * direction).normalized()
	var nearest := INF
	var uv: Variant = null
	for first in range(0, _corners.size(), 3):
		var a := _corners[first]
		var b := _corners[first + 1]
		var c := _corners[first + 2]
		var hit: Variant = Geometry3D.ray_intersects_triangle(start, way, a, b, c)
		if hit != null and start.distance_to(hit) < nearest and (b - a).cross(c - a).dot(way) > 0:
			nearest = start.distance_to(hit)
			var weights := Geometry3D.get_triangle_barycentric_coords(hit, a, b, c)
			uv = _uvs[first] * weights.x + _uvs[first + 1] * weights.y + _uvs[first + 2] * weights.z
	return uv


## Where a point of the flat model is shown, in this node's space.
func bend_point(point: Vector3) -> Vector3:
	return Formulas.curved_screen_bend(point * _scale, radius, vertical_radius, amount) / _scale


func _kept_scale() -> Vector3:
	return global_basis.get_scale().abs().max(Vector3.ONE * 1e-6) if keep_radius and is_inside_tree() else Vector3.ONE


func _follow_scale() -> void:
	if not _kept_scale().is_equal_approx(_scale):
		_update()


func _update() -> void:
	_scale = _kept_scale()
	_corners.clear()
	for node: MeshInstance3D in _meshes:
		for surface in node.mesh.get_surface_count():
			var material: ShaderMaterial = node.get_surface_override_material(surface)
			material.set_shader_parameter("radius", radius)
			material.set_shader_parameter("radius_vertical", vertical_radius)
			material.set_shader_parameter("amount", amount)
			material.set_shader_parameter("keep_radius", keep_radius)
		# Godot culls by the flat box. No point of any bend gets further from the origin than this.
		var box := node.mesh.get_aabb()
		var far := box.position.abs().max(box.end.abs()) * _scale
		var reach := Vector3.ONE * (far.x + 1.5 * (far.y + far.z)) / _scale
		node.custom_aabb = AABB(-reach, reach * 2)
	for node: Node3D in _rests:
		var rest: Transform3D = _rests[node]
		var foot := Vector3(rest.origin.x, rest.origin.y, 0) * _scale
		var across := Formulas.curved_screen_bend_normal(Vector3.RIGHT, foot, radius, vertical_radius, amount)
		var out := Formulas.curved_screen_bend_normal(Vector3.BACK, foot, radius, vertical_radius, amount)
		var turn := Basis(across, out.cross(across), out).scaled(_scale.inverse())
		node.transform = Transform3D(turn * rest.basis, bend_point(rest.origin))


func _gather_triangles() -> void:
	_uvs.clear()
	for node: MeshInstance3D in [$Live/Display] if has_node("Live/Display") else _meshes:
		for surface in node.mesh.get_surface_count():
			var arrays := node.mesh.surface_get_arrays(surface)
			if arrays[Mesh.ARRAY_TEX_UV] != null:
				var points := Array(arrays[Mesh.ARRAY_VERTEX]).map(bend_point)
				for index: int in arrays[Mesh.ARRAY_INDEX]:
					_corners.append(points[index] * 1000)
					_uvs.append(arrays[Mesh.ARRAY_TEX_UV][index])
