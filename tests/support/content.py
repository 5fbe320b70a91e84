"""Pictures and videos whose every value is known, and a view that shows a flat screen edge to edge."""

import bpy
import numpy as np

from curved_screen_addon import api
from curved_screen_addon.blender.versions import set_output_format

from .blender import add_camera, render


def save_picture(path, pixels):
    """Bytes, top row first."""
    pixels = np.asarray(pixels)
    height, width, channels = pixels.shape
    image = bpy.data.images.new("Saved", width, height, alpha=channels == 4)
    rgba = np.dstack([pixels / 255, np.ones((height, width))])[::-1, :, :4]
    image.pixels.foreach_set(rgba.astype(np.float32).ravel())
    image.file_format = "JPEG" if path.suffix == ".jpg" else "PNG"
    image.save(filepath=str(path))
    bpy.data.images.remove(image)
    return path


def noise(width, height):
    return np.random.default_rng(1).integers(20, 256, (height, width, 3))


def grey_of(frame):
    return 20 + 37 * frame % 220


def save_sequence(folder, numbers):
    return [
        save_picture(folder / f"shot2_{number:04}.png", np.full((16, 32, 3), grey_of(index + 1)))
        for index, number in enumerate(numbers)
    ]


def save_video(path, length, fps=30):
    """Frame n is the grey `grey_of(n)`."""
    scene = bpy.data.scenes.new("Video")
    editor = scene.sequence_editor_create()
    strips = editor.strips if hasattr(editor, "strips") else editor.sequences
    files = save_sequence(path.parent, range(1, length + 1))
    strip = strips.new_image("Frames", str(files[0]), 1, 1)
    for file in files[1:]:
        strip.elements.append(file.name)
    scene.frame_end, scene.render.fps, scene.view_settings.view_transform = length, fps, "Standard"
    scene.render.resolution_x, scene.render.resolution_y, scene.render.filepath = 32, 16, str(path)
    set_output_format(scene.render.image_settings, "FFMPEG")
    kind = ("OGG", "THEORA") if path.suffix == ".ogv" else ("MPEG4", "H264")
    scene.render.ffmpeg.format, scene.render.ffmpeg.codec = kind
    scene.render.ffmpeg.constant_rate_factor = "PERC_LOSSLESS"
    bpy.ops.render.render(animation=True, scene=scene.name)
    bpy.data.scenes.remove(scene)
    return path


def facing_camera(**settings):
    """A flat screen of 2 × 1 m that fills the camera's view."""
    screen = api.add_screen(width=2, height=1, radius=0, segments=1, **settings)
    add_camera((0, -3, 0), ortho_scale=2)
    bpy.context.scene.view_settings.view_transform = "Standard"
    return screen


def seen(folder, size=(16, 8), samples=1):
    return np.rint(render(folder / "seen.png", size, samples)[..., :3] * 255)
