@tool
extends RefCounted
## Bends a large mesh of a model in bent.gdshader, with the look of its glTF material.

const SHADER := preload("bent.gdshader")
const COPIED := [
	"albedo_color", "albedo_texture", "metallic", "metallic_specular", "metallic_texture", "roughness",
	"roughness_texture", "emission", "emission_texture", "emission_energy_multiplier", "normal_texture",
	"normal_scale", "alpha_scissor_threshold", "uv1_scale", "uv1_offset",
]

static var _variants := {}


static func like(source: Material) -> ShaderMaterial:
	var base: BaseMaterial3D = source if source is BaseMaterial3D else StandardMaterial3D.new()
	var features := {
		"UNLIT": base.shading_mode == BaseMaterial3D.SHADING_MODE_UNSHADED,
		"TWO_SIDED": base.cull_mode == BaseMaterial3D.CULL_DISABLED,
		"CLAMPED": not base.texture_repeat,
		"PAINTED": base.vertex_color_use_as_albedo,
		"GLOWING": base.emission_enabled,
		"GLOW_MULTIPLIED": base.emission_enabled and base.emission_operator == BaseMaterial3D.EMISSION_OP_MULTIPLY,
		"BUMPY": base.normal_enabled,
		"SEE_THROUGH": base.transparency != BaseMaterial3D.TRANSPARENCY_DISABLED,
		"CUT_OUT": base.transparency == BaseMaterial3D.TRANSPARENCY_ALPHA_SCISSOR,
	}
	var defines := ""
	for feature: String in features:
		if features[feature]:
			defines += "#define %s\n" % feature
	if not _variants.has(defines):
		_variants[defines] = Shader.new()
		_variants[defines].code = defines + SHADER.code.replace('#include "', '#include "%s/' % SHADER.resource_path.get_base_dir())
	var material := ShaderMaterial.new()
	material.shader = _variants[defines]
	for property: String in COPIED:
		material.set_shader_parameter(property, base.get(property))
	return material


static func set_curve(material: ShaderMaterial, bend: RefCounted, to_flat: Transform3D, to_bent: Transform3D) -> void:
	material.set_shader_parameter("curve", Vector3(bend.radius, bend.vertical_radius, bend.amount))
	material.set_shader_parameter("to_flat", Projection(to_flat))
	material.set_shader_parameter("to_node", Projection(to_bent.affine_inverse()))
