import atexit
import gc
import sys
from pathlib import Path

import bpy
import pytest
from hypothesis import HealthCheck, settings

import curved_screen_addon
from curved_screen_addon.nodes.tree import KNOWN

pytest.register_assert_rewrite("tests.support", "tests.formats")
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=25,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# Hypothesis's callback keeps `typing` alive past shutdown, with the bpy classes that the glTF exporter has
# put in its caches. The 4.5 wheel then never exits.
atexit.register(gc.callbacks.clear)


def pytest_addoption(parser):
    parser.addoption("--record", action="store_true", help="note new public names and raised versions")


@pytest.fixture(scope="session", autouse=True)
def addon():
    curved_screen_addon.register()
    yield
    curved_screen_addon.unregister()


@pytest.fixture(autouse=True)
def empty_file(addon, monkeypatch):
    """A fresh file for each test. Blender only prints what a handler raises, so that is caught here."""
    raised = []
    monkeypatch.setattr(sys, "excepthook", lambda kind, error, trace: raised.append(error))
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    yield
    if raised:
        raise raised[0]


@pytest.fixture(scope="session")
def tree_library(addon, tmp_path_factory):
    # An earlier test may have left edited groups in the open file.
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    path = tmp_path_factory.mktemp("trees") / "trees.blend"
    bpy.data.libraries.write(str(path), {spec.ensure() for spec in KNOWN.values()})
    return path


@pytest.fixture
def trees(tree_library, empty_file, request):
    """Our node groups, or a module's `TREES`, appended: building them for each test would take most of the time."""
    wanted = getattr(request.module, "TREES", None)
    with bpy.data.libraries.load(str(tree_library)) as (source, target):
        target.node_groups = [
            name for name in source.node_groups if wanted is None or {name, name[1:]} & {*wanted}
        ]


@pytest.fixture
def samples():
    folder = Path(__file__).parents[2] / "shared" / "samples"
    if not folder.is_dir():
        pytest.skip("The sample sketches are not in ../shared/samples")
    return folder


@pytest.fixture
def gltf_hooks(monkeypatch):
    """The glTF exporter asks only the add-ons that the preferences list. It only logs what a hook raises."""
    raised = []

    def watched(hook):
        def call(*arguments):
            try:
                return hook(*arguments)
            except Exception as error:
                raised.append(error)
                raise

        return call

    for extension in curved_screen_addon.glTF2ExportUserExtensions:
        for name in [name for name in vars(extension) if name.endswith("_hook")]:
            monkeypatch.setattr(extension, name, watched(getattr(extension, name)))
    entry = bpy.context.preferences.addons.new()
    entry.module = "curved_screen_addon"
    yield
    bpy.context.preferences.addons.remove(entry)
    if raised:
        raise raised[0]
