const SETTINGS = {
    width: 1.92, height: 1.08, thickness: 0.01, cornerRadius: 0,
    radius: 2, verticalRadius: 0, amount: 1, keepRadius: true, fit: 'FIT',
};
// Powers of the ratio of the two aspects: 1 shrinks the picture until it fits, and -1 grows it until it fills.
const FITS = { FIT: 1, FILL: -1, STRETCH: 0 };
// What a node is to its screen: "display", "bars" or "body", which are generated, or "bent", "rigid" or "fixed".
const roleOf = (node) => node.userData.curvedScreenRole;
const withRole = (node, role) => Object.assign(node, { userData: { ...node.userData, curvedScreenRole: role } });
const childOf = (node, name) => node?.children.find((child) => (child.userData.name ?? child.name) === name);

/** Set any of SETTINGS at any time. A positive radius is concave, a negative one convex, and 0 is flat. */
export class CurvedScreen extends THREE.Group {
    #parts = new Map();
    #outlineKey;
    #pictureSize = new Vector2();
    #picture = null;
    #ownsPicture = false;
    #takePictureOff;
    #isWebGPU = false;

    /** `model` is the root of an exported model, which `load` passes. */
    constructor({ picture = null, ...settings } = {}, model = null) {
        super();
        Object.assign(this, SETTINGS, settings, { picture });
        this.add(...(model?.children ?? [Object.assign(new THREE.Group(), { name: 'Live' })]));
        const live = childOf(this, 'Live');
        for (const node of live.children) withRole(node, node === childOf(live, 'Display') ? 'fixed' : 'bent');
        live.traverse((node) => node.geometry && DIVIDED.add(node.geometry));
        for (const node of childOf(this, 'Rigid')?.children ?? []) withRole(node, 'rigid');
        const generate = (name, material) => live.add(withRole(
            childOf(live, name) ?? Object.assign(new THREE.Mesh(undefined, material), { name }), name.toLowerCase()));
        if (!model || 'width' in settings) {
            generate('Display', new THREE.MeshBasicMaterial({ toneMapped: false }));
            generate('Bars', new THREE.MeshBasicMaterial({ color: 0 }));
        }
        if (!model || 'thickness' in settings) generate('Body', new THREE.MeshStandardMaterial({ color: 0x27282b }));
        this.addEventListener('childremoved', ({ child }) => {
            if (!roleOf(child)) return;
            Object.assign(withRole(child, undefined), { matrixAutoUpdate: true }).traverse((node) => this.#forget(node));
        });
    }

    /** The Mesh that shows the picture. It takes any material. A bent model has none. */
    get display() {
        this.updateWorldMatrix(true, false);
        return this.#display;
    }

    /** Takes a Texture, a render target, a canvas, a video, an image or null, and gives the Texture. */
    get picture() {
        return this.#picture;
    }

    set picture(source) {
        if (source && source === this.#picture) return;
        if (this.#ownsPicture) this.#picture.dispose();
        this.#picture = source?.isRenderTarget ? source.texture : source;
        this.#ownsPicture = Boolean(this.#picture && !this.#picture.isTexture);
        if (this.#ownsPicture) {
            this.#picture = 'videoWidth' in source ? new THREE.VideoTexture(source) : new THREE.CanvasTexture(source);
            Object.assign(this.#picture, { colorSpace: THREE.SRGBColorSpace, anisotropy: 8 });
        }
    }

    /** Puts an object on the curve. Its `position` stays its place on the flat screen, and moves it along the curve. */
    attach(object, { rigid = false } = {}) {
        this.add(object);
        withRole(object, rigid ? 'rigid' : 'bent');
        return this;
    }

    /**
     * Where a Ray in world space first meets the display's front or an attachment, or null. `object` is which.
     * `uv` is the place on the display and `pixel` that in the picture, both from the upper left.
     */
    hit(ray) {
        this.updateWorldMatrix(true, true);
        const hits = this.#members().filter((node) => ['bent', 'rigid'].includes(roleOf(node)))
            .map((object) => this.#hitMeshes(ray, object));
        return [...hits, this.#hitDisplay(ray)].filter(Boolean).sort((a, b) => a.distance - b.distance)[0] ?? null;
    }

    /** The UV at which a Ray in world space meets the display, through any attachment, or null. */
    rayUV(ray) {
        this.updateWorldMatrix(true, true);
        return (this.#display ? this.#hitDisplay(ray) : this.hit(ray))?.uv ?? null;
    }

    /** Moves a point of the flat screen to where it is shown, in this group's space. */
    bendPoint(point) {
        this.updateWorldMatrix(true, false);
        const bend = new Bend(this);
        return point.copy(bend.point(point.multiply(bend.scale))).divide(bend.scale);
    }

    /** Frees the geometries and the texture that it has made. */
    dispose() {
        for (const node of this.#parts.keys()) this.#forget(node);
        if (this.#ownsPicture) this.#picture.dispose();
    }

    copy(source, recursive = true) {
        super.copy(source, false).clear();
        for (const name in SETTINGS) this[name] = source[name];
        // The picture goes on the copy's own material, which must not start with it.
        source.#takePictureOff?.();
        const children = recursive ? source.children : [childOf(source, 'Live')];
        this.add(...children.map((child) => child.clone()));
        const display = this.#display;
        if (display?.material?.map !== undefined) display.material = display.material.clone();
        this.picture = source.#ownsPicture ? source.#picture.image : source.#picture;
        this.#outlineKey = undefined;
        return this;
    }

    updateMatrixWorld() {
        // A canvas doesn't tell when it is drawn on.
        if (this.#ownsPicture && this.#picture.image.getContext) this.#picture.needsUpdate = true;
        this.updateWorldMatrix(false, false);
        super.updateMatrixWorld(true);
    }

    updateWorldMatrix(updateParents, updateChildren, force) {
        super.updateWorldMatrix(updateParents, false, force);
        this.#follow();
        return super.updateWorldMatrix(false, updateChildren, true);
    }

    raycast() {
        this.updateWorldMatrix(true, true);
    }

    #members() {
        const groups = [childOf(this, 'Live'), childOf(this, 'Rigid'), this];
        return groups.flatMap((group) => group?.children.filter(roleOf) ?? []);
    }

    get #display() {
        return this.#member('display') ?? this.#member('fixed');
    }

    #member(role) {
        return this.#members().find((node) => roleOf(node) === role);
    }

    #forget(node) {
        this.#parts.get(node)?.dispose();
        this.#parts.delete(node);
    }

    /** Makes every mesh what the settings say. It costs little while nothing changes. */
    #follow() {
        const [bend, seen] = [new Bend(this), new Set()];
        this.#followPicture(bend);
        const visit = (node, flat, placed, isBent) => {
            // See-through things are drawn from back to front, so a button goes over its card.
            if (node.geometry && node.renderOrder < 1) node.renderOrder = Math.tanh(flat.elements[14] + depthOf(node));
            if (isBent && node.geometry && !(node.isSprite || node.isInstancedMesh || node.isSkinnedMesh)) {
                if (!this.#parts.has(node)) this.#parts.set(node, new BentPart(node));
                this.#parts.get(node).follow(bend, flat, placed);
                seen.add(node);
            }
            for (const child of node instanceof CurvedScreen ? [] : node.children) {
                if (child.matrixAutoUpdate) child.updateMatrix();
                visit(child, flat.clone().multiply(child.matrix), placed.clone().multiply(child.matrix), isBent);
            }
        };
        for (const node of this.#members()) {
            node.matrixAutoUpdate = false;
            node.updateMatrix();
            const flat = bend.stretch.clone().multiply(node.matrix);
            if (node.parent !== childOf(this, 'Live')) node.matrix.copy(bend.placed(node.matrix));
            visit(node, flat, bend.stretch.clone().multiply(node.matrix), roleOf(node) !== 'rigid');
        }
        for (const node of this.#parts.keys()) if (!seen.has(node)) this.#forget(node);
    }

    #followPicture(bend) {
        const display = this.#display;
        const [picture, material] = [this.#picture, display?.material];
        if (!material) return;
        this.#takePictureOff?.();
        if (picture && material.map !== undefined) {
            const slot = material.emissive && material.color.getHex() === 0 ? 'emissiveMap' : 'map';
            const before = material[slot];
            material[slot] = picture;
            this.#takePictureOff = () => ([material[slot], this.#takePictureOff] = [before]);
        }
        const size = new Vector2(picture?.width, picture?.height);
        // A texture on the GPU can't change its size.
        if (!size.equals(this.#pictureSize) && picture?.isCanvasTexture) picture.dispose();
        this.#pictureSize = size;
        // glTF's textures have their top row first, and so have WebGPURenderer's render targets.
        const map = material.map ?? material.emissiveMap ?? picture;
        if (map?.isRenderTargetTexture) display.onBeforeRender = (renderer) => (this.#isWebGPU = !renderer.isWebGLRenderer);
        const isTopFirst = Boolean(map && (map.isRenderTargetTexture ? this.#isWebGPU : !map.flipY));
        const [half, corner] = [new Vector2(this.width / 2, this.height / 2), this.#corner(bend)];
        const look = [isTopFirst, map?.id, material.id, material.transparent];
        const key = [...half, ...corner, ...this.#span(bend), this.thickness, ...look].join();
        if (key === this.#outlineKey) return;
        this.#outlineKey = key;
        material.needsUpdate = true;
        if (roleOf(display) === 'fixed') return flipRows(display, !isTopFirst);
        const flat = flatScreen(half, corner, this.thickness, this.#span(bend), isTopFirst);
        for (const node of this.#members()) node.geometry &&= flat[roleOf(node)] ?? node.geometry;
        this.#member('bars').visible = !material.transparent;
    }

    /** The corners' radii before scale. They stay round under it. */
    #corner({ scale }) {
        const radius = Math.min(this.cornerRadius, this.width * scale.x / 2, this.height * scale.y / 2);
        return new Vector2(radius / scale.x, radius / scale.y);
    }

    /** The share of the display's width and height that the picture spans. */
    #span({ scale }) {
        if (!(this.fit in FITS)) throw new Error(`fit is one of ${Object.keys(FITS).join(', ')}, not ${this.fit}`);
        const wider = this.#pictureSize.x / this.#pictureSize.y / (this.width * scale.x) * (this.height * scale.y) || 1;
        const power = this.#member('display') ? FITS[this.fit] : 0;
        return new Vector2(...[wider, 1 / wider].map((ratio) => Math.min(ratio ** power, 1) ** power));
    }

    #hitDisplay(ray) {
        const display = this.#display;
        if (!display || roleOf(display) === 'fixed') return display && this.#hitMeshes(ray, display);
        const bend = new Bend(this);
        const toBend = this.matrixWorld.clone().invert().premultiply(bend.stretch);
        const world = new THREE.Ray(ray.origin, ray.direction.clone().normalize());
        // The direction is not normalised again, so distances stay the world's.
        const way = world.direction.clone().applyMatrix3(new Matrix3().setFromMatrix4(toBend));
        const half = new Vector2(this.width / 2, this.height / 2).multiply(bend.scale);
        const corner = this.#corner(bend).x * bend.scale.x;
        const isInside = ({ x, y }) =>
            new Vector2(Math.abs(x), Math.abs(y)).sub(half).addScalar(corner).max(new Vector2()).length() <= corner + 1e-9;
        const met = bend.meet(new THREE.Ray(ray.origin.clone().applyMatrix4(toBend), way), 2 * half.length(), isInside);
        if (!met) return null;
        const [distance, flat] = met;
        const normal = bend.normal(new Vector3(0, 0, 1), flat).applyNormalMatrix(new Matrix3().getNormalMatrix(toBend.invert()));
        return { point: world.at(distance, new Vector3()), normal, distance, object: display, ...this.#place(bend, flat) };
    }

    #hitMeshes(ray, object) {
        const [raycaster, meshes] = [new THREE.Raycaster(ray.origin, ray.direction.clone().normalize()), []];
        raycaster.layers.enableAll();
        object.traverseVisible((node) => node.isMesh && meshes.push(node));
        const normalOf = (hit) => hit.face.normal.clone().applyNormalMatrix(new Matrix3().getNormalMatrix(hit.object.matrixWorld));
        const hit = raycaster.intersectObjects(meshes, false).find((each) => normalOf(each).dot(ray.direction) < 0);
        if (!hit) return null;
        const [bend, { point, distance, uv }] = [new Bend(this), hit];
        const found = { point, normal: normalOf(hit), distance, object };
        if (this.#member('display')) {
            const bent = point.clone().applyMatrix4(this.matrixWorld.clone().invert()).multiply(bend.scale).toArray();
            return { ...found, ...this.#place(bend, new Vector3(...curved_screen_unbend(bent, ...bend.curve))) };
        }
        if (object.userData.hasFlippedRows) uv.y = 1 - uv.y;
        return { ...found, uv, pixel: uv?.clone().multiply(this.#pictureSize) };
    }

    #place(bend, flat) {
        const share = new Vector2(flat.x / this.width, -flat.y / this.height).divide(bend.scale);
        const pixel = share.clone().divide(this.#span(bend)).addScalar(0.5).multiply(this.#pictureSize);
        return { uv: share.addScalar(0.5), pixel };
    }
}

/** How far a node's flat geometry reaches toward the viewer. */
function depthOf({ geometry }) {
    const flat = FLAT.get(geometry) ?? geometry;
    if (!flat.boundingBox) flat.computeBoundingBox();
    return Math.max(flat.boundingBox.max.z, 0);
}

/** Turns the UVs of an exported display upside down, or back, to suit its texture. */
function flipRows(display, isFlipped) {
    if (isFlipped === Boolean(display.userData.hasFlippedRows)) return;
    display.userData.hasFlippedRows = isFlipped;
    DIVIDED.add((display.geometry = (FLAT.get(display.geometry) ?? display.geometry).clone()));
    display.geometry.attributes.uv.applyMatrix3(new Matrix3().makeScale(1, -1).translate(0, 1));
}

/** The flat display, the black bars beside a picture that spans only part of it, and the body. */
function flatScreen(half, corner, thickness, span, isTopFirst) {
    const steps = corner.x > 0 ? 12 : 0;
    const outline = [[1, 1], [-1, 1], [-1, -1], [1, -1]].flatMap((signs, quarter) =>
        Array.from({ length: steps + 1 }, (_, step) => {
            const angle = (quarter + step / (steps || 1)) * Math.PI / 2;
            const middle = half.clone().sub(corner).multiply(new Vector2(...signs));
            return new Vector3(...new Vector2(Math.cos(angle), Math.sin(angle)).multiply(corner).add(middle), 0);
        }));
    const reach = half.clone().multiply(span);
    const within = (low, high) => outline.map((point) => point.clone().clamp(new Vector3(...low, 0), new Vector3(...high, 0)));
    const [front, behind] = [new Vector3(0, 0, 1), (point) => point.clone().setZ(-thickness)];

    function geometry(faces) {
        const [points, normals] = [faces.flatMap(([face]) => face), faces.flatMap(([face, way]) => face.map(() => way))];
        const uv = points.flatMap(({ x, y }) => [0.5 + x / reach.x / 2, 0.5 + (isTopFirst ? -y : y) / reach.y / 2]);
        let count = 0;
        const polygons = faces.map(([face]) => face.map(() => count++));
        return Object.assign(new THREE.BufferGeometry().setFromPoints(points), { polygons })
            .setAttribute('normal', new THREE.Float32BufferAttribute(normals.flatMap((way) => way.toArray()), 3))
            .setAttribute('uv', new THREE.Float32BufferAttribute(uv, 2));
    }

    const bars = [
        ...(span.x < 1 - 1e-6 ? [within([reach.x, -half.y], half), within([-half.x, -half.y], [-reach.x, half.y])] : []),
        ...(span.y < 1 - 1e-6 ? [within([-half.x, reach.y], half), within([-half.x, -half.y], [half.x, -reach.y])] : []),
    ];
    const rim = outline.map((point, at) => {
        const next = outline[(at + 1) % outline.length];
        return [[point, behind(point), behind(next), next], next.clone().sub(point).cross(front).normalize()];
    }).filter(([, way]) => way.lengthSq() > 0);
    return {
        display: geometry([[within(reach.clone().negate(), reach), front]]),
        bars: geometry(bars.map((bar) => [bar, front])),
        body: geometry(thickness > 0 ? [[outline.map(behind).reverse(), front.clone().negate()], ...rim] : []),
    };
}
