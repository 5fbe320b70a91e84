extends SceneTree
## Plays the steps of job.json with the mouse, and saves what it shows. Other scripts replace `play`.

var job: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://job.json"))
var results := []


func _initialize() -> void:
	root.size = Vector2i(job.size[0], job.size[1])
	await process_frame
	await play()
	FileAccess.open("res://results.json", FileAccess.WRITE).store_string(JSON.stringify(results))
	quit()


func play() -> void:
	var scene: Node
	var place := Vector2.ZERO
	var is_down := false
	for step: Dictionary in job.steps:
		if step.has("page"):
			if scene:
				scene.free()
			scene = load("res://" + step.page).instantiate()
			root.add_child(scene)
			await process_frame
		if step.has("time"):
			scene.get_node("AnimationPlayer").speed_scale = 0
			scene.get_node("AnimationPlayer").seek(step.time, true)
		for move: Variant in step.get("mouse", []):
			var event: InputEventMouse = InputEventMouseMotion.new() if move is Array else InputEventMouseButton.new()
			if move is Array:
				place = Vector2(move[0], move[1])
			else:
				is_down = move == "down"
				event.button_index = MOUSE_BUTTON_LEFT
				event.pressed = is_down
			event.position = place
			event.button_mask = int(is_down)
			root.push_input(event)
			await process_frame
		if step.has("key"):
			root.push_input(InputEventKey.new())
			await process_frame
		for frame in int(step.get("frames", 0)):
			await process_frame
		await save({})


func save(result: Dictionary) -> void:
	await process_frame
	await RenderingServer.frame_post_draw
	root.get_texture().get_image().save_png("res://%d.png" % results.size())
	results.append(result)


func vector(parts: Array) -> Vector3:
	return Vector3(parts[0], parts[1], parts[2])
