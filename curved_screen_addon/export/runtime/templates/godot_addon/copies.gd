@tool
extends RefCounted
## The copies of one node: a MultiMesh for the turned ones and one for the reflected, or else a mesh each.

const Surface := preload("surface.gd")
const SHARED := ["cast_shadow", "layers", "transparency", "material_overlay", "extra_cull_margin", "sorting_offset", "gi_mode"]

var node: Node3D
# The mirror's set of nodes that it has to look at.
var _due: Dictionary
var _nodes: Array[GeometryInstance3D] = []
var _state := []
var _mesh: Mesh
# The mesh with its faces turned, if that is needed.
var _turned: ArrayMesh


func _init(source: Node3D, due: Dictionary) -> void:
	node = source
	_due = due
	node.visibility_changed.connect(_notice)
	_notice()


func release() -> void:
	_show_original(true)
	for copy in _nodes:
		if is_instance_valid(copy):
			copy.hide()
			copy.queue_free()
	_nodes.clear()


## `symmetry` changes whenever the mirror's operations do, or the sign of its scale.
func follow(mirror: Node3D, holder: Node3D, symmetry: Array) -> void:
	var stroke := node as MeshInstance3D
	var multimesh: MultiMesh = node.multimesh if node is MultiMeshInstance3D else null
	if node is MultiMeshInstance3D:
		# Nothing tells when its instances change.
		_due[node.get_instance_id()] = true
	_watch(stroke.mesh if stroke else multimesh.mesh if multimesh else null)
	if not (_mesh and _mesh.get_surface_count() and node.is_visible_in_tree()):
		_state = []
		release()
		return
	var overrides := range(stroke.get_surface_override_material_count()).map(stroke.get_surface_override_material) if stroke else []
	var override: Material = node.material_override
	var place := node.transform
	var above := node.get_parent_node_3d()
	while above and above != mirror:
		place = above.transform * place
		above = above.get_parent_node_3d()
	var materials := range(_mesh.get_surface_count()).map(func(at: int) -> Material:
		return override if override else overrides[at] if at < overrides.size() and overrides[at] else _mesh.surface_get_material(at)
	)
	var shared := _shared(materials)
	var is_reflected := mirror.global_basis.determinant() < 0
	var needs_turning := materials.any(Surface.needs_turning)
	var state := [symmetry, place, _mesh, materials, shared, node.get_aabb(), needs_turning]
	state += [multimesh.buffer, multimesh.visible_instance_count] if multimesh else []
	if state == _state:
		return
	_state = state
	# An instance has one material for all its surfaces, and its normals are only right under an even scale.
	var is_single := multimesh == null and (not place.basis.is_conformal() or (overrides.size() > 1 and overrides.any(is_instance_valid)))
	var sides := [[], []]
	# Drawing the stroke as one more instance saves a third of the draw calls.
	var draws_stroke := stroke != null and not is_single and _is_plain(stroke, materials)
	for operation: Transform3D in ([Transform3D.IDENTITY] if draws_stroke else []) + Array(mirror.operations):
		var copy := operation * place
		sides[int((copy.basis.determinant() < 0) != is_reflected)].append(copy)
	var index := 0
	for side in 2:
		var is_turned: bool = side == 1 and needs_turning
		for transforms: Array in sides[side].map(func(each: Transform3D) -> Array: return [each]) if is_single else [sides[side]]:
			if transforms:
				var copy := _copy(index, is_single, holder)
				_show(copy, transforms, _turned_mesh() if is_turned else _mesh, (side == 1 and not is_turned) != is_reflected, multimesh)
				copy.material_override = override if override or is_single or overrides.is_empty() else overrides[0]
				for surface in overrides.size() if is_single else 0:
					copy.set_surface_override_material(surface, overrides[surface])
				for property: String in shared:
					copy.set(property, shared[property])
				index += 1
	while _nodes.size() > index:
		_nodes.pop_back().free()
	_show_original(not draws_stroke)


## Whether an instance looks just like the stroke, and only one mirror has it.
static func _is_plain(stroke: MeshInstance3D, materials: Array) -> bool:
	var mirrors := 0
	var above := stroke.get_parent()
	while above:
		mirrors += int("operations" in above)
		above = above.get_parent()
	var is_special := stroke.skin or stroke.get_blend_shape_count() or stroke.visibility_range_begin or stroke.visibility_range_end
	return mirrors == 1 and not is_special and not materials.any(func(each: Material) -> bool: return each is ShaderMaterial)


## Leaves the node's own `visible` as it is.
func _show_original(is_shown: bool) -> void:
	if node is MeshInstance3D:
		RenderingServer.instance_set_visible(node.get_instance(), is_shown and node.is_visible_in_tree())


func _notice() -> void:
	_due[node.get_instance_id()] = true
	_state = []
	_turned = null


func _watch(mesh: Mesh) -> void:
	if mesh == _mesh:
		return
	if _mesh:
		_mesh.changed.disconnect(_notice)
	if mesh:
		mesh.changed.connect(_notice)
	_mesh = mesh
	_turned = null


## The properties that the copies take over, with the values of a shader's instance uniforms.
func _shared(materials: Array) -> Dictionary:
	var values := {}
	for property: String in SHARED:
		values[property] = node.get(property)
	if materials.any(func(each: Material) -> bool: return each is ShaderMaterial):
		for uniform in RenderingServer.instance_geometry_get_shader_parameter_list(node.get_instance()):
			values["instance_shader_parameters/" + uniform.name] = node.get_instance_shader_parameter(uniform.name)
	return values


func _copy(index: int, is_single: bool, holder: Node3D) -> GeometryInstance3D:
	if index < _nodes.size() and (_nodes[index] is MeshInstance3D) != is_single:
		release()
	if index == _nodes.size():
		_nodes.append(MeshInstance3D.new() if is_single else MultiMeshInstance3D.new())
		holder.add_child(_nodes[index])
	return _nodes[index]


## Godot culls faces by the sign of a node's scale and not of an instance's, so reflected copies need `is_flipped`.
func _show(copy: GeometryInstance3D, transforms: Array, mesh: Mesh, is_flipped: bool, source: MultiMesh) -> void:
	if copy is MeshInstance3D:
		copy.mesh = mesh
		copy.transform = transforms[0]
		copy.custom_aabb = node.custom_aabb
		return
	var count := 1 if not source else source.instance_count if source.visible_instance_count < 0 else source.visible_instance_count
	var multimesh := MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.use_colors = true
	multimesh.use_custom_data = source != null and source.use_custom_data
	multimesh.mesh = mesh
	multimesh.instance_count = count * transforms.size()
	var flip := Transform3D.FLIP_X if is_flipped else Transform3D.IDENTITY
	for index in multimesh.instance_count:
		var own := index % count
		var transform: Transform3D = flip * transforms[floori(index / float(count))]
		multimesh.set_instance_transform(index, transform * source.get_instance_transform(own) if source else transform)
		multimesh.set_instance_color(index, source.get_instance_color(own) if source and source.use_colors else Color.WHITE)
		if multimesh.use_custom_data:
			multimesh.set_instance_custom_data(index, source.get_instance_custom_data(own))
		if node.custom_aabb:
			multimesh.custom_aabb = (transform * node.custom_aabb).merge(multimesh.custom_aabb)
	copy.transform = flip
	copy.multimesh = multimesh


func _turned_mesh() -> Mesh:
	if not _turned:
		_turned = ArrayMesh.new()
		for surface in _mesh.get_surface_count():
			var primitive: int = RenderingServer.mesh_get_surface(_mesh.get_rid(), surface).get("primitive", Mesh.PRIMITIVE_TRIANGLES)
			var arrays := RenderingServer.mesh_surface_get_arrays(_mesh.get_rid(), surface)
			Surface.turn_faces(arrays, primitive)
			_turned.add_surface_from_arrays(primitive, arrays)
			_turned.surface_set_material(surface, _mesh.surface_get_material(surface))
	return _turned
