@tool
extends Node3D
## What a screen and a mirror share: an optional model from Blender, and a `refresh()` in each frame.

## An exported model.glb. Choosing one takes on its settings.
@export var model: PackedScene:
	set(value):
		if value != model:
			model = value
			_build()

# The model's groups, by name. They are internal children, so they are neither saved nor duplicated.
var _groups := {}


func _init() -> void:
	# After the scripts that move things.
	process_priority = 1000
	_build()


func _notification(what: int) -> void:
	if what == NOTIFICATION_READY:
		set_process_internal(true)
	if what == NOTIFICATION_READY or what == NOTIFICATION_INTERNAL_PROCESS:
		refresh()


## Brings it up to date now, and not at the end of the frame.
func refresh() -> void:
	pass


## Sets `model` from a .glb file, also one that the editor hasn't imported.
func open(path: String) -> void:
	if ResourceLoader.exists(path):
		model = load(path)
		return
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	if document.append_from_file(path, state) == OK:
		var scene := document.generate_scene(state)
		var packed := PackedScene.new()
		packed.pack(scene)
		scene.free()
		model = packed


func _build() -> void:
	for group: Node in _groups.values():
		group.free()
	_groups.clear()
	var scene: Node = model.instantiate() if model else Node3D.new()
	var root: Node3D = scene.get_child(0) if model else scene
	for node in scene.find_children("*", "", true, false):
		node.owner = null
		if node is MeshInstance3D and not RenderingServer.get_rendering_device():
			_encode_colors(node)
	for group in root.get_children():
		root.remove_child(group)
		_add_group(group)
	_take_on(root.get_meta("extras", {}).get("curved_screen", {}))
	scene.free()


func _add_group(group: Node) -> Node:
	_groups[String(group.name)] = group
	add_child(group, false, INTERNAL_MODE_FRONT)
	return group


func _take_on(_settings: Dictionary) -> void:
	pass


## The Compatibility renderer takes every vertex color as sRGB, and would show glTF's linear ones too dark.
static func _encode_colors(node: MeshInstance3D) -> void:
	var surfaces := range(node.mesh.get_surface_count())
	if not surfaces.any(func(at: int) -> int: return node.mesh.surface_get_format(at) & Mesh.ARRAY_FORMAT_COLOR):
		return
	var mesh := ArrayMesh.new()
	for surface: int in surfaces:
		var arrays := node.mesh.surface_get_arrays(surface)
		if arrays[Mesh.ARRAY_COLOR] != null:
			var colors := Array(arrays[Mesh.ARRAY_COLOR]).map(func(each: Color) -> Color: return each.linear_to_srgb())
			arrays[Mesh.ARRAY_COLOR] = PackedColorArray(colors)
		mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
		mesh.surface_set_material(surface, node.mesh.surface_get_material(surface))
	node.mesh = mesh
