"""The node group of an LED wall."""

from ...nodes.tracer import Graph, Socket
from ...nodes.tree import TreeSpec, reader
from .frame import bend_framing
from .inputs import WALL_INPUTS, shown_rows, wall_figures
from .profile import TracedProfile, pack_figures, point_count
from .slabs import bent_slabs, flat_slabs


def _build_wall(graph: Graph) -> dict[str, Socket]:
    read = reader(graph, WALL_INPUTS)
    with graph.frame("Scale comes before the bend"):
        framed = bend_framing(graph, graph.input("Geometry"))
        across, deep, up = framed.scale
    with graph.frame("Shape"):
        figures = wall_figures(read, across, up)
        profile = TracedProfile(pack_figures(graph, figures), graph.input("Table"))
        columns = point_count(profile.points)
        rows = shown_rows(read("Rows"), columns)
        figures = figures._replace(height=rows * read("Cabinet Height") * up)
        lift = graph.matrix(Translation=(0.0, 0.0, figures.height * 0.5 * read("Standing")))
        framed = framed._replace(frame=graph.product(framed.frame, lift))
    with graph.frame("Cabinets"):
        resolution = columns * read("Cabinet Pixels X"), rows * read("Cabinet Pixels Y")
        counts = {"Thickness": read("Thickness") * deep, "Tiles": rows, "Columns": 1, "Rows": 1}
        return {"Geometry": bent_slabs(flat_slabs(profile, figures, resolution, **counts), figures, framed)}


WALL = TreeSpec(
    "LED Wall", 6, "A wall of flat LED cabinets, with an angle at each joint", WALL_INPUTS, _build_wall
)
