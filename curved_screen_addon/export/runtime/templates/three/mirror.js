// Draws each mesh below a group again, once for each operation. The shader gets only the group's matrices.
import { Group, Matrix4, Mesh } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { mapMaterials, patched, shadowMaterials } from './materials.js';
import settings from './settings.js';

// A reflected copy has a scale of -1 on X, only so that three.js turns its faces.
const CODE = {
    declarations: `
        uniform mat4 csParent;
        uniform mat4 csParentInverse;
        uniform mat4 csOperation;
        vec3 csUnflip() { return vec3(sign(determinant(mat3(csOperation))), 1.0, 1.0); }`,
    normal: `mat3 csTurn = mat3(inverse(modelMatrix) * csParent * csOperation * csParentInverse * modelMatrix);
        objectNormal = normalize(transpose(inverse(csTurn)) * (objectNormal * csUnflip()));`,
    position: `vec3 csWorld = (modelMatrix * vec4(transformed * csUnflip(), 1.0)).xyz;
        csWorld = curved_screen_mirror(csWorld, csParent, csParentInverse, csOperation);
        transformed = (inverse(modelMatrix) * vec4(csWorld, 1.0)).xyz;`,
};

export async function load(url = new URL('model.glb', import.meta.url).href) {
    return new Mirror(await new GLTFLoader().loadAsync(url));
}

/** Add meshes below it at any time. Those under its child "Single" have no copies. */
export class Mirror extends Group {
    #inverse = new Matrix4();
    #operations;
    #copies = new Map();

    constructor(gltf) {
        super();
        const [model] = gltf.scene.children;
        this.applyMatrix4(model.matrix.compose(model.position, model.quaternion, model.scale));
        this.add(...model.children);
        this.#operations = settings.operations.map((cells) => {
            const matrix = new Matrix4().set(...cells);
            const uniforms = {
                csParent: { value: this.matrixWorld },
                csParentInverse: { value: this.#inverse },
                csOperation: { value: matrix },
            };
            return { matrix, uniforms, materials: new WeakMap(), shadows: shadowMaterials(CODE, uniforms) };
        });
    }

    updateMatrixWorld(force) {
        const strokes = new Set();
        for (const child of this.children.filter((child) => child.name !== 'Single')) {
            child.traverse((node) => node.isMesh && !(node instanceof Copy) && strokes.add(node));
        }
        for (const [stroke, copies] of this.#copies) {
            if (!strokes.has(stroke)) {
                stroke.remove(...copies);
                this.#copies.delete(stroke);
            }
        }
        for (const stroke of strokes) {
            if (!this.#copies.has(stroke)) {
                this.#copies.set(stroke, this.#operations.map((operation) => new Copy(stroke, operation)));
            }
            this.#copies.get(stroke).forEach((copy) => copy.follow());
        }
        super.updateMatrixWorld(force);
        this.#inverse.copy(this.matrixWorld).invert();
    }
}

/** A child of its stroke that shares the stroke's geometry. */
class Copy extends Mesh {
    #operation;

    constructor(stroke, operation) {
        super(stroke.geometry, stroke.material);
        this.#operation = operation;
        Object.assign(this, operation.shadows, { frustumCulled: false });
        this.scale.x = Math.sign(operation.matrix.determinant());
        stroke.add(this);
    }

    follow() {
        const { geometry, material, castShadow, receiveShadow, renderOrder, layers } = this.parent;
        const { materials, uniforms } = this.#operation;
        Object.assign(this, { geometry, castShadow, receiveShadow, renderOrder, layers });
        this.material = mapMaterials(material, (source) => {
            if (!materials.has(source)) materials.set(source, patched(source, CODE, uniforms));
            return materials.get(source);
        });
    }

    raycast() {}

    clone() {
        // A cloned stroke gets copies of its own.
        return new Group();
    }
}
