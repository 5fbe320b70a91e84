// A glTF material that bends. bent_material.gd makes its variants, by defining the names in capitals.
shader_type spatial;
render_mode diffuse_lambert, specular_schlick_ggx;
#ifdef UNLIT
render_mode unshaded;
#endif
#ifdef TWO_SIDED
render_mode cull_disabled;
#endif
#ifdef CLAMPED
#define SAMPLING filter_linear_mipmap_anisotropic, repeat_disable
#else
#define SAMPLING filter_linear_mipmap_anisotropic, repeat_enable
#endif

#include "formulas.gdshaderinc"

// The radius, the vertical radius and the amount.
uniform vec3 curve;
uniform mat4 to_flat;
uniform mat4 to_node;

uniform vec4 albedo_color : source_color = vec4(1.0);
uniform sampler2D albedo_texture : source_color, hint_default_white, SAMPLING;
uniform float metallic = 0.0;
uniform float metallic_specular = 0.5;
uniform sampler2D metallic_texture : hint_default_white, SAMPLING;
uniform float roughness = 1.0;
uniform sampler2D roughness_texture : hint_default_white, SAMPLING;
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
	vec3 point = (to_flat * vec4(VERTEX, 1.0)).xyz;
	VERTEX = (to_node * vec4(curved_screen_bend(point, curve.x, curve.y, curve.z), 1.0)).xyz;
	float side = 1.0;
#ifdef TWO_SIDED
	// Under a negative scale, Godot takes the front of a two-sided face for its back.
	side = sign(determinant(mat3(MODEL_MATRIX)));
#endif
	vec3 normal = curved_screen_bend_normal(NORMAL * inverse(mat3(to_flat)), point, curve.x, curve.y, curve.z);
	NORMAL = side * normalize(normal * inverse(mat3(to_node)));
#ifdef BUMPY
	TANGENT = side * normalize(mat3(to_node) * curved_screen_bend_normal(mat3(to_flat) * TANGENT, point, curve.x, curve.y, curve.z));
	BINORMAL = side * normalize(mat3(to_node) * curved_screen_bend_normal(mat3(to_flat) * BINORMAL, point, curve.x, curve.y, curve.z));
#endif
}

void fragment() {
	vec4 color = albedo_color * texture(albedo_texture, UV);
#ifdef PAINTED
	color *= COLOR;
#endif
	ALBEDO = color.rgb;
	METALLIC = metallic * texture(metallic_texture, UV).b;
	ROUGHNESS = roughness * texture(roughness_texture, UV).g;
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
