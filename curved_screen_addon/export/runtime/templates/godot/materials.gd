@tool
extends RefCounted
## Loads the model, and turns Godot's materials into ones that use material.gdshader.

const SHADER := preload("material.gdshader")
const COPIED := [
	"albedo_color", "albedo_texture", "metallic", "metallic_specular", "metallic_texture", "roughness",
	"roughness_texture", "emission", "emission_texture", "emission_energy_multiplier", "normal_texture",
	"normal_scale", "alpha_scissor_threshold", "uv1_scale", "uv1_offset",
]
const CHANNELS := [
	Vector4(1, 0, 0, 0), Vector4(0, 1, 0, 0), Vector4(0, 0, 1, 0), Vector4(0, 0, 0, 1), Vector4(1, 1, 1, 0) / 3,
]

static var _variants := {}


## Gives `holder` the groups of model.glb as children. They are not saved with its scene.
## Every mesh gets material.gdshader, so that all look alike in every renderer and at any scale.
static func load_model(holder: Node3D, is_mirror: bool) -> void:
	var path := SHADER.resource_path.get_base_dir().path_join("model.glb")
	var scene: Node
	if ResourceLoader.exists(path):
		scene = load(path).instantiate()
	else:
		# The editor hasn't imported it yet.
		var document := GLTFDocument.new()
		var state := GLTFState.new()
		document.append_from_file(path, state)
		scene = document.generate_scene(state)
	for node in scene.find_children("*", "", true, false):
		node.owner = null
	var converted := {}
	for node: MeshInstance3D in scene.find_children("*", "MeshInstance3D", true, false):
		for surface in node.mesh.get_surface_count():
			var source := node.get_active_material(surface)
			if not converted.has(source):
				converted[source] = shaded(source, is_mirror)
			node.set_surface_override_material(surface, converted[source])
	for group in scene.get_child(0).get_children():
		group.get_parent().remove_child(group)
		holder.add_child(group)
	scene.free()


## A new material with the look of `source`. A ShaderMaterial of your own needs the uniforms of material.gdshader.
static func shaded(source: Material, is_mirror: bool) -> ShaderMaterial:
	if source is ShaderMaterial:
		return source.duplicate()
	var base: BaseMaterial3D = source if source is BaseMaterial3D else StandardMaterial3D.new()
	var material := ShaderMaterial.new()
	material.shader = _variant({
		"MIRROR": is_mirror,
		"UNLIT": base.shading_mode == BaseMaterial3D.SHADING_MODE_UNSHADED,
		"TWO_SIDED": base.cull_mode == BaseMaterial3D.CULL_DISABLED,
		"ADDITIVE": base.blend_mode == BaseMaterial3D.BLEND_MODE_ADD,
		"CLAMPED": not base.texture_repeat,
		"PAINTED": base.vertex_color_use_as_albedo,
		"PAINTED_IN_SRGB": base.vertex_color_is_srgb,
		"GLOWING": base.emission_enabled,
		"GLOW_MULTIPLIED": base.emission_enabled and base.emission_operator == BaseMaterial3D.EMISSION_OP_MULTIPLY,
		"BUMPY": base.normal_enabled,
		"SEE_THROUGH": base.transparency != BaseMaterial3D.TRANSPARENCY_DISABLED,
		"CUT_OUT": base.transparency == BaseMaterial3D.TRANSPARENCY_ALPHA_SCISSOR,
	})
	for property: String in COPIED:
		material.set_shader_parameter(property, base.get(property))
	material.set_shader_parameter("metallic_channel", CHANNELS[base.metallic_texture_channel])
	material.set_shader_parameter("roughness_channel", CHANNELS[base.roughness_texture_channel])
	return material


static func _variant(features: Dictionary) -> Shader:
	var defines := ""
	for feature: String in features:
		if features[feature]:
			defines += "#define %s\n" % feature
	if not _variants.has(defines):
		var include := '#include "%s' % SHADER.resource_path.get_base_dir().path_join("curved_screen")
		_variants[defines] = Shader.new()
		_variants[defines].code = defines + SHADER.code.replace('#include "curved_screen', include)
	return _variants[defines]
