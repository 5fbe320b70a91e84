"""What the dispatcher tells each feature's `reconcile`."""

from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import Literal, cast

from bpy.types import ID, Depsgraph, DepsgraphUpdate, Material, Object, Scene, ViewLayer

from .context import windows
from .hierarchy import Survey

IdType = Literal["SCENE", "OBJECT", "COLLECTION", "MATERIAL", "NODETREE", "MESH", "IMAGE", "ACTION"]


class Event(Enum):
    OPEN = auto()
    IMPORT = auto()
    BEFORE_UNDO = auto()
    AFTER_UNDO = auto()
    BEFORE_UPDATE = auto()
    AFTER_UPDATE = auto()
    BEFORE_FRAME = auto()
    AFTER_FRAME = auto()
    REST = auto()
    FLUSH = auto()


@dataclass
class Changes:
    """Tells the features what has happened. Each part is worked out once, when the first of them asks for it.

    `is_whole_file` means that anything may have changed, so the feature must look at all that it has.
    """

    event: Event
    scene: Scene | None = None
    depsgraph: Depsgraph | None = None
    is_whole_file: bool = False
    # What has just been appended or linked.
    imported: list[ID] = field(default_factory=list)

    @property
    def may_remove(self) -> bool:
        """Whether data-blocks may be removed. After an update, the next add-on's handler still lists them."""
        return self.event not in (Event.AFTER_UPDATE, Event.AFTER_FRAME, Event.BEFORE_UNDO, Event.IMPORT)

    @property
    def is_at_rest(self) -> bool:
        """Whether work that was put off during a drag is due."""
        return self.event in (Event.REST, Event.FLUSH)

    @cached_property
    def view_layers(self) -> list[ViewLayer]:
        """The scene's view layers that windows show, or else all of them."""
        if not self.scene:
            return []
        shown = [window.view_layer for window in windows() if window.scene == self.scene]
        return shown or list(self.scene.view_layers)

    @cached_property
    def graphs(self) -> list[Depsgraph]:
        """The graph that was updated. Before an update Blender names none, so these are the scene's."""
        if self.depsgraph:
            return [self.depsgraph]
        return [layer.depsgraph for layer in self.view_layers if layer.depsgraph]

    def has(self, id_type: IdType) -> bool:
        """Whether any data-block of this type has changed. Unlike `updates`, this lists nothing."""
        return any(graph.id_type_updated(id_type) for graph in self.graphs)

    @cached_property
    def updates(self) -> dict[ID, DepsgraphUpdate]:
        """What the graph has evaluated anew, by original data-block. Empty before an update."""
        if not self.depsgraph:
            return {}
        return {cast(ID, cast(ID, each.id).original): each for each in self.depsgraph.updates}

    @cached_property
    def objects(self) -> list[Object]:
        return [block for block in self.updates if isinstance(block, Object)]

    @cached_property
    def materials(self) -> list[Material]:
        if not self.has("MATERIAL"):
            return []
        return [block for block in self.updates if isinstance(block, Material)]

    @cached_property
    def survey(self) -> Survey:
        return Survey()
