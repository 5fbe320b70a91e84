// Uses the module with no model, as a developer would. engine_library.py has what each result should be.
import * as THREE from 'three';
import { CurvedScreen, Mirror } from './curved_screen.js';

const vector = (parts) => new THREE.Vector3(...parts);
const flat = (color, more) => new THREE.MeshBasicMaterial({ color, ...more });
const quad = (material, width = 0.2, height = 0.2) => new THREE.Mesh(new THREE.PlaneGeometry(width, height), material);
const camera = new THREE.OrthographicCamera(-2, 2, 1, -1, 0.1, 20).translateZ(5);
let renderer, scene;

async function shoot(name, more) {
    renderer.render(scene, camera);
    renderer.render(scene, camera);
    await save({ name, picture: renderer.domElement.toDataURL(), ...more });
}

function quarters() {
    const context = Object.assign(document.createElement('canvas'), { width: 64, height: 64 }).getContext('2d');
    ['#f00', '#0f0', '#00f', '#ff0'].forEach((color, at) => {
        context.fillStyle = color;
        context.fillRect((at % 2) * 32, (at >> 1) * 32, 32, 32);
    });
    return context.canvas;
}

async function playScreen(job) {
    const screen = new CurvedScreen({ width: 3, height: 1.5, radius: -6, picture: quarters() });
    scene.add(screen);
    await shoot('canvas');
    screen.picture = Object.assign(new THREE.CanvasTexture(quarters()), { flipY: false });
    await shoot('texture');
    const target = new (job.renderer === 'webgl' ? THREE.WebGLRenderTarget : THREE.RenderTarget)(64, 64);
    renderer.setRenderTarget(target);
    renderer.render(quad(flat(0xffffff, { map: new THREE.CanvasTexture(quarters()) }), 4, 2), camera);
    renderer.setRenderTarget(null);
    screen.picture = target;
    await shoot('viewport');
    screen.fit = 'FILL';
    await shoot('filled');

    screen.picture = null;
    screen.radius = -1.5;
    const [card, button] = [0x0000ff, 0xff0000].map((color, at) =>
        quad(flat(color, { transparent: true, opacity: 0.99, depthWrite: false }), at ? 0.3 : 2.6, 0.5));
    card.position.z = 0.002;
    button.position.z = 0.004;
    const anchor = new THREE.Object3D().translateX(-1).add(quad(flat(0x00ff00)).translateZ(0.1));
    screen.attach(button).attach(card).attach(anchor, { rigid: true });
    renderer.render(scene, camera);
    button.position.x = 1;
    const names = new Map([[button, 'button'], [card, 'card'], [anchor, 'anchor'], [screen.display, 'display']]);
    const met = [0.93, 0, -0.99, 1.22].map((x) => names.get(screen.hit(new THREE.Ray(vector([x, 0, 5]), vector([0, 0, -1])))?.object));
    await shoot('attached', { met, anchor: anchor.getWorldPosition(new THREE.Vector3()).toArray() });
    const copy = screen.clone();
    Object.assign(copy, { radius: 0, picture: quarters() });
    scene.remove(screen).add(copy);
    await shoot('copied');
    scene.remove(copy).add(screen);
    await shoot('original');
    screen.remove(card, button, anchor).display.material = flat(0xff00ff);
    await shoot('material');

    screen.position.set(0.3, 0.1, -0.2);
    screen.scale.set(1.25, 0.8, 1);
    for (const { radius, vertical_radius: verticalRadius, rays } of job.curves) {
        Object.assign(screen, { radius, verticalRadius });
        const hits = rays.map((ray) => screen.hit(new THREE.Ray(...ray.map(vector))))
            .map((hit) => hit && [...hit.point, ...hit.normal, hit.distance, ...hit.uv]);
        const solid = new THREE.Raycaster(vector(rays[0][0]), vector(rays[0][1]).normalize()).intersectObject(screen)[0].point.toArray();
        await save({ name: `hits ${radius} ${verticalRadius}`, hits, solid, size: new THREE.Box3().setFromObject(screen.display).getSize(vector([])).toArray() });
    }
    screen.removeFromParent();
}

async function playMirror(job) {
    const mirror = new Mirror({ axes: 'XY' });
    scene.add(mirror);
    await shoot('empty');
    const lit = (side) => new THREE.MeshLambertMaterial({ color: 0xff0000, side });
    const vertexShader = 'void main() { gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0); }';
    const shader = job.renderer === 'webgl'
        ? new THREE.ShaderMaterial({ vertexShader, fragmentShader: 'void main() { gl_FragColor = vec4(0, 1, 0, 1); }' })
        : new (await import('three/webgpu')).MeshBasicNodeMaterial({ color: 0x00ff00 });
    const bars = Array.from({ length: 40 }, (_, at) => vector([at % 2 ? 0.1 : -0.1, at * 0.005 - 0.1, 0]));
    const instanced = new THREE.InstancedMesh(new THREE.PlaneGeometry(0.2, 0.2), flat(0xffffff), 2);
    [0xffff00, 0x00ffff].forEach((color, at) => {
        instanced.setColorAt(at, new THREE.Color(color));
        instanced.setMatrixAt(at, new THREE.Matrix4().makeTranslation(0, 0.3 * at, 0));
    });
    instanced.count = 1;
    const strokes = [
        quad(lit(THREE.FrontSide)), quad(lit(THREE.DoubleSide)), quad(shader),
        new THREE.Line(new THREE.BufferGeometry().setFromPoints(bars), new THREE.LineBasicMaterial({ color: 0x0000ff })),
        instanced, quad(flat(0xff00ff), 0.2, 0.1), quad(flat(0xffffff)),
    ];
    strokes.forEach((stroke, at) => stroke.position.set(0.2 + 0.25 * at, 0.4, 0));
    strokes[5].scale.y = 2;
    const [layer, single] = ['Layer', 'Single'].map((name) => Object.assign(new THREE.Group(), { name }));
    mirror.add(...strokes.slice(0, 5), layer.add(strokes[5]), single.add(strokes[6]));
    await shoot('strokes');
    strokes[0].material.color.set(0x0000ff);
    strokes[1].material = flat(0x00ff00);
    strokes[2].visible = false;
    strokes[3].geometry.setFromPoints(bars.map((point) => point.setY(point.y + 0.3))).computeBoundingSphere();
    instanced.count = 2;
    layer.position.y = 0.3;
    await shoot('changed');
    mirror.axes = 'X';
    strokes[0].removeFromParent();
    const copy = mirror.clone();
    await shoot('one axis');
    scene.remove(mirror).add(copy);
    await shoot('copied mirror');
    scene.add(new Mirror({ axes: 'Y' }).add(copy));
    await shoot('nested');
}

export async function play(job) {
    const Renderer = job.renderer === 'webgl' ? THREE.WebGLRenderer : (await import('three/webgpu')).WebGPURenderer;
    renderer = new Renderer();
    await renderer.init?.();
    renderer.setSize(...job.size);
    scene = new THREE.Scene().add(new THREE.DirectionalLight(0xffffff, Math.PI).translateY(-1).translateZ(1));
    scene.background = new THREE.Color(0x808080);
    await playScreen(job);
    await playMirror(job);
}
