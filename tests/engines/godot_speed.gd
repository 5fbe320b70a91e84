extends "godot.gd"
## 1,000 strokes, twelve-fold, beside duplicate nodes, and rays. Times are CPU milliseconds.

const Screen := preload("addons/curved_screen/curved_screen_3d.gd")
const Mirror := preload("addons/curved_screen/mirror_3d.gd")


## The main thread's CPU time, or that of the whole process, whose other threads are the software GPU.
func cpu(of_all := false) -> float:
	var total := 0.0
	for thread: String in DirAccess.get_directories_at("/proc/self/task") if of_all else [str(OS.get_process_id())]:
		var line := FileAccess.open("/proc/self/task/%s/schedstat" % thread, FileAccess.READ).get_line()
		total += float(line.get_slice(" ", 0)) / 1e6
	return total


func cost(work: Callable, count: int) -> float:
	var start := cpu()
	for step in count:
		work.call()
	return (cpu() - start) / count


func add_strokes(parent: Node3D) -> Node3D:
	for at in 1000:
		var stroke := MeshInstance3D.new()
		stroke.mesh = QuadMesh.new()
		stroke.mesh.size = Vector2(0.05, 0.02)
		stroke.material_override = StandardMaterial3D.new()
		stroke.material_override.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
		stroke.material_override.albedo_color = Color.from_hsv(at / 1000.0, 1, 1)
		stroke.transform = Transform3D(Basis(Vector3.BACK, at), Vector3(1 + sin(at), cos(at * 1.7), 0))
		parent.add_child(stroke)
	return parent


func measure(parent: Node3D) -> Dictionary:
	var start: float
	for frame in 11:
		if frame == 3:
			start = cpu(true)
		parent.rotate_y(0.01)
		await process_frame
	var calls := root.get_render_info(Viewport.RENDER_INFO_TYPE_VISIBLE, Viewport.RENDER_INFO_DRAW_CALLS_IN_FRAME)
	return {moving = (cpu(true) - start) / 8, calls = calls, still = cost(parent.refresh, 300) if parent is Mirror else 0.0}


func erase(parent: Node3D) -> Array:
	for stroke in parent.get_children():
		stroke.queue_free()
	for frame in 4:
		await process_frame
	return [Performance.get_monitor(Performance.OBJECT_COUNT), Performance.get_monitor(Performance.RENDER_BUFFER_MEM_USED)]


func play() -> void:
	var camera := Camera3D.new()
	camera.position.z = 9
	var mirror := Mirror.new()
	mirror.order = 6
	var duplicates := Node3D.new()
	[camera, mirror, duplicates].map(root.add_child)
	duplicates.add_child(add_strokes(Node3D.new()))
	var result := {plain = await measure(duplicates)}
	for operation in mirror.operations:
		var group: Node3D = duplicates.get_child(0).duplicate()
		group.transform = operation
		duplicates.add_child(group)
	result.duplicates = await measure(duplicates)
	var before := await erase(duplicates)
	result.mirror = await measure(add_strokes(mirror))
	var after := await erase(mirror)
	result.objects_left = after[0] - before[0]
	result.memory_left = after[1] - before[1]

	# The scene has the same screen as a bent model, whose triangles are bent and tried one by one.
	for each: Array in [["ray", Screen.new(), 3000], ["triangles", load("res://export/curved_screen.tscn").instantiate(), 10]]:
		var screen: Node3D = each[1]
		root.add_child(screen)
		result[each[0]] = cost(func() -> void:
			screen.radius += 1e-4
			assert(screen.hit(Vector3(0.3, 0.1, 3), Vector3.FORWARD) != null)
		, each[2])
		if each[0] == "ray":
			result.rebuild = cost(func() -> void:
				screen.radius += 1e-4
				screen.refresh()
			, 50)
	results.append(result)
