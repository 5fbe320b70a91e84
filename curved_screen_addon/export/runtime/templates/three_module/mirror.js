const FLIP = new Matrix4().makeScale(-1, 1, 1);
const isBelow = (node, top) => Boolean(node) && (node === top || isBelow(node.parent, top));
const isSame = (a, b) => a.elements.every((cell, at) => Math.abs(cell - b.elements[at]) < 1e-9);

/**
 * Draws each mesh, line and point cloud below it again, with its own material. Those under a child "Single" have no
 * copies. The symmetry is the reflections in `axes`, turned `order` times about Y, or else any `operations`.
 */
export class Mirror extends THREE.Group {
    #axes = 'X';
    #order = 1;
    #operations;
    #holder = Object.assign(new THREE.Object3D(), { name: 'Copies', updateMatrixWorld() {} });
    #records = new Map();
    #visit = 0;

    constructor({ axes = 'X', order = 1, operations } = {}) {
        super();
        this.#setSymmetry(axes, order);
        if (operations) this.operations = operations;
        this.addEventListener('removed', () => this.dispose());
    }

    get axes() {
        return this.#axes;
    }

    set axes(axes) {
        this.#setSymmetry(axes, this.#order);
    }

    get order() {
        return this.#order;
    }

    set order(order) {
        this.#setSymmetry(this.#axes, order);
    }

    /** A Matrix4 for each copy, in this group's space. The identity and repeats are left out. */
    get operations() {
        return this.#operations;
    }

    set operations(matrices) {
        const all = [new Matrix4(), ...matrices];
        this.#operations = Object.freeze(all.filter((each, at) => at && all.findIndex((other) => isSame(each, other)) === at));
        this.dispose();
    }

    /** Frees the copies. They are made again if it is drawn again. */
    dispose() {
        for (const record of this.#records.values()) record.dispose();
        this.#records.clear();
        this.#holder.removeFromParent().children = [];
    }

    copy(source, recursive = true) {
        super.copy(source, false);
        [this.#axes, this.#order, this.operations] = [source.#axes, source.#order, source.#operations];
        for (const child of recursive ? source.children : []) if (child !== source.#holder) this.add(child.clone());
        return this;
    }

    updateMatrixWorld(force) {
        // The copies go last, when screens and mirrors among the strokes are up to date.
        super.updateMatrixWorld(force);
        this.#follow();
        // They are the first child, so that the last is always the newest stroke.
        if (!this.#holder.parent) this.children.unshift(Object.assign(this.#holder, { parent: this }));
        super.updateMatrixWorld.call(this.#holder, true);
    }

    #setSymmetry(axes, order) {
        if (!/^[XYZ]*$/i.test(axes)) throw new Error(`axes takes the letters X, Y and Z, not ${axes}`);
        if (!Number.isInteger(order) || order < 1) throw new Error(`order is a whole number from 1, not ${order}`);
        let matrices = Array.from({ length: order }, (_, step) => new Matrix4().makeRotationY(2 * Math.PI * step / order));
        for (const axis of axes.toUpperCase()) {
            const flip = new Matrix4().makeScale(...[...'XYZ'].map((each) => (each === axis ? -1 : 1)));
            matrices = [...matrices, ...matrices.map((each) => each.clone().multiply(flip))];
        }
        [this.#axes, this.#order, this.operations] = [axes, order, matrices];
    }

    #follow() {
        const [records, visit, single] = [this.#records, ++this.#visit, childOf(this, 'Single')];
        let isChanged = false;
        const descend = (parent, above, isNested) => {
            for (const node of parent.children) {
                if (!node.visible || node === single || node === this.#holder) continue;
                const place = above ? above.clone().multiply(node.matrix) : node.matrix;
                // An inner mirror's instancers are copied in place of the strokes that they draw.
                if (node.geometry && !(isNested && Object.hasOwn(node, 'intersectsFrustum'))) {
                    let record = records.get(node);
                    if (!record) records.set(node, (record = new Copies(node, this, isNested)));
                    record.visit = visit;
                    if (record.follow(place)) isChanged = true;
                }
                if (node.children.length) descend(node, place, isNested || node instanceof Mirror);
            }
        };
        descend(this, null, false);
        records.forEach((record, stroke) => {
            if (record.visit === visit) return;
            record.dispose();
            isChanged = records.delete(stroke);
        });
        if (!isChanged) return;
        // Adding and removing them one by one would search the list each time.
        this.#holder.children = [...records.values()].flatMap((record) => record.nodes);
        for (const node of this.#holder.children) node.parent = this.#holder;
    }
}

/** The copies of one stroke: an instancer for the turned ones and one for the reflected, or else a node each. */
class Copies {
    nodes = [];
    visit = 0;
    #place = new Matrix4();
    #bounds = new THREE.Sphere();
    #material;
    #version;
    #kind;
    #isCulled;
    #inView = (frustum) => !isBelow(this.stroke, this.mirror) && frustum.intersectsObject(this.stroke);

    constructor(stroke, mirror, isNested) {
        Object.assign(this, { stroke, mirror, isNested });
    }

    /** Returns whether it has new nodes. */
    follow(place) {
        const { material, geometry, count, instanceMatrix, instanceColor, frustumCulled } = this.stroke;
        if (!geometry.boundingSphere) geometry.computeBoundingSphere();
        const bounds = geometry.boundingSphere ?? this.#bounds;
        const version = instanceMatrix ? [count, instanceMatrix.version, instanceColor?.version].join() : geometry;
        const isStill = material === this.#material && version === this.#version && frustumCulled === this.#isCulled;
        if (isStill && place.equals(this.#place) && bounds.equals(this.#bounds)) return false;
        [this.#material, this.#version, this.#isCulled] = [material, version, frustumCulled];
        this.#place.copy(place);
        this.#bounds.copy(bounds);
        const isInstanced = takesInstancing(this.stroke);
        // Switching a material between instanced and plain drawing costs more than all the copies. So the instancer
        // draws the stroke too, and the stroke tells the renderer that it is out of view.
        const drawsStroke = isInstanced && frustumCulled && !this.isNested && !instanceMatrix
            && 'intersectsFrustum' in this.stroke && this.stroke.onBeforeRender === THREE.Mesh.prototype.onBeforeRender;
        const matrices = this.mirror.operations.map((operation) => operation.clone().multiply(place));
        if (drawsStroke) matrices.unshift(place);
        // A negative scale has to be a node's, or three.js would draw the faces inside out.
        const sides = [1, -1].map((sign) => matrices.filter((each) => each.determinant() * sign > 0));
        const kind = [isInstanced, drawsStroke, instanceMatrix?.count, !instanceColor, ...sides.map((side) => side.length)].join();
        const isNew = kind !== this.#kind;
        if (isNew) {
            this.dispose();
            this.#kind = kind;
            if (drawsStroke) this.stroke.intersectsFrustum = this.#inView;
            this.nodes = isInstanced
                ? sides.flatMap((side, at) => (side.length ? new Instancer(this.stroke, side.length, at) : []))
                : matrices.map(() => new Duplicate(this.stroke));
        }
        this.nodes.forEach((node, at) => (isInstanced ? node.show(sides[node.side]) : node.matrix.copy(matrices[at])));
        return isNew;
    }

    dispose() {
        if (this.stroke.intersectsFrustum === this.#inView) delete this.stroke.intersectsFrustum;
        // Disposing of an instanced stroke's duplicate would free the stroke's own buffers.
        for (const node of this.nodes) if (node instanceof Instancer || !node.isInstancedMesh) node.dispose?.();
    }
}

/** Whether an InstancedMesh draws it rightly. Lines can't be instanced, and a shader of one's own may ignore it. */
function takesInstancing({ isMesh, isSkinnedMesh, isBatchedMesh, geometry, material, morphTargetInfluences }) {
    const isKnown = (each) => !each.positionNode && !each.vertexNode
        && (!each.isShaderMaterial || /instanceMatrix|project_vertex/.test(each.vertexShader));
    return Boolean(isMesh && !isSkinnedMesh && !isBatchedMesh && !morphTargetInfluences && !geometry.isInstancedBufferGeometry
        && !Object.values(geometry.attributes).some((each) => each.isInstancedBufferAttribute)
        && [material].flat().every(isKnown));
}

class Instancer extends THREE.InstancedMesh {
    /** `side` is 1 for the reflected copies. */
    constructor(stroke, copies, side) {
        super(stroke.geometry, stroke.material, copies * (stroke.instanceMatrix?.count ?? 1));
        Object.assign(this, { stroke, side, matrixAutoUpdate: false });
        if (side) this.matrix.copy(FLIP);
    }

    show(matrices) {
        const { stroke } = this;
        const [own, color] = [new Matrix4(), new THREE.Color()];
        this.count = 0;
        for (let index = 0; index < (stroke.isInstancedMesh ? stroke.count : 1); index++) {
            if (stroke.isInstancedMesh) stroke.getMatrixAt(index, own);
            for (const matrix of matrices) {
                if (stroke.instanceColor) this.setColorAt(this.count, color.fromBufferAttribute(stroke.instanceColor, index));
                this.setMatrixAt(this.count++, this.matrix.clone().multiply(matrix).multiply(own));
            }
        }
        for (const attribute of [this.instanceMatrix, this.instanceColor]) if (attribute) attribute.needsUpdate = true;
        this.boundingBox = this.boundingSphere = null;
    }

    // Mesh's constructor calls this before there is a stroke.
    updateMorphTargets() {}
}

class Duplicate extends THREE.Object3D {
    constructor(stroke) {
        super();
        Object.assign(this, { stroke, matrixAutoUpdate: false });
    }
}

/** Makes a class read these members from its stroke, so that it follows them at no cost. Rays meet only strokes. */
function forward({ prototype }, names) {
    for (const name of names) Object.defineProperty(prototype, name, { get() { return this.stroke?.[name]; }, set() {} });
    prototype.raycast = () => {};
}

const SHARED = [
    'geometry', 'material', 'castShadow', 'receiveShadow', 'renderOrder', 'layers', 'frustumCulled',
    'customDepthMaterial', 'customDistanceMaterial',
];
forward(Instancer, SHARED);
forward(Duplicate, [
    ...SHARED, 'isMesh', 'isLine', 'isLineSegments', 'isLineLoop', 'isPoints', 'isSprite', 'center', 'count',
    'isInstancedMesh', 'instanceMatrix', 'instanceColor', 'morphTexture', 'morphTargetInfluences', 'boundingSphere',
    'computeBoundingSphere', 'intersectsFrustum', 'onBeforeRender', 'getVertexPosition', 'getVertexAttribute',
]);
