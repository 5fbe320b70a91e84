import numpy as np
import pytest

from curved_screen_addon.core.symmetry import MAX_ORDER, Symmetry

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
    return (np.reshape(matrices, (-1, 9)) @ group.reshape(-1, 9).T).max(axis=1) > 3 - 1e-9


@pytest.mark.parametrize(("symmetry", "facts"), CASES, ids=str)
def test_group_is_closed_and_is_the_one_in_the_tables(symmetry, facts):
    group = symmetry.operations()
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
    assert Symmetry("Ih").changed(axes=axes) == Symmetry(axes="XZ")
