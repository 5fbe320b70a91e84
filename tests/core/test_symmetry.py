import numpy as np
import pytest

from curved_screen_addon.core.symmetry import MAX_ORDER, Symmetry, checked_axes

# Elements, mirror planes, and whether the inversion is one of them: from the character tables.
AXIAL = {
    "Cn": lambda n: (n, 0, False),
    "Cnv": lambda n: (2 * n, n, False),
    "Cnh": lambda n: (2 * n, 1, n % 2 == 0),
    "Sn": lambda n: (2 * n, 0, n % 2 == 1),
    "Dn": lambda n: (2 * n, 0, False),
    "Dnh": lambda n: (4 * n, n + 1, n % 2 == 0),
    "Dnd": lambda n: (4 * n, n, n % 2 == 1),
}
POLYHEDRAL = {
    "T": (12, 0, False), "Th": (24, 3, True), "Td": (24, 6, False), "O": (24, 0, False),
    "Oh": (48, 9, True), "I": (60, 0, False), "Ih": (120, 15, True),
}  # fmt: skip
CASES = [
    *((Symmetry(group, order=n), facts(n)) for group, facts in AXIAL.items() for n in (1, 2, 3, 6, 7)),
    *((Symmetry(group), facts) for group, facts in POLYHEDRAL.items()),
    (Symmetry(axes="Y"), (2, 1, False)),
    (Symmetry(axes="XZ"), (4, 2, False)),
    (Symmetry(axes="XYZ"), (8, 3, True)),
]


def contains(group, matrices):
    """Two orthogonal matrices are equal when their entries' dot product is 3."""
    return (np.reshape(matrices, (-1, 9)) @ group[:, :3, :3].reshape(-1, 9).T).max(axis=1) > 3 - 1e-9


@pytest.mark.parametrize(("symmetry", "facts"), CASES, ids=str)
def test_group_is_closed_and_is_the_one_in_the_tables(symmetry, facts):
    group = symmetry.operations()[:, :3, :3]
    assert (len(group), len(symmetry.planes()), contains(group, -np.eye(3))[0]) == facts
    assert np.array_equal(group[0], np.eye(3))
    assert np.allclose(group @ group.transpose(0, 2, 1), np.eye(3))
    assert contains(group, group[:, None] @ group[None]).all()
    assert len(np.unique(group.round(6) + 0.0, axis=0)) == len(group)


@pytest.mark.parametrize(("group", "fold"), [("Cn", 6), ("Sn", 6), ("Dnd", 6), ("T", 2), ("O", 4), ("I", 5)])
def test_main_axis_is_z(group, fold):
    cos, sin = np.cos(2 * np.pi / fold), np.sin(2 * np.pi / fold)
    assert contains(Symmetry(group).operations(), [[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])[0]


@pytest.mark.parametrize("group", ["Cnv", "Dnh", "Dnd", "Th", "Oh", "Ih"])
def test_one_plane_is_the_plain_mirror(group):
    assert contains(Symmetry(group, order=5).operations(), np.diag([-1, 1, 1]))[0]


@pytest.mark.parametrize(("group", "count"), [("AXES", 0), ("Sn", 1), ("Dn", 7), ("Td", 7), ("Ih", 31)])
def test_rotation_axes(group, count):
    assert len(Symmetry(group).rotation_axes()) == count


def test_largest_order():
    assert len(Symmetry("Dnd", order=MAX_ORDER).operations()) == 4 * MAX_ORDER


@pytest.mark.parametrize("axes", ["xz", "Z, X", " x+z ", ("X", "Z"), {"Z", "X"}])
def test_axes_as_people_type_them(axes):
    assert checked_axes(axes) == "XZ"


def signature(group):
    """The highest order of turn, the directions that have mirrors, and the orbifold's turning points off them."""
    near = Symmetry(group, cell=(1.3, 0.7), repeat=(7, 7))
    ops, planes = near.operations(), near.planes()
    orders = {}
    for op in ops[(np.linalg.det(ops) > 0) & (ops[:, 0, 0] < 1 - 1e-9)]:
        centre = tuple(np.linalg.solve(np.eye(2) - op[:2, :2], op[:2, 3]).round(6) + 0.0)
        orders[centre] = orders.get(centre, 1) + 1
    orders = {centre: order for centre, order in orders.items() if np.hypot(*centre) < 0.8}
    free = {
        n for at, n in orders.items() if not np.isclose(planes[:, :2] @ at, planes[:, 3], atol=1e-5).any()
    }
    directions = {round(np.degrees(np.arctan2(y, x))) % 180 for x, y in planes[:, :2]}
    flips = ops[np.linalg.det(ops) < 0]
    # The axis of each reflection or glide passes through the middle of its step from the origin.
    normals = [np.linalg.eigh(op[:2, :2])[1][:, 0] for op in flips]
    has_own_glide = any(
        not (
            np.isclose(abs(planes[:, :2] @ normal), 1)
            & np.isclose(planes[:, :2] @ op[:2, 3] / 2, planes[:, 3])
        ).any()
        for op, normal in zip(flips, normals, strict=True)
        if np.hypot(*op[:2, 3]) < 1.4
    )
    return max(orders.values(), default=1), len(directions), free, has_own_glide


# How the groups are told apart: these four facts differ for any two.
WALLPAPERS = {
    "p1": (1, 0, set(), False), "p2": (2, 0, {2}, False), "pm": (1, 1, set(), False), "pg": (1, 0, set(), True),
    "cm": (1, 1, set(), True), "pmm": (2, 2, set(), False), "pmg": (2, 1, {2}, True), "pgg": (2, 0, {2}, True),
    "cmm": (2, 2, {2}, True), "p4": (4, 0, {2, 4}, False), "p4m": (4, 4, set(), True), "p4g": (4, 2, {4}, True),
    "p3": (3, 0, {3}, False), "p3m1": (3, 3, set(), True), "p31m": (3, 3, {3}, True),
    "p6": (6, 0, {2, 3, 6}, False), "p6m": (6, 6, set(), True),
}  # fmt: skip


@pytest.mark.parametrize("group", WALLPAPERS)
def test_wallpaper_is_a_group_of_rigid_moves_with_its_own_marks(group):
    few, many = (Symmetry(group, cell=(1.3, 0.7), repeat=(n, n)).operations() for n in (2, 11))
    assert np.array_equal(few[0], np.eye(4))
    assert np.allclose(many[:, :3, :3] @ many[:, :3, :3].transpose(0, 2, 1), np.eye(3))
    known = {each.tobytes() for each in many.round(6) + 0.0}
    assert len(known) == len(many)
    products = np.vstack([*(few[:, None] @ few[None]), np.linalg.inv(few)])
    assert {each.tobytes() for each in products.round(6) + 0.0} <= known
    assert signature(group) == WALLPAPERS[group]


def test_helix():
    ops = Symmetry("HELIX", order=4, turn=np.pi / 2, rise=0.5, growth=2).operations()
    assert np.allclose(ops @ (1, 0, 0, 1), [(1, 0, 0, 1), (0, 2, 0.5, 1), (-4, 0, 1, 1), (0, -8, 1.5, 1)])
