extends "godot.gd"
## Uses the addon with no model, as a developer would. engine_library.py has what each result should be.

const Screen := preload("addons/curved_screen/curved_screen_3d.gd")
const Mirror := preload("addons/curved_screen/mirror_3d.gd")


func play() -> void:
	var camera := Camera3D.new()
	camera.set_orthogonal(2, 0.1, 20)
	camera.position.z = 5
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.background_color = Color("808080")
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_DISABLED
	camera.environment.reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED
	root.add_child(camera)
	root.add_child(DirectionalLight3D.new())
	await play_screen()
	await play_mirror()


func paint(color: Color, is_lit := false) -> StandardMaterial3D:
	var material := StandardMaterial3D.new()
	material.albedo_color = color
	material.specular_mode = BaseMaterial3D.SPECULAR_DISABLED
	material.shading_mode = BaseMaterial3D.SHADING_MODE_PER_PIXEL if is_lit else BaseMaterial3D.SHADING_MODE_UNSHADED
	return material


func quad(material: Material, width := 0.2, height := 0.2) -> MeshInstance3D:
	var node := MeshInstance3D.new()
	node.mesh = QuadMesh.new()
	node.mesh.size = Vector2(width, height)
	node.material_override = material
	return node


func quarters() -> Texture2D:
	var image := Image.create(64, 64, false, Image.FORMAT_RGB8)
	for at in 4:
		image.fill_rect(Rect2i(at % 2 * 32, (at >> 1) * 32, 32, 32), [Color.RED, Color.GREEN, Color.BLUE, Color.YELLOW][at])
	return ImageTexture.create_from_image(image)


func parts(value: Vector3) -> Array:
	return [value.x, value.y, value.z]


func play_screen() -> void:
	var screen := Screen.new()
	screen.width = 3
	screen.height = 1.5
	screen.radius = -6
	screen.picture = quarters()
	root.add_child(screen)
	await save({name = "texture"})
	var viewport := SubViewport.new()
	viewport.size = Vector2i(64, 64)
	viewport.add_child(TextureRect.new())
	viewport.get_child(0).texture = quarters()
	root.add_child(viewport)
	screen.picture = viewport.get_texture()
	await process_frame
	await save({name = "canvas", is_over = screen.push_pointer(InputEventMouseMotion.new(), Vector3.BACK, Vector3.FORWARD)})
	screen.picture = viewport
	await save({name = "viewport"})
	screen.fit = Screen.Fit.FILL
	await save({name = "filled"})

	screen.picture = null
	screen.radius = -1.5
	var named := {card = quad(paint(Color(0, 0, 1, 0.99)), 2.6, 0.5), button = quad(paint(Color(1, 0, 0, 0.99)), 0.3, 0.5), anchor = Node3D.new()}
	for each: String in ["button", "card"]:
		named[each].material_override.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
		named[each].position.z = 0.002 if each == "card" else 0.004
		screen.attach(named[each])
	named.anchor.add_child(quad(paint(Color.GREEN)))
	named.anchor.get_child(0).position.z = 0.1
	named.anchor.position.x = -1
	screen.attach(named.anchor, true)
	await process_frame
	named.button.position.x = 1
	named.display = screen.display
	var met := [0.93, 0, -0.99, 1.22].map(func(x: float) -> Variant: return named.find_key(screen.hit(Vector3(x, 0, 5), Vector3.FORWARD).object))
	await save({name = "attached", met = met, anchor = parts(named.anchor.global_position)})
	var copy := screen.duplicate()
	copy.radius = 0
	copy.picture = quarters()
	screen.hide()
	root.add_child(copy)
	await save({name = "copied"})
	copy.free()
	screen.show()
	await save({name = "original"})
	for each: String in ["button", "card", "anchor"]:
		named[each].free()
	screen.display.material_override = paint(Color.MAGENTA)
	await save({name = "material"})

	screen.position = Vector3(0.3, 0.1, -0.2)
	screen.scale = Vector3(1.25, 0.8, 1)
	for curve: Dictionary in job.curves:
		screen.radius = curve.radius
		screen.vertical_radius = curve.vertical_radius
		var hits: Array = curve.rays.map(func(ray: Array) -> Variant:
			var hit: Variant = screen.hit(vector(ray[0]), vector(ray[1]))
			return parts(hit.point) + parts(hit.normal) + [hit.distance, hit.uv.x, hit.uv.y] if hit else null
		)
		var size := parts(screen.display.get_aabb().size * screen.scale)
		await physics_frame
		await physics_frame
		var query := PhysicsRayQueryParameters3D.create(vector(curve.rays[0][0]), vector(curve.rays[0][0]) + 9 * vector(curve.rays[0][1]))
		var solid := parts(root.world_3d.direct_space_state.intersect_ray(query).position)
		results.append({name = "hits %s %s" % [curve.radius, curve.vertical_radius], hits = hits, solid = solid, size = size})
	screen.free()


func draw_lines(mesh: ImmediateMesh, height: float) -> void:
	mesh.clear_surfaces()
	mesh.surface_begin(Mesh.PRIMITIVE_LINE_STRIP, paint(Color.BLUE))
	for at in 40:
		mesh.surface_add_vertex(Vector3(0.1 if at % 2 else -0.1, height + at * 0.005 - 0.1, 0))
	mesh.surface_end()


func play_mirror() -> void:
	var mirror := Mirror.new()
	mirror.axes = "XY"
	root.add_child(mirror)
	await save({name = "empty"})
	var shader := ShaderMaterial.new()
	shader.shader = Shader.new()
	shader.shader.code = "shader_type spatial; render_mode unshaded; instance uniform vec3 ink; void fragment() { ALBEDO = ink; }"
	var instanced := MultiMeshInstance3D.new()
	instanced.material_override = paint(Color.WHITE)
	instanced.material_override.vertex_color_use_as_albedo = true
	instanced.multimesh = MultiMesh.new()
	instanced.multimesh.transform_format = MultiMesh.TRANSFORM_3D
	instanced.multimesh.use_colors = true
	instanced.multimesh.mesh = QuadMesh.new()
	instanced.multimesh.mesh.size = Vector2(0.2, 0.2)
	instanced.multimesh.instance_count = 2
	instanced.multimesh.visible_instance_count = 1
	for at in 2:
		instanced.multimesh.set_instance_color(at, [Color.YELLOW, Color.CYAN][at])
		instanced.multimesh.set_instance_transform(at, Transform3D(Basis(), Vector3(0, 0.3 * at, 0)))
	var strokes := [
		quad(paint(Color.RED, true)), quad(paint(Color.RED, true)), quad(shader), MeshInstance3D.new(), instanced,
		quad(paint(Color.MAGENTA), 0.2, 0.1), quad(paint(Color.WHITE)),
	]
	strokes[1].material_override.cull_mode = BaseMaterial3D.CULL_DISABLED
	strokes[2].set_instance_shader_parameter("ink", Vector3.UP)
	strokes[3].mesh = ImmediateMesh.new()
	draw_lines(strokes[3].mesh, 0)
	strokes[5].scale.y = 2
	var groups := [Node3D.new(), Node3D.new()]
	groups[1].name = "Single"
	groups.map(mirror.add_child)
	for at in strokes.size():
		strokes[at].position = Vector3(0.2 + 0.25 * at, 0.4, 0)
		(mirror if at < 5 else groups[at - 5]).add_child(strokes[at])
	# Forward+ compiles a new kind of drawing in the background, and leaves it out until then.
	for frame in 10:
		await process_frame
	await save({name = "strokes"})
	strokes[0].material_override.albedo_color = Color.BLUE
	strokes[1].material_override = paint(Color.GREEN)
	strokes[2].hide()
	draw_lines(strokes[3].mesh, 0.3)
	instanced.multimesh.visible_instance_count = 2
	groups[0].position.y = 0.3
	await save({name = "changed"})
	mirror.axes = "X"
	strokes[0].free()
	var copy := mirror.duplicate()
	await save({name = "one axis"})
	mirror.free()
	root.add_child(copy)
	await save({name = "copied mirror"})
	var outer := Mirror.new()
	outer.axes = "Y"
	root.add_child(outer)
	copy.reparent(outer)
	await process_frame
	await save({name = "nested"})
