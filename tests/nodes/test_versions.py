"""Old files are upgraded by version, so a node group or a material of ours may not change without a new one."""

import hashlib
import json
from pathlib import Path

import bpy
import numpy as np

from curved_screen_addon.nodes.material import MATERIALS
from curved_screen_addon.nodes.tree import KNOWN

RECORD = Path(__file__).with_name("versions.json")
SERIES = "{}.{}".format(*bpy.app.version)
LOOKS = {each.identifier for each in bpy.types.Node.bl_rna.properties} - {"bl_idname", "mute"}


def plain(value):
    if isinstance(value, bpy.types.bpy_struct):
        return getattr(value, "name", "")
    return value if isinstance(value, str | None) else np.array(value, float).round(6).tolist()


def settings_of(struct, but=()):
    kinds = ("BOOLEAN", "INT", "FLOAT", "STRING", "ENUM", "POINTER")
    names = [
        each.identifier for each in struct.bl_rna.properties if each.type in kinds and not each.is_readonly
    ]
    return [(name, plain(getattr(struct, name))) for name in names if name not in but]


def digest(thing):
    return hashlib.sha256(repr(thing).encode()).hexdigest()[:12]


def fingerprint(tree):
    """Of what the nodes compute, whatever their names, places and order."""
    sources, known = {}, {}
    for link in tree.links:
        sources.setdefault(link.to_socket, []).append(link.from_socket)

    def of_node(node):
        if node not in known:
            inputs = [
                [(of_node(each.node), each.identifier) for each in sources.get(socket, ())]
                or plain(getattr(socket, "default_value", None))
                for socket in node.inputs
            ]
            known[node] = digest((settings_of(node, LOOKS), inputs))
        return known[node]

    idle = {node.parent for node in tree.nodes if node.type == "GROUP_OUTPUT" and not node.is_active_output}
    nodes = {of_node(node) for node in tree.nodes if node.type != "FRAME" and node.parent not in idle}
    sockets = [item for item in tree.interface.items_tree if item.item_type == "SOCKET"]
    return digest((sorted(nodes), [(each.identifier, settings_of(each)) for each in sockets]))


def test_what_changes_gets_a_new_version(request, trees):
    built = {f"group {name}": (spec.version, spec.ensure()) for name, spec in KNOWN.items()}
    built |= {f"material {name}": (spec.version, spec.new().node_tree) for name, spec in MATERIALS.items()}
    record = json.loads(RECORD.read_text())
    changed = []
    for name, (version, tree) in built.items():
        if request.config.getoption("--record"):
            if version > record.get(name, {}).get("version", 0):
                record[name] = {"version": version}
            record[name].setdefault(SERIES, fingerprint(tree))
        assert record.get(name, {}).get("version") == version, f"{name}: run make test ARGS=--record"
        if record[name].get(SERIES) not in (None, fingerprint(tree)):
            changed.append(name)
    assert changed == [], "Raise their versions"
    if request.config.getoption("--record"):
        RECORD.write_text(json.dumps(record, indent=1, sort_keys=True) + "\n")


def test_the_fingerprint_notices_a_value_an_option_and_a_link():
    tree = KNOWN["Curved Screen Shading"].ensure()
    node, prints = next(node for node in tree.nodes if node.type == "MATH"), [fingerprint(tree)]
    node.location.x, node.name = 99, "Renamed"
    assert fingerprint(tree) == prints[0]
    for change in (
        lambda: setattr(node.inputs[1], "default_value", 7),
        lambda: setattr(node, "operation", "POWER"),
        lambda: tree.links.remove(tree.links[-1]),
    ):
        change()
        prints.append(fingerprint(tree))
    assert len(set(prints)) == 4


def test_only_the_bend_is_in_blenders_menus(trees):
    groups = bpy.data.node_groups
    offered = [
        tree.name for tree in groups if not tree.name.startswith(".") or getattr(tree, "is_modifier", False)
    ]
    assert len(groups) == len(KNOWN) and offered == ["Curved Screen Bend"]
