// Adds vertex code to three.js's own materials, which so keep their textures, lights and shadows.
import { MeshDepthMaterial, MeshDistanceMaterial } from 'three';
import include from './curved_screen.glsl.js';

/** A copy of `source`. `code` has GLSL `declarations`, and statements for the `normal` and the `position`. */
export function patched(source, code, uniforms) {
    const material = source.clone();
    material.customProgramCacheKey = () => source.customProgramCacheKey() + code.position;
    material.onBeforeCompile = (shader, renderer) => {
        source.onBeforeCompile(shader, renderer);
        Object.assign(shader.uniforms, uniforms);
        shader.vertexShader = shader.vertexShader
            .replace('void main()', `${include}\n${code.declarations}\n$&`)
            .replace('#include <defaultnormal_vertex>', `${code.normal}\n$&`)
            .replace('#include <project_vertex>', `${code.position}\n$&`);
    };
    return material;
}

/** The members that make a mesh's shadows follow. */
export function shadowMaterials(code, uniforms) {
    return {
        customDepthMaterial: patched(new MeshDepthMaterial(), code, uniforms),
        customDistanceMaterial: patched(new MeshDistanceMaterial(), code, uniforms),
    };
}

export function mapMaterials(materials, change) {
    return Array.isArray(materials) ? materials.map(change) : change(materials);
}
