"""Versioned materials. Users edit materials, so an old one is mended in place, never built anew."""

from collections.abc import Callable
from dataclasses import dataclass

import bpy
from bpy.types import Material

from ..blender.checks import has
from ..blender.scratch import claim
from ..blender.versions import node_tree_of
from .tracer import Graph
from .tree import KIND, VERSION

# Every material that has been declared, by name.
MATERIALS: dict[str, "MaterialSpec"] = {}


@dataclass(frozen=True, eq=False)
class MaterialSpec:
    """A material. Raise `version` whenever `build` changes, and let `mend` bring earlier ones up to it.

    Format 1 stamped no materials: `was_ours` knows those, which count as version 1.
    """

    name: str
    version: int
    build: Callable[[Material, Graph], None]
    mend: Callable[[Material, int], None] | None = None
    was_ours: Callable[[Material], object] = lambda material: False

    def __post_init__(self) -> None:
        MATERIALS.setdefault(self.name, self)

    def describes(self, material: Material | None) -> bool:
        if material is None:
            return False
        return bool(material[KIND] == self.name if has(material, KIND) else self.was_ours(material))

    def new(self, name: str = "") -> Material:
        material = claim(bpy.data.materials.new(name or self.name))
        tree = node_tree_of(material)
        tree.nodes.clear()
        self.build(material, Graph(tree))
        material[KIND], material[VERSION] = self.name, self.version
        return material

    def ensure(self) -> Material:
        """Returns the material that the whole file shares."""
        local = (each for each in bpy.data.materials if self.describes(each) and not each.library)
        return next(local, None) or self.new()

    def upgrade(self, material: Material) -> None:
        if self.mend and (version := material.get(VERSION, 1)) < self.version:
            self.mend(material, version)
            material[KIND], material[VERSION] = self.name, self.version
