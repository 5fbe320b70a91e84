// Bends a model in its materials' vertex shaders. Scaling X widens the arc at the same radius.
import { BufferGeometry, DoubleSide, Group, Matrix4, Mesh, MeshBasicMaterial, Raycaster, Vector3 } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { curved_screen_bend, curved_screen_bend_normal } from './formulas.js';
import { mapMaterials, patched, shadowMaterials } from './materials.js';
import settings from './settings.js';

const CODE = {
    declarations: `
        uniform vec3 csCurve;
        uniform vec3 csScale;`,
    normal: `objectNormal = normalize(csScale * curved_screen_bend_normal(
        objectNormal / csScale, position * csScale, csCurve.x, csCurve.y, csCurve.z));`,
    position: `transformed = curved_screen_bend(transformed * csScale, csCurve.x, csCurve.y, csCurve.z) / csScale;`,
};

export async function load(url = new URL('model.glb', import.meta.url).href) {
    return new CurvedScreen(await new GLTFLoader().loadAsync(url));
}

/** Set `radius`, `verticalRadius` and `amount` at any time. A positive radius is concave, and 0 is flat. */
export class CurvedScreen extends Group {
    #uniforms = { csCurve: { value: new Vector3() }, csScale: { value: new Vector3(1, 1, 1) } };
    #rests;
    #target;

    constructor(gltf) {
        super();
        const [model] = gltf.scene.children;
        Object.assign(this, settings);
        this.applyMatrix4(model.matrix.compose(model.position, model.quaternion, model.scale));
        this.add(...model.children);
        const [live, rigid] = ['Live', 'Rigid'].map((name) => this.children.find((child) => child.name === name));
        const shadows = shadowMaterials(CODE, this.#uniforms);
        live.traverse((mesh) => mesh.isMesh && this.#bend(Object.assign(mesh, shadows)));
        this.#target = live.getObjectByName('Display') ?? live;
        this.#rests = rigid.children.map((node) => {
            node.updateMatrix();
            node.matrixAutoUpdate = false;
            return [node, node.matrix.clone()];
        });
    }

    /** The UV that a Ray in world space meets, with (0, 0) at the picture's upper left. null if it meets none. */
    rayUV(ray) {
        this.updateWorldMatrix(true, false);
        this.updateMatrixWorld(true);
        const way = ray.direction.clone().transformDirection(this.matrixWorld.clone().invert());
        const hits = new Raycaster(ray.origin, ray.direction.clone().normalize()).intersectObject(this.#target);
        return hits.find((hit) => hit.uv && hit.face.normal.dot(way) < 0)?.uv ?? null;
    }

    /** Moves a point of the flat model to where it is shown, in this group's space. */
    bendPoint(point) {
        const { csCurve, csScale } = this.#uniforms;
        const bent = curved_screen_bend(point.multiply(csScale.value).toArray(), ...csCurve.value);
        return point.fromArray(bent).divide(csScale.value);
    }

    updateMatrixWorld() {
        this.updateWorldMatrix(false, false);
        const curve = this.#uniforms.csCurve.value.set(this.radius, this.verticalRadius, this.amount);
        const scale = this.#uniforms.csScale.value.setScalar(1);
        if (this.keepRadius) scale.setFromMatrixScale(this.matrixWorld).clampScalar(1e-6, Infinity);
        for (const [node, rest] of this.#rests) {
            const place = new Vector3().setFromMatrixPosition(rest);
            const [across, out] = [[1, 0, 0], [0, 0, 1]].map((axis) => new Vector3(
                ...curved_screen_bend_normal(axis, [place.x * scale.x, place.y * scale.y, 0], ...curve)));
            const turn = new Matrix4().makeBasis(across, out.clone().cross(across), out);
            node.matrix.makeScale(1 / scale.x, 1 / scale.y, 1 / scale.z).multiply(turn).multiply(rest);
            node.matrix.setPosition(this.bendPoint(place));
        }
        super.updateMatrixWorld(true);
    }

    #bend(mesh) {
        mesh.material = mapMaterials(mesh.material, (material) => patched(material, CODE, this.#uniforms));
        // three.js would cull, and cast rays, by the flat shape.
        mesh.frustumCulled = false;
        const twin = new Mesh(undefined, new MeshBasicMaterial({ side: DoubleSide }));
        let shape;
        mesh.raycast = (raycaster, hits) => {
            const now = Object.values(this.#uniforms).flatMap(({ value }) => value.toArray()).join();
            if (now !== shape) twin.geometry = this.#bent(mesh.geometry);
            shape = now;
            twin.matrixWorld = mesh.matrixWorld;
            hits.push(...raycaster.intersectObject(twin).map((hit) => ({ ...hit, object: mesh })));
        };
    }

    #bent({ attributes: { position, uv }, index }) {
        const points = Array.from({ length: position.count }, (_, at) =>
            this.bendPoint(new Vector3().fromBufferAttribute(position, at)));
        const bent = new BufferGeometry().setFromPoints(points).setIndex(index);
        return uv ? bent.setAttribute('uv', uv) : bent;
    }
}
