"""Spares Blender 4.4 and 4.5 a search through a modifier's nodes at each evaluation.

They follow the links of every input to learn whether it is in use, which takes as long as running the nodes, and
stop at the first link that reaches an output. So inputs first get a link to an output that is never run.
"""

from collections.abc import Mapping

from .socket_spec import SocketSpec, Stored
from .tracer import Graph, Socket


def mark_as_used(tree: Stored, inputs: Mapping[str, SocketSpec]) -> None:
    """Marks the inputs, by their identifiers. The main numbers are left out, so that they can still be greyed out."""
    identifiers = {
        identifier
        for identifier, spec in inputs.items()
        if spec.kind in ("Geometry", "Object")
        or (spec.panel and spec.kind in ("Float", "Flag", "Int", "Bool"))
    }
    readers: dict[Stored, list[Stored]] = {}
    for link in tree.links[:]:
        source = link.from_socket
        is_marked = link.from_node.type == "GROUP_INPUT" and source.identifier in identifiers
        # A multi-input would lose the order of its links.
        if is_marked and not link.to_socket.is_multi_input:
            readers.setdefault(source, []).append(link.to_socket)
            tree.links.remove(link)
    if not readers:
        return
    graph = Graph(tree)
    with graph.frame("Never run: this only tells Blender that the inputs are in use"):
        parts = [_as_geometry(Socket(graph, source)) for source in readers]
        graph.connect(graph.new_node("NodeGroupOutput"), {0: graph.join(*parts)})
    for source, targets in readers.items():
        for target in targets:
            tree.links.new(source, target)


def _as_geometry(value: Socket) -> Socket:
    if value.socket.type == "GEOMETRY":
        return value
    if value.socket.type == "OBJECT":
        return value.graph.object_info(value)["Geometry"]
    return value.graph.add("GeometryNodePoints", {"Radius": value})
