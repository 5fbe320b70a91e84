// The most that one face turns, in radians, and the most faces across one mesh.
const FACE_ANGLE = 0.025;
const MOST_FACES = 128;
// The flat geometry of each bent one, and the geometries that Blender has divided already.
const FLAT = new WeakMap();
const DIVIDED = new WeakSet();

/** A screen's curve. It works after the screen's scale, so that scaling X widens the arc at the same radius. */
class Bend {
    constructor({ radius, verticalRadius, amount, keepRadius, matrixWorld }) {
        this.curve = [radius, verticalRadius, amount];
        this.curvatures = [radius, verticalRadius].map((each) => cs_curvature(each, amount));
        this.scale = new Vector3(1, 1, 1);
        if (keepRadius) this.scale.setFromMatrixScale(matrixWorld).clampScalar(1e-6, Infinity);
        // Turning a screen changes its scale by rounding, which is no reason to rebuild it.
        this.scale.fromArray(this.scale.toArray().map((each) => Number(each.toPrecision(9))));
        this.stretch = new Matrix4().makeScale(...this.scale);
    }

    point(flat) {
        return new Vector3().fromArray(curved_screen_bend(flat.toArray(), ...this.curve));
    }

    normal(normal, flat) {
        return new Vector3().fromArray(curved_screen_bend_normal(normal.toArray(), flat.toArray(), ...this.curve));
    }

    /** Takes a matrix on the flat screen to the curve. What it carries keeps its size, whatever the screen's scale. */
    placed(flat) {
        const place = new Vector3().setFromMatrixPosition(flat).multiply(this.scale);
        const foot = place.clone().setZ(0);
        const [across, out] = [new Vector3(1, 0, 0), new Vector3(0, 0, 1)].map((axis) => this.normal(axis, foot));
        const turn = new Matrix4().makeBasis(across, out.clone().cross(across), out);
        return turn.multiply(flat).setPosition(this.point(place)).premultiply(this.stretch.clone().invert());
    }

    /** The distance and the flat point where a ray first meets the front, within `reach` and where `isInside`. */
    meet(ray, reach, isInside) {
        const flatAt = (t) => new Vector3(...curved_screen_unbend(ray.at(t, new Vector3()).toArray(), ...this.curve));
        const [radius, , amount] = this.curve;
        const distances = this.curvatures[1]
            ? crossings(ray, reach, (t) => flatAt(t).z > 0)
            : [curved_screen_meet(ray.origin.toArray(), ray.direction.toArray(), radius, amount)];
        const distance = distances.find((t) => t >= 0 && isInside(flatAt(t)));
        return distance === undefined ? null : [distance, flatAt(distance)];
    }
}

/** Where a ray goes from front to back, by bisection: a surface that curves both ways is of the fourth degree. */
function crossings({ origin, direction }, reach, isInFront) {
    const step = reach / direction.length() / 64;
    const start = Math.max(-origin.dot(direction) / direction.lengthSq() - 64 * step, 0);
    const starts = Array.from({ length: 128 }, (_, index) => start + index * step);
    return starts.filter((t) => isInFront(t) && !isInFront(t + step)).map((t) => {
        for (let half = step / 2; half > step * 1e-9; half /= 2) if (isInFront(t + half)) t += half;
        return t;
    });
}

/** Keeps one mesh or line bent, in a geometry of its own. */
class BentPart {
    #steps = [Infinity, Infinity];
    #flat;
    #divided;
    #bent;
    #keys = [];

    constructor(node) {
        this.node = node;
    }

    /** The matrices lead from the node's space to the bend's: as it lies flat, and as it is placed. */
    follow(bend, toFlat, toBent) {
        const flat = FLAT.get(this.node.geometry) ?? this.node.geometry;
        if (!flat.attributes.position) return;
        const linear = new Matrix3().setFromMatrix4(toFlat);
        const version = Object.values(flat.attributes).map((each) => each.version);
        const shape = [flat.id, ...version, ...linear.elements].join();
        const keys = [shape, [...bend.curve, ...toFlat.elements, ...toBent.elements].join()];
        if (keys.join() === this.#keys.join() && this.node.geometry === this.#bent) return;
        const size = new THREE.Box3().setFromBufferAttribute(flat.attributes.position).applyMatrix4(toFlat)
            .getSize(new Vector3()).toArray();
        const steps = bend.curvatures.map((k, axis) =>
            2 ** Math.round(Math.log2(Math.max(FACE_ANGLE / Math.abs(k), size[axis] / MOST_FACES))));
        const isFine = DIVIDED.has(flat) || !this.node.isMesh;
        if (shape !== this.#keys[0] || (!isFine && steps.join() !== this.#steps.join())) {
            this.#bent?.dispose();
            this.#divided = divided(flat, linear, isFine ? [Infinity, Infinity] : steps);
            this.#bent = this.#divided.clone();
            FLAT.set(this.#bent, flat);
        }
        [this.#flat, this.#steps, this.#keys, this.node.geometry] = [flat, steps, keys, this.#bent];
        this.#move(bend, toFlat, toBent);
    }

    /** Gives the node its flat geometry back. */
    dispose() {
        if (this.node.geometry === this.#bent) this.node.geometry = this.#flat;
        this.#bent?.dispose();
    }

    #move(bend, toFlat, toBent) {
        const [{ position, normal }, bent] = [this.#divided.attributes, this.#bent.attributes];
        const toNode = toBent.clone().invert();
        const [turnIn, turnOut] = [toFlat, toNode].map((matrix) => new Matrix3().getNormalMatrix(matrix));
        const [point, way] = [new Vector3(), new Vector3()];
        for (let index = 0; index < position.count; index++) {
            point.fromBufferAttribute(position, index).applyMatrix4(toFlat);
            bend.point(point).applyMatrix4(toNode).toArray(bent.position.array, 3 * index);
            if (!normal) continue;
            way.fromBufferAttribute(normal, index).applyMatrix3(turnIn);
            bend.normal(way, point).applyNormalMatrix(turnOut).toArray(bent.normal.array, 3 * index);
        }
        for (const attribute of [bent.position, bent.normal]) if (attribute) attribute.needsUpdate = true;
        this.#bent.boundingBox = this.#bent.boundingSphere = null;
    }
}

/** A copy of a geometry, cut at each step along X and Y. Its faces are triangles, or its convex `polygons`. */
function divided(flat, linear, steps) {
    // Without tangents, three.js works them out from the bent faces.
    const attributes = Object.entries(flat.attributes).filter(([name]) => name !== 'tangent');
    const lists = attributes.map(([, each]) => Array.from({ length: each.count * each.itemSize }, (_, at) =>
        each.getComponent(Math.floor(at / each.itemSize), at % each.itemSize)));
    const points = lists[attributes.findIndex(([name]) => name === 'position')];
    const along = (vertex, axis) => new Vector3().fromArray(points, 3 * vertex).applyMatrix3(linear).getComponent(axis);
    const [result, indices, made] = [new THREE.BufferGeometry(), [], new Map()];

    function between(a, b, share, line) {
        const key = [Math.min(a, b), Math.max(a, b), line].join();
        if (!made.has(key)) {
            made.set(key, points.length / 3);
            attributes.forEach(([, { itemSize }], at) => {
                const [from, to] = [a, b].map((each) => lists[at].slice(each * itemSize, (each + 1) * itemSize));
                lists[at].push(...from.map((value, part) => value + (to[part] - value) * share));
            });
        }
        return made.get(key);
    }

    function cut(polygon, axis) {
        if (axis > 1) return polygon.slice(2).forEach((last, at) => indices.push(polygon[0], polygon[at + 1], last));
        const places = polygon.map((vertex) => along(vertex, axis) / steps[axis]);
        const [low, high] = [Math.min(...places), Math.max(...places)];
        const line = Math.round((low + high) / 2);
        if (!(low + 1e-3 < line && line < high - 1e-3)) return cut(polygon, axis + 1);
        const halves = [[], []];
        polygon.forEach((vertex, at) => {
            const next = (at + 1) % polygon.length;
            const [here, there] = [places[at] - line, places[next] - line];
            if (here <= 0) halves[0].push(vertex);
            if (here >= 0) halves[1].push(vertex);
            if (here * there >= 0) return;
            const middle = between(vertex, polygon[next], here / (here - there), [axis, line]);
            halves.forEach((half) => half.push(middle));
        });
        halves.forEach((half) => cut(half, axis));
    }

    if (!flat.polygons && !steps.some(Number.isFinite)) {
        Object.assign(result, { groups: flat.groups, drawRange: flat.drawRange }).setIndex(flat.index?.clone() ?? null);
    } else {
        flat.polygons?.forEach((polygon) => cut(polygon, 0));
        const count = flat.polygons ? 0 : (flat.index ?? flat.attributes.position).count;
        for (const group of flat.groups.length ? flat.groups : [{ start: 0, count }]) {
            const start = indices.length;
            for (let at = group.start; at + 2 < Math.min(group.start + group.count, count); at += 3) {
                cut([at, at + 1, at + 2].map((corner) => flat.index?.getX(corner) ?? corner), 0);
            }
            if (flat.groups.length) result.addGroup(start, indices.length - start, group.materialIndex);
        }
        result.setIndex(indices);
    }
    attributes.forEach(([name, { itemSize }], at) =>
        result.setAttribute(name, new THREE.Float32BufferAttribute(lists[at], itemSize)));
    return result;
}
