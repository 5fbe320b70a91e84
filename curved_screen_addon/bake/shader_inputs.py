"""Keeps what a material reads of its object, such as Generated coordinates or Random, where a bake would change it.

The values are stored on the result, which gets a variant of the material that reads them from there.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from typing import Any

import numpy as np
from bpy.types import Depsgraph, Material, Mesh, Object
from mathutils import Matrix, Vector

from ..blender.meshes import integers, kd_tree, store, vectors
from ..blender.scratch import copy_of
from ..nodes.tracer import Graph
from .animation import baked_copy
from .geometry import has_content, points_of

GENERATED, RANDOM = "Generated", "Random"
# These differ between the copies of one mesh.
PER_OBJECT = ("Location", "Color", "Alpha", "Object Index", RANDOM)
_OUTPUTS = {"TEX_COORD": (GENERATED, "Object", "Normal"), "OBJECT_INFO": PER_OBJECT}
_SCALARS = ("Alpha", "Object Index", RANDOM)
# These take Generated coordinates while nothing is linked to them.
_PROCEDURAL = ("BRICK", "CHECKER", "GABOR", "GRADIENT", "MAGIC", "NOISE", "VORONOI", "WAVE")
# The custom property that holds an object's Random.
BAKED_RANDOM = f"Baked {RANDOM}"
# Copies often share their origin, but hardly ever this point too.
_SKEW = Vector((0.7549, 0.5698, 0.3247))


def _readers(tree: Any) -> Iterator[tuple[str, Any]]:
    """Yields each socket of a tree that takes something of the object, after the name of that."""
    for link in tree.links:
        node, name = link.from_node, link.from_socket.name
        is_of_another = name == "Object" and getattr(node, "object", None)
        if name in _OUTPUTS.get(node.type, ()) and not (is_of_another or link.is_muted):
            yield name, link.to_socket
        elif getattr(node, "attribute_name", "") == BAKED_RANDOM and node.attribute_type == "OBJECT":
            yield RANDOM, link.to_socket
    for node in tree.nodes:
        if (
            node.type.removeprefix("TEX_") in _PROCEDURAL
            and node.inputs[0].enabled
            and not node.inputs[0].is_linked
        ):
            yield GENERATED, node.inputs[0]


def inputs_of(owner: Any) -> set[str]:
    """Names what a material or a group node reads of the object."""
    if not (tree := getattr(owner, "node_tree", None)):
        return set()
    return {name for name, _ in _readers(tree)}.union(*map(inputs_of, tree.nodes))


class Variants:
    """Makes each variant once. Random is read from the object, or else `is_joined` from the mesh, as the rest is."""

    def __init__(self, *, is_joined: bool) -> None:
        self._is_joined = is_joined
        self._inputs_of, self._variant = cache(inputs_of), cache(self._make)

    def read_by(self, materials: Iterable[Material | None]) -> frozenset[str]:
        return frozenset(name for each in materials for name in self._inputs_of(each))

    def of(self, material: Material | None, names: Collection[str]) -> Material | None:
        """Returns a material that reads the stored values of these inputs."""
        needed = self.read_by([material]).intersection(names)
        return self._variant(material, needed) if needed else material

    def _make(self, material: Material, names: frozenset[str]) -> Material:
        variant = baked_copy(material)
        self._rewire(variant.node_tree, names)
        return variant

    def _rewire(self, tree: Any, names: frozenset[str]) -> None:
        graph = Graph(tree)
        for name, socket in [each for each in _readers(tree) if each[0] in names]:
            kind = "OBJECT" if name == RANDOM and not self._is_joined else "GEOMETRY"
            stored = graph.node("ShaderNodeAttribute", attribute_name=f"Baked {name}", attribute_type=kind)
            # The node's own Factor is a mean, whose rounding would change a White Noise.
            value = next(iter(stored["Vector"])) if name in _SCALARS else stored["Vector"]
            tree.links.new(value.socket, socket)
            for step, node in enumerate(dict.fromkeys([value.socket.node, stored.node]), 1):
                node.parent, node.location = (
                    socket.node.parent,
                    socket.node.location - Vector((180 * step, 200)),
                )
        for node in [node for node in tree.nodes if inputs_of(node) & names]:
            node.node_tree = copy_of(node.node_tree)
            self._rewire(node.node_tree, names)


class Randoms:
    """The Random of all that Blender shows now. It is drawn from names, and from an instance's place in a list."""

    def __init__(self) -> None:
        self._found: dict[Object, list[tuple[Vector, float]]] = defaultdict(list)
        self._tree = cache(lambda origin: kd_tree([point for point, _ in self._found[origin]]))

    def __bool__(self) -> bool:
        return bool(self._found)

    def read(self, materials: Iterable[Material | None], depsgraph: Depsgraph) -> None:
        """Notes them, if one of the materials needs that."""
        if not any(RANDOM in inputs_of(each) for each in set(materials)):
            return
        depsgraph.update()
        instances: Any = depsgraph.object_instances
        for each in (each for each in instances if has_content(each.object)):
            number = each.random_id if each.is_instance else _hashed(each.object.name)
            value = each.object.original.get(BAKED_RANDOM) or _share(number)
            self._found[each.object.original].append((each.matrix_world @ _SKEW, value))

    def at(self, origin: Object, world: Matrix) -> float:
        """Returns that of the object, or of its instance or mirrored copy, that stands there."""
        if not (found := self._found.get(origin)):
            return random_of(origin)
        return found[self._tree(origin).find(world @ _SKEW)[1]][1]


def random_of(obj: Object) -> float:
    """Returns the Random of an object that is no instance."""
    return float(obj.get(BAKED_RANDOM) or _share(_hashed(obj.name)))


def _share(number: int) -> float:
    return float(np.float32(number % 2**32)) / 2**32


def _hashed(name: str) -> int:
    """Hashes a name as Cycles and EEVEE do, with the last round of Jenkins's lookup3. Blender doesn't tell it."""
    number, start = 0, 0xDEADBEEF + 21
    for byte in name.encode():
        number = number * 37 + byte
    # Each step mixes the word that was changed last into the next of the three.
    words = [start, (start + number) % 2**32, start]
    for bits in (14, 11, 25, 16, 4, 14, 24):
        changed, last = words.pop(0), words[-1]
        words.append(((changed ^ last) - (last << bits | last >> 32 - bits)) % 2**32)
    return words[-1]


def store_coordinates(mesh: Mesh, names: Collection[str]) -> None:
    """Stores those of these inputs that the mesh itself decides. On corners, they outlast the welding of parts."""
    if not names:
        return
    corners = integers(mesh.loops, "vertex_index")
    flat = (points_of(mesh.texco_mesh or mesh) - np.array(mesh.texspace_location)) / np.array(
        mesh.texspace_size
    )
    values = flat[corners] / 2 + 0.5, points_of(mesh)[corners], vectors(mesh.corner_normals, "vector")
    for name, value in zip(_OUTPUTS["TEX_COORD"], values, strict=True):
        if name in names:
            store(mesh, f"Baked {name}", "FLOAT_VECTOR", "CORNER", value)


def with_object_info(
    mesh: Mesh, names: Collection[str], origin: Object, world: Matrix, randoms: Randoms
) -> Mesh:
    """Returns a copy of the mesh, with what Object Info gives for the object that stands there on its faces."""
    mesh, color = copy_of(mesh), np.array(origin.color)
    values = world.translation, color[:3], color[3], origin.pass_index, randoms.at(origin, world)
    for name, value in zip(PER_OBJECT, values, strict=True):
        if name in names:
            store(mesh, f"Baked {name}", "FLOAT_VECTOR", "FACE", np.full((len(mesh.polygons), 3), value))
    return mesh
