@tool
extends "model.gd"
## A curved screen of real geometry, or a bent model. Its picture faces +Z, and scaling X widens the arc.

const Bend := preload("bend.gd")
const FlatScreen := preload("flat_screen.gd")
const Part := preload("part.gd")

enum Fit { FIT, FILL, STRETCH }

## Along the arc.
@export_range(0.01, 20, 0.001, "or_greater", "suffix:m") var width := 1.92
@export_range(0.01, 20, 0.001, "or_greater", "suffix:m") var height := 1.08
@export_range(0, 1, 0.001, "or_greater", "suffix:m") var thickness := 0.01
@export_range(0, 1, 0.001, "or_greater", "suffix:m") var corner_radius := 0.0
## From side to side. Positive is concave, negative is convex, and 0 is flat.
@export_range(-20, 20, 0.001, "or_less", "or_greater", "suffix:m") var radius := 2.0
## From bottom to top.
@export_range(-20, 20, 0.001, "or_less", "or_greater", "suffix:m") var vertical_radius := 0.0
## Animate this to go from flat to curved.
@export_range(0, 1) var amount := 1.0
## If off, scaling stretches the circle.
@export var keep_radius := true
## Whether `collider` has the screen's shape.
@export var use_collision := true
@export_group("Picture")
@export var picture_texture: Texture2D
## A SubViewport or a VideoStreamPlayer. Picture Texture comes first.
@export var picture_node: Node
@export var fit := Fit.FIT
## Replaces the display's own material.
@export var display_material: Material:
	get:
		return _display.material_override if _display else null
	set(value):
		if _display:
			_display.material_override = value

## Takes a Texture2D, a SubViewport, a VideoStreamPlayer or null.
var picture: Object:
	get:
		return (picture_texture as Object) if picture_texture else picture_node
	set(value):
		picture_texture = value as Texture2D
		picture_node = value as Node
## The mesh that shows the picture. A bent model has none.
var display: MeshInstance3D:
	get:
		refresh()
		return _display
var collider: StaticBody3D

var _display: MeshInstance3D
# For each mesh that is made from the settings, its material, by name.
var _generated := {}
var _parts := {}
var _outline := []
var _collided := []
var _covered := []
var _pointed: SubViewport
var _last_pixel: Vector2


## Puts a node on the curve, under a carrier of its own. Its `position` stays its place on the flat screen.
func attach(node: Node3D, rigid := false) -> void:
	var carrier := Node3D.new()
	carrier.set_meta("carries_rigidly", rigid)
	add_child(carrier)
	node.transform = node.get_meta("flat_transform", node.transform)
	node.remove_meta("flat_transform")
	if node.get_parent():
		node.reparent(carrier, false)
	else:
		carrier.add_child(node)
	refresh()


## Where a ray in world space first meets the display's front or an attachment, or null. `object` is which.
## `uv` is the place on the display and `pixel` that in the picture, both from the upper left.
func hit(origin: Vector3, direction: Vector3) -> Variant:
	var bend := Bend.new(self)
	var found: Variant = _hit_display(bend, origin, direction)
	for piece in _pieces(bend):
		var is_screen: bool = piece.attachment == _display or _is_generated(piece.attachment)
		if not is_screen and piece.node.is_visible_in_tree():
			var other: Variant = _hit_piece(bend, piece, origin, direction)
			if other and (found == null or other.distance <= found.distance):
				found = other
	return found


## The UV at which a ray in world space meets the display, through any attachment, or null.
func ray_uv(origin: Vector3, direction: Vector3) -> Variant:
	var found: Variant = _hit_display(Bend.new(self), origin, direction) if _display else hit(origin, direction)
	return found.uv if found else null


## Passes a mouse event to the picture's SubViewport, where a ray meets it. Returns whether the ray does.
func push_pointer(event: InputEventMouse, origin: Vector3, direction: Vector3) -> bool:
	var viewport := _viewport()
	if not viewport:
		return false
	var found: Variant = hit(origin, direction)
	var is_over: bool = found != null and found.object == _display
	if not is_over:
		# A slider that is held goes on following the ray beyond the edge, and its release still arrives.
		found = _hit_display(Bend.new(self), origin, direction, 3) if event.button_mask and _pointed else null
	if found and not _pointed:
		viewport.notification(NOTIFICATION_VP_MOUSE_ENTER)
	var passed: InputEventMouse = event.duplicate()
	passed.position = found.pixel if found else -Vector2.ONE
	passed.global_position = passed.position
	if passed is InputEventMouseMotion:
		passed.relative = passed.position - _last_pixel if found and _pointed else Vector2.ZERO
	_last_pixel = passed.position
	viewport.push_input(passed)
	if _pointed and not found:
		viewport.notification(NOTIFICATION_VP_MOUSE_EXIT)
	_pointed = viewport if found else null
	return is_over


## Where a point of the flat screen is shown, in this node's space.
func bend_point(point: Vector3) -> Vector3:
	var bend := Bend.new(self)
	return bend.point(point * bend.scale) / bend.scale


func refresh() -> void:
	if not is_inside_tree():
		return
	var bend := Bend.new(self)
	_generate(bend)
	var camera := get_viewport().get_camera_3d()
	var eye := camera.global_position if camera else global_position
	var gone := _parts.duplicate()
	for piece in _pieces(bend):
		var node: GeometryInstance3D = piece.node
		if piece.is_bent:
			_part(node).follow(bend, piece.to_flat, piece.to_bent)
			gone.erase(node.get_instance_id())
		# What is see-through sorts as if it stood at the screen's origin, and there by its depth on the flat screen.
		var depth: float = (piece.to_flat * piece.box).end.z
		node.sorting_use_aabb_center = false
		node.sorting_offset = eye.distance_to(node.global_position) - eye.distance_to(global_position) + signf(depth) * sqrt(absf(depth))
	for id: int in gone:
		gone[id].release()
		_parts.erase(id)
	_show_picture()
	_collide()


func _take_on(settings: Dictionary) -> void:
	for setting: String in settings:
		set(setting.to_snake_case(), Fit[settings.fit] if setting == "fit" else settings[setting])
	for group in ["Live", "Rigid"].filter(func(each: String) -> bool: return not _groups.has(each)):
		_add_group(_named(Node3D.new(), group))
	collider = _add_group(_named(StaticBody3D.new(), "Collider"))
	for node: MeshInstance3D in _groups.Live.find_children("*", "MeshInstance3D", true, false):
		node.mesh.set_meta("is_divided", true)
	_generated = {}
	_outline = []
	_collided = []
	if not model or settings.has("width"):
		_add_generated("Display", Color.WHITE, BaseMaterial3D.SHADING_MODE_UNSHADED)
		_add_generated("Bars", Color.BLACK, BaseMaterial3D.SHADING_MODE_UNSHADED)
	if not model or settings.has("thickness"):
		_add_generated("Body", Color("27282b"), BaseMaterial3D.SHADING_MODE_PER_PIXEL)
	_display = _groups.Live.get_node_or_null("Display")
	if _display and not _generated:
		_display.set_surface_override_material(0, _display.get_active_material(0).duplicate())


func _add_generated(part: String, color: Color, shading: BaseMaterial3D.ShadingMode) -> void:
	if _groups.Live.has_node(part):
		_generated[part] = _groups.Live.get_node(part).get_active_material(0).duplicate()
	else:
		_groups.Live.add_child(_named(MeshInstance3D.new(), part))
		_generated[part] = StandardMaterial3D.new()
		_generated[part].albedo_color = color
		_generated[part].shading_mode = shading
	_generated[part].texture_repeat = false


static func _named(node: Node, text: String) -> Node:
	node.name = text
	return node


func _is_generated(node: Node) -> bool:
	return node.get_parent() == _groups.Live and _generated.has(String(node.name))


func _generate(bend: Bend) -> void:
	var corner := Vector2(_corner(bend) / bend.scale.x, _corner(bend) / bend.scale.y)
	var outline := [Vector2(width, height).maxf(1e-6) / 2, corner, _span(bend), thickness]
	if not _generated or outline == _outline:
		return
	_outline = outline
	var flat := FlatScreen.new(outline[0], corner, outline[2])
	_display.mesh = flat.display(_generated.Display)
	_groups.Live.get_node("Bars").mesh = flat.bars(_generated.Bars)
	if _generated.has("Body"):
		_groups.Live.get_node("Body").mesh = flat.body(_generated.Body, thickness)


func _corner(bend: Bend) -> float:
	return minf(corner_radius, minf(width * bend.scale.x, height * bend.scale.y) / 2)


func _texture() -> Texture2D:
	if picture_texture or not is_instance_valid(picture_node):
		return picture_texture
	return picture_node.get_video_texture() if picture_node is VideoStreamPlayer else picture_node.get_texture()


func _viewport() -> SubViewport:
	if picture_texture is not ViewportTexture:
		return picture as SubViewport
	for viewport: SubViewport in [_pointed] if _pointed else get_tree().root.find_children("*", "SubViewport", true, false):
		if viewport.get_texture().get_rid() == picture_texture.get_rid():
			return viewport
	return null


func _pixels() -> Vector2:
	return _texture().get_size() if _texture() else Vector2.ZERO


## The share of the display's width and height that the picture spans.
func _span(bend: Bend) -> Vector2:
	if fit == Fit.STRETCH or not _generated or _pixels().x * _pixels().y == 0:
		return Vector2.ONE
	var wider := _pixels().aspect() * (height * bend.scale.y) / (width * bend.scale.x)
	return Vector2(wider, 1 / wider).minf(1) if fit == Fit.FIT else Vector2(wider, 1 / wider).maxf(1)


func _show_picture() -> void:
	var material := _display.get_active_material(0) as BaseMaterial3D if _display else null
	var texture := _texture() if material else null
	if _covered.slice(0, 2) == [material, texture]:
		return
	if _covered:
		_covered[0].set(_covered[2], _covered[3])
	_covered = []
	if texture:
		var slot := "emission_texture" if material.emission_enabled and material.albedo_color.v == 0 else "albedo_texture"
		_covered = [material, texture, slot, material.get(slot)]
		material.set(slot, texture)
		if slot == "emission_texture" and material.emission.v > 0:
			material.emission_operator = BaseMaterial3D.EMISSION_OP_MULTIPLY
		if picture is SubViewport and picture.transparent_bg:
			material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
		if _generated:
			_groups.Live.get_node("Bars").visible = material.transparency == BaseMaterial3D.TRANSPARENCY_DISABLED


func _collide() -> void:
	var nodes: Array = _groups.Live.get_children().filter(func(node: Node) -> bool: return node == _display or _is_generated(node))
	var meshes := nodes.map(func(node: MeshInstance3D) -> Mesh: return node.mesh if use_collision else null)
	if meshes == _collided:
		return
	_collided = meshes
	for id in collider.get_shape_owners():
		collider.remove_shape_owner(id)
	for mesh: Mesh in meshes:
		if mesh:
			var shape := mesh.create_trimesh_shape()
			shape.backface_collision = true
			collider.shape_owner_add_shape(collider.create_shape_owner(collider), shape)


func _part(node: MeshInstance3D) -> Part:
	if not _parts.has(node.get_instance_id()):
		_parts[node.get_instance_id()] = Part.new(node)
	return _parts[node.get_instance_id()]


## Places the attachments, and lists what is drawn of them and of the screen, with transforms into the bend's space.
func _pieces(bend: Bend) -> Array[Dictionary]:
	var pieces: Array[Dictionary] = []
	for node: Node3D in _groups.Live.get_children():
		_gather(pieces, node, node, true, bend.stretch * node.transform, bend.stretch * node.transform)
	for node: Node3D in _groups.Rigid.get_children():
		var flat: Transform3D = node.get_meta("flat_transform", node.transform)
		node.set_meta("flat_transform", flat)
		node.transform = bend.carrier(flat.origin) * flat
		_gather(pieces, node, node, false, bend.stretch * flat, bend.stretch * node.transform)
	for carrier in get_children():
		if not carrier.has_meta("carries_rigidly"):
			continue
		if carrier.get_child_count() == 0:
			carrier.queue_free()
			continue
		var node: Node3D = carrier.get_child(0)
		carrier.transform = bend.carrier(node.position)
		var to_bent: Transform3D = bend.stretch * carrier.transform * node.transform
		_gather(pieces, node, node, not carrier.get_meta("carries_rigidly"), bend.stretch * node.transform, to_bent)
	return pieces


func _gather(pieces: Array[Dictionary], attachment: Node, node: Node3D, bends: bool, to_flat: Transform3D, to_bent: Transform3D) -> void:
	if node is GeometryInstance3D and (node is not MeshInstance3D or node.mesh):
		var is_bent: bool = bends and node is MeshInstance3D and node.mesh is not ImmediateMesh
		var box: AABB = Part.flat_of(node).get_aabb() if is_bent else node.get_aabb()
		pieces.append({attachment = attachment, node = node, is_bent = is_bent, box = box, to_flat = to_flat, to_bent = to_bent})
	for child in node.get_children():
		if child is Node3D:
			_gather(pieces, attachment, child, bends, to_flat * child.transform, to_bent * child.transform)


## `margin` enlarges the display.
func _hit_display(bend: Bend, origin: Vector3, direction: Vector3, margin := 1.0) -> Variant:
	if not _display:
		return null
	var half := Vector3(width * bend.scale.x, height * bend.scale.y, 0) / 2 * margin
	var piece := {attachment = _display, node = _display, is_bent = true, box = AABB(-half, 2 * half)}
	piece.to_flat = Transform3D.IDENTITY if _generated else bend.stretch
	return _hit_piece(bend, piece, origin, direction, _corner(bend))


## A screen's attachments are met by their boxes, and a model without a generated display by its triangles.
func _hit_piece(bend: Bend, piece: Dictionary, origin: Vector3, direction: Vector3, corner := 0.0) -> Variant:
	var to_bend := bend.stretch * global_transform.affine_inverse()
	var start := to_bend * origin
	# This is not normalised again, so distances stay the world's.
	var way := to_bend.basis * direction.normalized()
	var found: Variant = null
	if not piece.is_bent:
		var to_node: Transform3D = piece.to_bent.affine_inverse()
		var box: AABB = piece.box.grow(1e-5)
		var at: Variant = box.intersects_ray(to_node * start, to_node.basis * way)
		if at != null and not box.has_point(to_node * start):
			var side: Vector3 = (at - box.get_center()) / box.size
			var normal := Basis()[side.abs().max_axis_index()] * side.sign()
			found = {distance = start.distance_to(piece.to_bent * at) / way.length(), normal = to_node.basis.transposed() * normal}
	elif not _generated:
		found = _part(piece.node).meet(bend, piece.to_flat, start, way)
	else:
		var box: AABB = piece.to_flat * piece.box
		for distance in bend.crossings(start, way, box):
			var flat := bend.unbent(start + way * distance)
			var beyond := ((flat - box.get_center()).abs() - box.size / 2 + Vector3.ONE * corner).maxf(0)
			if found == null and Vector2(beyond.x, beyond.y).length() <= corner + 1e-6:
				found = {distance = distance, normal = bend.normal(Vector3.BACK, flat)}
	if found == null:
		return null
	if _generated or not found.has("uv"):
		var flat := bend.unbent(start + way * found.distance) / bend.scale
		found.uv = Vector2(0.5 + flat.x / width, 0.5 - flat.y / height)
	found.pixel = ((found.uv - Vector2(0.5, 0.5)) / _span(bend) + Vector2(0.5, 0.5)) * _pixels()
	found.point = origin + direction.normalized() * found.distance
	found.normal = (to_bend.basis.transposed() * found.normal).normalized()
	found.object = piece.attachment
	return found
