"""Tidies a generated tree: frames from left to right, and in each, columns that follow the data."""

from collections import defaultdict
from typing import Any

_COLUMN = 200
_FRAME_GAP = 120
_SOCKET_HEIGHT = 22
_SINKS = {"GROUP_OUTPUT", "OUTPUT_MATERIAL", "WARNING"}


def tidy(tree: Any) -> None:
    sources: dict[Any, list[Any]] = defaultdict(list)
    for link in tree.links:
        sources[link.to_node].append(link.from_node)
    _remove_unused(tree, sources)
    frames: dict[Any, list[Any]] = {node: [] for node in tree.nodes if node.type == "FRAME"}
    for node in tree.nodes:
        if node.type != "FRAME":
            frames.setdefault(node.parent, []).append(node)
    linked = {link.from_socket for link in tree.links}
    left, locations = 0.0, dict.fromkeys(frames, (0.0, 0.0))
    for frame, nodes in frames.items():
        if nodes:
            left = _place(_columns(nodes, sources), left, linked, locations) + _FRAME_GAP
        else:
            tree.nodes.remove(frame)
    # Set one by one, each location would make Blender check the whole tree.
    tree.nodes.foreach_set("location", [part for node in tree.nodes for part in locations[node]])


def _remove_unused(tree: Any, sources: dict[Any, list[Any]]) -> None:
    """Removes the nodes that lead nowhere. A formula may compute more than a tree asks of it."""
    waiting = [node for node in tree.nodes if node.type in _SINKS or node.type == "FRAME" or node.label]
    used = set(waiting)
    while waiting:
        found = set(sources[waiting.pop()]) - used
        used |= found
        waiting += found
    for node in [node for node in tree.nodes if node not in used]:
        tree.nodes.remove(node)


def _columns(nodes: list[Any], sources: dict[Any, list[Any]]) -> list[list[Any]]:
    """Puts each node in the column just left of the first node that reads it."""
    from_right = dict.fromkeys(nodes, 0)
    waiting = list(nodes)
    while waiting:
        node = waiting.pop()
        for source in sources[node]:
            if source in from_right and from_right[source] <= from_right[node]:
                from_right[source] = from_right[node] + 1
                waiting.append(source)
    depths = range(max(from_right.values()), -1, -1)
    return [[node for node in nodes if from_right[node] == depth] for depth in depths]


def _place(
    columns: list[list[Any]], left: float, linked: set[Any], locations: dict[Any, tuple[float, float]]
) -> float:
    for column in columns:
        top = 0.0
        for node in column:
            if node.type == "GROUP_INPUT":
                node.outputs.foreach_set("hide", [socket not in linked for socket in node.outputs])
            locations[node] = (left, top)
            top -= _height(node)
        left += max(node.width for node in column) + _COLUMN - 140
    return left


def _height(node: Any) -> float:
    """Estimates a node's height. Blender measures a node only when it draws it."""
    rows = sum(socket.enabled and not socket.hide for socket in node.outputs)
    for socket in node.inputs:
        if socket.enabled:
            rows += 4 if socket.type in ("VECTOR", "ROTATION") and not socket.is_linked else 1
    return float(110 + rows * _SOCKET_HEIGHT)
