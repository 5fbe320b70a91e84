extends "godot.gd"
## Changes an export as each shot says, and draws it.


func play() -> void:
	root.transparent_bg = true
	var camera := Camera3D.new()
	camera.fov = job.fov
	camera.far = 30
	var sun := DirectionalLight3D.new()
	sun.basis = Basis.looking_at(-vector(job.sun))
	sun.shadow_enabled = true
	sun.shadow_blur = 0.2
	sun.directional_shadow_max_distance = 15
	var ground := MeshInstance3D.new()
	ground.mesh = PlaneMesh.new()
	ground.mesh.size = Vector2(8, 8)
	ground.mesh.material = StandardMaterial3D.new()
	ground.mesh.material.albedo_color = Color(0.5, 0.5, 0.5).linear_to_srgb()
	ground.mesh.material.diffuse_mode = BaseMaterial3D.DIFFUSE_LAMBERT
	ground.mesh.material.specular_mode = BaseMaterial3D.SPECULAR_DISABLED
	ground.position.y = -1.5
	ground.visible = job.floor
	camera.environment = Environment.new()
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_DISABLED
	camera.environment.reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED
	var model := load_model()
	for node: Node in [camera, sun, ground, model]:
		root.add_child(node)
	for shot: Dictionary in job.shots:
		camera.transform = matrix(shot.camera)
		for setting: String in shot.settings:
			model.set(setting, shot.settings[setting])
		for stroke_name: String in shot.added:
			var stroke := MeshInstance3D.new()
			stroke.name = stroke_name
			var like: MeshInstance3D = model.find_child(shot.added[stroke_name], true, false)
			stroke.mesh = like.mesh
			model.add_child(stroke)
		for node_name: String in shot.moved:
			(model.find_child(node_name, true, false) if node_name else model).transform = matrix(shot.moved[node_name])
		if job.animated:
			var player: AnimationPlayer = model.get_node("AnimationPlayer")
			player.play(player.get_animation_list()[0], -1, 0)
			player.seek(shot.time, true)
		var hits: Array = shot.rays.map(func(ray: Array) -> Variant: return model.ray_uv(vector(ray[0]), vector(ray[1])))
		var result := {"uv": hits.map(func(uv: Variant) -> Variant: return null if uv == null else [uv.x, uv.y])}
		await save(result)
		var meshes := meshes_below(model, {}).keys()
		result.meshes = meshes.size()
		result.shaders = meshes.any(func(mesh: Mesh) -> bool: return mesh and mesh.surface_get_material(0) is ShaderMaterial)


func load_model() -> Node3D:
	if not job.animated:
		return load("res://export/curved_screen.tscn").instantiate()
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	document.append_from_file("res://export/model.glb", state)
	return document.generate_scene(state)


func meshes_below(node: Node, found: Dictionary) -> Dictionary:
	if node is MeshInstance3D or node is MultiMeshInstance3D:
		found[node.mesh if node is MeshInstance3D else node.multimesh.mesh] = true
	for child in node.get_children(true):
		meshes_below(child, found)
	return found


func matrix(rows: Array) -> Transform3D:
	var columns := range(4).map(func(at: int) -> Vector3: return Vector3(rows[at], rows[at + 4], rows[at + 8]))
	return Transform3D(columns[0], columns[1], columns[2], columns[3])
