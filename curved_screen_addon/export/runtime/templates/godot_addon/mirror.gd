@tool
extends "model.gd"
## Draws each MeshInstance3D and MultiMeshInstance3D below it again, with its own material.
## Those under a child "Single" have no copies.

const Copies := preload("copies.gd")
## A new transform, mesh or material shows at once. What seldom changes is checked for this many strokes a frame.
const CHECKED := 8

## The axes that are reflected, such as "X" or "XZ".
@export var axes := "X":
	set(value):
		axes = value
		_set_symmetry()
## How many times that is turned about Y.
@export_range(1, 120) var order := 1:
	set(value):
		order = maxi(value, 1)
		_set_symmetry()
## A transform for each copy, in this node's space. Axes and Order set these, or give any of your own.
@export var operations: Array[Transform3D] = [Transform3D.FLIP_X]:
	set(value):
		operations = value.filter(func(each: Transform3D) -> bool: return not each.is_equal_approx(Transform3D.IDENTITY))

var _holder := Node3D.new()
# The Copies of each Node3D below this one, and the set of those that have to be looked at, by instance ID.
var _records := {}
var _due := {}
# Godot has no signal for these. They are compared in each frame, which is quickest in plain lists.
var _nodes: Array[Node3D] = []
var _transforms: Array[Transform3D] = []
var _strokes: Array[MeshInstance3D] = []
# For each stroke its mesh, its material and that of its first surface.
var _looks := []
var _turn := 0
var _symmetry := []


func _init() -> void:
	super()
	add_child(_holder, false, INTERNAL_MODE_BACK)


func _notification(what: int) -> void:
	if what == NOTIFICATION_ENTER_TREE:
		get_tree().node_added.connect(_add)
		get_tree().node_removed.connect(_remove)
	elif what == NOTIFICATION_EXIT_TREE:
		get_tree().node_added.disconnect(_add)
		get_tree().node_removed.disconnect(_remove)


func refresh() -> void:
	if not is_inside_tree():
		return
	var symmetry := [operations.hash(), global_basis.determinant() < 0]
	if symmetry != _symmetry:
		_symmetry = symmetry
		get_children(true).map(_touch)
	_find_changes()
	for count in mini(CHECKED, _nodes.size()):
		_turn = (_turn + 1) % _nodes.size()
		_due[_nodes[_turn].get_instance_id()] = true
	for id: int in _due.keys():
		_due.erase(id)
		_records[id].follow(self, _holder, symmetry)


func _find_changes() -> void:
	var at := 0
	for node in _nodes:
		if node.get_transform() != _transforms[at]:
			_transforms[at] = node.transform
			_touch(node)
		at += 1
	at = 0
	for stroke in _strokes:
		var first: Variant = stroke.get_surface_override_material(0) if stroke.get_surface_override_material_count() else null
		if stroke.get_mesh() != _looks[at] or stroke.get_material_override() != _looks[at + 1] or first != _looks[at + 2]:
			for part in 3:
				_looks[at + part] = [stroke.mesh, stroke.material_override, first][part]
			_touch(stroke)
		at += 3


func _take_on(settings: Dictionary) -> void:
	if settings.has("operations"):
		operations = Array(settings.operations.map(func(rows: Array) -> Transform3D:
			var columns := range(4).map(func(at: int) -> Vector3: return Vector3(rows[at], rows[at + 4], rows[at + 8]))
			return Transform3D(columns[0], columns[1], columns[2], columns[3])
		), TYPE_TRANSFORM3D, "", null)


func _set_symmetry() -> void:
	var found: Array[Transform3D] = []
	for step in order:
		found.append(Transform3D.IDENTITY.rotated(Vector3.UP, TAU * step / order))
	for axis in 3:
		var flip: Transform3D = [Transform3D.FLIP_X, Transform3D.FLIP_Y, Transform3D.FLIP_Z][axis]
		if axes.containsn("XYZ"[axis]) and not found.any(flip.is_equal_approx):
			found.append_array(found.map(func(each: Transform3D) -> Transform3D: return each * flip))
	operations = found


func _add(node: Node) -> void:
	var parent := node.get_parent()
	var is_stroke := node != _holder and node.name != "Single" if parent == self else parent and _records.has(parent.get_instance_id())
	if is_stroke and node is Node3D:
		_records[node.get_instance_id()] = Copies.new(node, _due)
		_nodes.append(node)
		_transforms.append(node.transform)
		if node is MeshInstance3D:
			_strokes.append(node)
			_looks.resize(3 * _strokes.size())


func _remove(node: Node) -> void:
	var id := node.get_instance_id()
	if _records.has(id):
		_records[id].release()
		_records.erase(id)
		_due.erase(id)
		_transforms.remove_at(_nodes.find(node))
		_nodes.erase(node)
		if node is MeshInstance3D:
			for part in 3:
				_looks.remove_at(3 * _strokes.find(node))
			_strokes.erase(node)


func _touch(node: Node) -> void:
	if _records.has(node.get_instance_id()):
		_due[node.get_instance_id()] = true
		for child in node.get_children(true):
			_touch(child)
