// 1,000 strokes, twelve-fold, beside duplicate nodes. Times are the page's CPU milliseconds.
import * as THREE from 'three';
import { Mirror } from './curved_screen.js';

const camera = new THREE.PerspectiveCamera().translateZ(9);
const renderer = new THREE.WebGLRenderer();

function strokes() {
    return Array.from({ length: 1000 }, (_, at) =>
        new THREE.Mesh(new THREE.PlaneGeometry(0.05, 0.02), new THREE.MeshBasicMaterial({ color: at * 9973 }))
            .translateX(1 + Math.sin(at)).translateY(Math.cos(at * 1.7)).rotateZ(at));
}

async function cost(work, count) {
    for (let frame = 0; frame < count; frame++) work();
    const start = await cpuSeconds();
    for (let frame = 0; frame < count; frame++) work();
    return ((await cpuSeconds()) - start) * 1000 / count;
}

async function measure(parent) {
    const scene = new THREE.Scene().add(parent);
    const moving = await cost(() => renderer.render(parent.rotateY(0.01).parent, camera), 10);
    return { moving, calls: renderer.info.render.calls, still: await cost(() => scene.updateMatrixWorld(), 400) };
}

export async function play(job) {
    renderer.setSize(...job.size);
    const [mirror, plain, duplicates] = [new Mirror({ order: 6 }), new THREE.Group(), new THREE.Group()];
    const peer = strokes();
    for (const operation of [new THREE.Matrix4(), ...mirror.operations]) {
        const group = new THREE.Group().add(...peer.map((stroke) => stroke.clone()));
        group.applyMatrix4(operation);
        duplicates.add(group);
    }
    const result = { plain: await measure(plain.add(...strokes())), duplicates: await measure(duplicates) };
    const gl = renderer.getContext();
    let buffers = 0;
    for (const [name, change] of [['createBuffer', 1], ['deleteBuffer', -1]]) {
        const call = gl[name].bind(gl);
        gl[name] = (buffer) => ((buffers += change), call(buffer));
    }
    result.mirror = await measure(mirror.add(...strokes()));
    const made = [];
    mirror.traverse((node) => node.isMesh && made.push(new WeakRef(node)));
    mirror.children.filter((child) => child.isMesh).forEach((stroke) => stroke.removeFromParent().geometry.dispose());
    renderer.render(mirror.parent, camera);
    await new Promise((done) => setTimeout(done, 50));
    await gc({ type: 'major', execution: 'async' });
    await save({ ...result, objects_left: made.filter((each) => each.deref()).length, memory_left: buffers });
}
