// A glTF material that bends or mirrors. materials.gd makes its variants, by defining the names in capitals.
shader_type spatial;
render_mode diffuse_lambert, specular_schlick_ggx;
#ifdef UNLIT
render_mode unshaded;
#endif
#ifdef TWO_SIDED
render_mode cull_disabled;
#endif
#ifdef ADDITIVE
render_mode blend_add;
#endif
#ifdef CLAMPED
#define SAMPLING filter_linear_mipmap_anisotropic, repeat_disable
#else
#define SAMPLING filter_linear_mipmap_anisotropic, repeat_enable
#endif

#include "curved_screen.gdshaderinc"

#ifdef MIRROR
uniform mat4 parent = mat4(1.0);
uniform mat4 parent_inverse = mat4(1.0);
uniform mat4 operation = mat4(1.0);
#else
uniform float radius = 0.0;
uniform float radius_vertical = 0.0;
uniform float amount : hint_range(0.0, 1.0) = 1.0;
uniform bool keep_radius = true;
#endif

uniform vec4 albedo_color : source_color = vec4(1.0);
uniform sampler2D albedo_texture : source_color, hint_default_white, SAMPLING;
uniform float metallic = 0.0;
uniform float metallic_specular = 0.5;
uniform sampler2D metallic_texture : hint_default_white, SAMPLING;
uniform vec4 metallic_channel = vec4(1.0, 0.0, 0.0, 0.0);
uniform float roughness = 1.0;
uniform sampler2D roughness_texture : hint_default_white, SAMPLING;
uniform vec4 roughness_channel = vec4(1.0, 0.0, 0.0, 0.0);
uniform vec4 emission : source_color = vec4(0.0);
uniform sampler2D emission_texture : source_color, hint_default_black, SAMPLING;
uniform float emission_energy_multiplier = 1.0;
uniform sampler2D normal_texture : hint_normal, SAMPLING;
uniform float normal_scale = 1.0;
uniform float alpha_scissor_threshold = 0.5;
uniform vec3 uv1_scale = vec3(1.0);
uniform vec3 uv1_offset = vec3(0.0);

void vertex() {
	UV = UV * uv1_scale.xy + uv1_offset.xy;
#ifdef MIRROR
	// A reflected copy's node has a scale of -1 on X, only so that Godot turns its faces.
	vec3 unflip = vec3(sign(determinant(mat3(operation))), 1.0, 1.0);
	mat4 to_local = inverse(MODEL_MATRIX);
	vec3 world_point = (MODEL_MATRIX * vec4(VERTEX * unflip, 1.0)).xyz;
	VERTEX = (to_local * vec4(curved_screen_mirror(world_point, parent, parent_inverse, operation), 1.0)).xyz;
	mat3 turn = mat3(to_local * parent * operation * parent_inverse * MODEL_MATRIX);
	NORMAL = normalize(transpose(inverse(turn)) * (NORMAL * unflip));
#ifdef BUMPY
	TANGENT = normalize(turn * (TANGENT * unflip));
	BINORMAL = normalize(turn * (BINORMAL * unflip));
#endif
#else
	vec3 scale = vec3(length(MODEL_MATRIX[0].xyz), length(MODEL_MATRIX[1].xyz), length(MODEL_MATRIX[2].xyz));
	scale = keep_radius ? scale : vec3(1.0);
	vec3 point = VERTEX * scale;
	VERTEX = curved_screen_bend(point, radius, radius_vertical, amount) / scale;
	NORMAL = normalize(curved_screen_bend_normal(NORMAL / scale, point, radius, radius_vertical, amount) * scale);
#ifdef BUMPY
	TANGENT = normalize(curved_screen_bend_normal(TANGENT * scale, point, radius, radius_vertical, amount) / scale);
	BINORMAL = normalize(curved_screen_bend_normal(BINORMAL * scale, point, radius, radius_vertical, amount) / scale);
#endif
#endif
#ifdef TWO_SIDED
	// Under a negative scale, Godot takes the front of a two-sided face for its back.
	float side = sign(determinant(mat3(MODEL_MATRIX)));
	NORMAL *= side;
#ifdef BUMPY
	TANGENT *= side;
	BINORMAL *= side;
#endif
#endif
}

void fragment() {
	vec4 color = albedo_color * texture(albedo_texture, UV);
#ifdef PAINTED
	// The Compatibility renderer takes ALBEDO as sRGB, and the others as linear.
	vec3 paint = COLOR.rgb;
#ifdef PAINTED_IN_SRGB
	if (!OUTPUT_IS_SRGB) {
		paint = mix(pow((paint + 0.055) / 1.055, vec3(2.4)), paint / 12.92, lessThan(paint, vec3(0.04045)));
	}
#else
	if (OUTPUT_IS_SRGB) {
		paint = mix(1.055 * pow(paint, vec3(1.0 / 2.4)) - 0.055, paint * 12.92, lessThan(paint, vec3(0.0031308)));
	}
#endif
	color *= vec4(paint, COLOR.a);
#endif
	ALBEDO = color.rgb;
	METALLIC = metallic * dot(texture(metallic_texture, UV), metallic_channel);
	ROUGHNESS = roughness * dot(texture(roughness_texture, UV), roughness_channel);
	SPECULAR = metallic_specular;
#ifdef GLOW_MULTIPLIED
	EMISSION = emission.rgb * texture(emission_texture, UV).rgb * emission_energy_multiplier;
#elif defined(GLOWING)
	EMISSION = (emission.rgb + texture(emission_texture, UV).rgb) * emission_energy_multiplier;
#endif
#ifdef BUMPY
	NORMAL_MAP = texture(normal_texture, UV).rgb;
	NORMAL_MAP_DEPTH = normal_scale;
#endif
#ifdef SEE_THROUGH
	ALPHA = color.a;
#endif
#ifdef CUT_OUT
	ALPHA_SCISSOR_THRESHOLD = alpha_scissor_threshold;
#endif
}
