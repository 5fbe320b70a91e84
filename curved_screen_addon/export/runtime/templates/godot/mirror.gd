@tool
extends Node3D
## Draws each MeshInstance3D below it again, once for each operation. Those under its child "Single" stay single.

const Materials := preload("materials.gd")

## The symmetry, in this node's space and without the identity.
@export var operations: Array[Transform3D] = []:
	set(value):
		operations = value
		for stroke: Variant in _copies.keys():
			_forget(stroke)
		_materials.clear()

# For each stroke its copies, and what they were made from.
var _copies := {}
var _states := {}
# For each material, one for each operation.
var _materials := {}


func _ready() -> void:
	Materials.load_model(self, true)
	RenderingServer.frame_pre_draw.connect(_follow)


## Runs just before each frame is drawn, when everything has moved.
func _follow() -> void:
	if not is_inside_tree():
		return
	var strokes := {}
	_find_strokes(self, strokes)
	for stroke: Variant in _copies.keys():
		if not strokes.has(stroke):
			_forget(stroke)
	var inverse := global_transform.affine_inverse()
	for stroke: MeshInstance3D in strokes:
		_follow_stroke(stroke, inverse * stroke.global_transform)
	for materials: Array in _materials.values():
		for material: ShaderMaterial in materials:
			material.set_shader_parameter("parent", Projection(global_transform))
			material.set_shader_parameter("parent_inverse", Projection(inverse))


func _find_strokes(node: Node, strokes: Dictionary) -> void:
	for child in node.get_children():
		if child is MeshInstance3D and child.mesh:
			strokes[child] = true
		if node != self or child.name != "Single":
			_find_strokes(child, strokes)


func _follow_stroke(stroke: MeshInstance3D, place: Transform3D) -> void:
	var sources := range(stroke.mesh.get_surface_count()).map(stroke.get_active_material)
	var state := [stroke.mesh, sources, stroke.cast_shadow, stroke.layers, stroke.get_aabb(), place]
	if _states.get(stroke) == state or place.basis.determinant() == 0:
		return
	_states[stroke] = state
	if not _copies.has(stroke):
		_copies[stroke] = operations.map(_add_copy.bind(stroke))
	for index in operations.size():
		var copy: MeshInstance3D = _copies[stroke][index]
		copy.mesh = stroke.mesh
		copy.cast_shadow = stroke.cast_shadow
		copy.layers = stroke.layers
		for surface in sources.size():
			copy.set_surface_override_material(surface, _mirrored(sources[surface])[index])
		# The shader moves the copy, so Godot has to be told where to look for it.
		copy.custom_aabb = (place * copy.transform).affine_inverse() * operations[index] * place * stroke.get_aabb()


func _add_copy(operation: Transform3D, stroke: MeshInstance3D) -> MeshInstance3D:
	var copy := MeshInstance3D.new()
	copy.transform = Transform3D.FLIP_X if operation.basis.determinant() < 0 else Transform3D.IDENTITY
	stroke.add_child(copy, false, INTERNAL_MODE_BACK)
	copy.force_update_transform()
	return copy


func _mirrored(source: Material) -> Array:
	if not _materials.has(source):
		_materials[source] = operations.map(func(operation: Transform3D) -> ShaderMaterial:
			var material := Materials.shaded(source, true)
			material.set_shader_parameter("operation", Projection(operation))
			return material
		)
	return _materials[source]


func _forget(stroke: Variant) -> void:
	for copy: Variant in _copies[stroke]:
		if is_instance_valid(copy):
			copy.free()
	_copies.erase(stroke)
	_states.erase(stroke)
