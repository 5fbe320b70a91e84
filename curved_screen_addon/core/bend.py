"""The bend. Called with arrays these functions compute; called with traced sockets they emit nodes."""

import numpy as np

from .arrays import Value

Triple = tuple[Value, Value, Value]

# Stands in for a curvature of zero: flat to the last bit of a 32-bit float, and safe to divide by.
FLAT = 1e-12


def nonzero(value: Value) -> Value:
    return np.where(np.abs(value) < FLAT, FLAT, value)


def curvature(r: Value, share: Value = 1.0) -> Value:
    """Returns a share of the curvature at the radius r. Positive is concave, and a radius of zero means flat."""
    return np.where(np.abs(r) < FLAT, 0.0, share / nonzero(r))


def _sine_and_versine(x: Value, k: Value) -> tuple[Value, Value]:
    """Returns sin θ and 1 − cos θ at θ = k·x. The half angle saves a gentle curve's depth from rounding."""
    half_angle = k * 0.5 * x
    half_sine = np.sin(half_angle)
    twice = half_sine * 2
    return twice * np.cos(half_angle), twice * half_sine


def arc(x: Value, y: Value, k: Value) -> tuple[Value, Value]:
    """Wraps the plane onto a circle about (0, −1/k). The line y = 0 keeps its length."""
    k = nonzero(k)
    reach = 1 / k + y
    sine, versine = _sine_and_versine(x, k)
    return reach * sine, y - reach * versine


def turn(a: Value, b: Value, theta: Value) -> tuple[Value, Value]:
    """Rotates a pair the way that the arc does at angle θ."""
    return rotated(a, b, np.cos(theta), np.sin(theta))


def rotated(a: Value, b: Value, cosine: Value, sine: Value) -> tuple[Value, Value]:
    return a * cosine + b * sine, b * cosine - a * sine


def arc_normal(a: Value, b: Value, x: Value, y: Value, k: Value) -> tuple[Value, Value]:
    """Takes the normal (a, b) at (x, y) through the inverse transpose of the arc's Jacobian. Not normalised."""
    k = nonzero(k)
    sine, versine = _sine_and_versine(x, k)
    along, cosine = a * (1 / k) / (1 / k + y), 1 - versine
    return along * cosine + b * sine, b * cosine - along * sine


def bend(point: Triple, k: Value, k_vertical: Value) -> Triple:
    x, y, z = point
    z, y = arc(z, y, k_vertical)
    x, y = arc(x, y, k)
    return x, y, z


def bend_normal(normal: Triple, point: Triple, k: Value, k_vertical: Value) -> Triple:
    (a, b, c), (x, y, z) = normal, point
    c, b = arc_normal(c, b, z, y, k_vertical)
    a, b = arc_normal(a, b, x, arc(z, y, k_vertical)[1], k)
    return a, b, c


def directed(point: Triple, direction: Value) -> Triple:
    """Turns the flat plane so that the curve runs along X. The opposite direction undoes it."""
    x, z = turn(point[0], point[2], direction)
    return x, point[1], z


def leaned(point: Triple, cone: Value, radius: Value) -> Triple:
    """Leans the plane, so that the bend makes it a cone that opens toward the top."""
    return point[0], *turn(point[1], point[2], cone * np.sign(radius))


def spiral(s: Value, k: Value, gap: Value) -> Triple:
    """Goes a length s along a roll whose turns are `gap` apart: the involute of a circle, or with no gap a circle.

    Returns how far it gets before the center, the length that turns as far on the circle that touches there,
    and that circle's curvature.
    """
    used = gap / np.pi * k * k * np.abs(s)
    s, shrink = s / np.maximum(used, 1.0), np.sqrt(np.maximum(1 - used, 1e-8))
    return s, 2 * shrink / (1 + shrink) * s, k / shrink


def limited(
    point: Triple, k: Value, k_vertical: Value, low: Value, high: Value, gap: Value = 0.0, shift: Value = 0.0
) -> Triple:
    """Bends between two values of x, and runs straight on outside them. The part at the origin stays.

    A point that another fold has moved was at x + `shift` on the flat shape, and that is what the limits measure.
    """
    x, y, z = point
    start = np.clip(0.0, low, high)
    s, length, k = spiral(np.clip(x + shift, low, high) - start, k, gap)
    across, depth, up = bend((length, y, z), k, k_vertical)
    theta, drift = k * length, gap / (2 * np.pi) * np.sign(s)
    on_x, on_y = turn(x - start - s, 0.0, theta)
    return (
        start + across + on_x + drift * (1 - np.cos(theta)),
        depth + on_y + drift * (np.sin(theta) - theta),
        up,
    )


def limited_normal(
    normal: Triple, point: Triple, k: Value, k_vertical: Value, low: Value, high: Value,
    gap: Value = 0.0, shift: Value = 0.0,
) -> Triple:  # fmt: skip
    (a, b, c), (x, y, z) = normal, point
    within = np.clip(x + shift, low, high)
    _, length, k = spiral(within - np.clip(0.0, low, high), k, gap)
    c, b = arc_normal(c, b, z, y, k_vertical)
    # The straight parts aren't stretched at any depth.
    depth = np.where(np.abs(x + shift - within) > 0, 0.0, arc(z, y, k_vertical)[1])
    return *arc_normal(a, b, length, depth, k), c


def angle_between(left: Value, right: Value, r: Value, gap: Value) -> Value:
    """Returns how far the curve turns between two lengths, which are measured from where it has the radius r."""
    (_, first, k_first), (_, last, k_last) = (spiral(end, curvature(r), gap) for end in (left, right))
    return k_last * last - k_first * first


def radius_for(left: Value, right: Value, angle: Value, gap: Value) -> Value:
    """Inverts `angle_between`. For a roll that runs unevenly both ways from its start, that is an estimate."""
    length, near = nonzero(right - left), np.maximum(np.maximum(left, -right), 0)
    tightening = gap / (4 * np.pi) * (np.maximum(right, -left) - near) / length
    # A roll can turn no further than to its center.
    size = nonzero(np.minimum(np.abs(angle), np.sqrt(length / nonzero(tightening))))
    rim = length / size + tightening * size
    is_curved = (np.abs(angle) * 1e9 > length) & (length > FLAT * 2)
    return np.where(is_curved, np.sign(angle) * np.sqrt(rim * rim + gap / np.pi * near), 0.0)


def longest_step(k: Value, tolerance: Value) -> Value:
    """Returns the longest arc whose chord stays within `tolerance` of it."""
    return np.sqrt(8 * tolerance / np.abs(nonzero(k)))
