// A curved screen and a live mirror for three.js, in either renderer. The picture faces +Z, and lengths are metres.
import * as THREE from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

const { Matrix3, Matrix4, Vector2, Vector3 } = THREE;

/** Opens an exported model as a CurvedScreen or a Mirror, at the place that it had in Blender. */
export async function load(url = new URL('model.glb', import.meta.url).href) {
    const [root] = (await new GLTFLoader().loadAsync(url)).scene.children;
    if (!root?.userData.curved_screen) throw new Error(`${url} is not a live export of Curved Screen`);
    const { operations, video, ...settings } = root.userData.curved_screen;
    const node = operations
        ? new Mirror({ operations: operations.map((rows) => new Matrix4().set(...rows)) }).add(...root.children)
        : new CurvedScreen(settings, root);
    node.name = root.userData.name;
    for (const part of ['position', 'quaternion', 'scale']) node[part].copy(root[part]);
    if (video && globalThis.document) {
        const { file, loop } = video;
        const src = THREE.LoaderUtils.resolveURL(file, THREE.LoaderUtils.extractUrlBase(String(url)));
        const options = { crossOrigin: 'anonymous', muted: true, playsInline: true, loop, src };
        node.video = Object.assign(document.createElement('video'), options);
        // The model's still picture stays until the video plays, and for good if the browser can't decode it.
        node.video.play().then(() => (node.picture ??= node.video), console.warn);
    }
    return node;
}
