// Changes an export as each shot says, and draws it.
import * as THREE from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

const renderer = new THREE.WebGLRenderer({ alpha: true });
renderer.shadowMap.enabled = true;
const camera = new THREE.PerspectiveCamera();
const sun = new THREE.DirectionalLight(0xffffff, Math.PI);
Object.assign(sun.shadow, { normalBias: 0.02, mapSize: new THREE.Vector2(2048, 2048) });
const floor = new THREE.Mesh(new THREE.PlaneGeometry(8, 8).rotateX(-Math.PI / 2), new THREE.MeshLambertMaterial());
floor.material.color.setScalar(0.5);
floor.position.y = -1.5;
sun.castShadow = floor.receiveShadow = true;
const scene = new THREE.Scene().add(sun, floor);
let model, mixer;

function place(node, rows) {
    new THREE.Matrix4().set(...rows).decompose(node.position, node.quaternion, node.scale);
}

async function load(job) {
    if (!job.animated) return (await import('./curved_screen.js')).load();
    const gltf = await new GLTFLoader().loadAsync('model.glb');
    mixer = new THREE.AnimationMixer(gltf.scene);
    gltf.animations.forEach((clip) => mixer.clipAction(clip).play());
    return gltf.scene;
}

async function shoot(job, shot) {
    if (!model) {
        scene.add((model = await load(job)));
        model.traverse((node) => (node.castShadow = node.receiveShadow = true));
    }
    renderer.setSize(...job.size);
    sun.position.fromArray(job.sun).multiplyScalar(10);
    floor.visible = job.floor;
    Object.assign(camera, { fov: job.fov, aspect: job.size[0] / job.size[1] }).updateProjectionMatrix();
    place(camera, shot.camera);
    for (const [name, value] of Object.entries(shot.settings)) {
        model[name.replace('_r', 'R')] = value;
    }
    for (const [name, like] of Object.entries(shot.added)) {
        const { geometry, material } = model.getObjectByName(like);
        model.add(Object.assign(new THREE.Mesh(geometry, material), { name, castShadow: true, receiveShadow: true }));
    }
    for (const [name, rows] of Object.entries(shot.moved)) place(name ? model.getObjectByName(name) : model, rows);
    mixer?.setTime(shot.time);
    renderer.render(scene, camera);
    const meshes = new Set();
    model.traverse((node) => node.isMesh && meshes.add(node.geometry));
    const rays = shot.rays.map((ray) => new THREE.Ray(...ray.map((each) => new THREE.Vector3(...each))));
    const uv = rays.map((ray) => model.rayUV(ray)?.toArray() ?? null);
    return { picture: renderer.domElement.toDataURL(), uv, meshes: meshes.size };
}

export async function play(job) {
    for (const shot of job.shots) await save(await shoot(job, shot));
}
