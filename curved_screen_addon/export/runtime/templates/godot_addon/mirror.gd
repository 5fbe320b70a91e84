@tool
extends "model.gd"
## Draws each MeshInstance3D and MultiMeshInstance3D below it again, with its own material.
## Those under a child "Single" have no copies.

const Copies := preload("copies.gd")
## A new transform, mesh or material shows at once. What seldom changes is checked for this many strokes a frame.
const CHECKED := 12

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
		_due.merge(_records)

var _holder := Node3D.new()
# The Copies of each Node3D below this one, and those of them that have to be looked at, by instance ID.
var _records := {}
var _due := {}
var _list: Array[Copies] = []
var _is_listed := false
var _turn := 0
var _is_reflected := false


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
	if _is_reflected != (global_basis.determinant() < 0):
		_is_reflected = not _is_reflected
		_due.merge(_records)
	if not _is_listed:
		_list.assign(_records.values())
		_is_listed = true
	for copies in _list:
		if copies.is_stale():
			_touch(copies.node)
	for count in mini(CHECKED, _list.size()):
		_turn = (_turn + 1) % _list.size()
		_due[_list[_turn].node.get_instance_id()] = _list[_turn]
	for copies: Copies in _due.values():
		copies.follow(self, operations, _holder)
	_due.clear()


func _take_on(settings: Dictionary, _model_scale: Vector3) -> void:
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
		var id := node.get_instance_id()
		_records[id] = Copies.new(node)
		_due[id] = _records[id]
		_is_listed = false


func _remove(node: Node) -> void:
	var id := node.get_instance_id()
	if _records.has(id):
		_records[id].release()
		_records.erase(id)
		_due.erase(id)
		_list.clear()
		_is_listed = false


func _touch(node: Node) -> void:
	if _records.has(node.get_instance_id()):
		_due[node.get_instance_id()] = _records[node.get_instance_id()]
		for child in node.get_children(true):
			_touch(child)
