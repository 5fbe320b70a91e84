"""The bend. Called with arrays these functions compute; called with traced sockets they emit nodes."""

import numpy as np

from .arrays import Value

Triple = tuple[Value, Value, Value]

# Stands in for a curvature of zero: flat to the last bit of a 32-bit float, and safe to divide by.
FLAT = 1e-12


def nonzero(value: Value) -> Value:
    return np.where(np.abs(value) < FLAT, FLAT, value)


def curvature(radius: Value, amount: Value = 1.0) -> Value:
    """Positive is concave. A radius of zero means flat."""
    return np.where(np.abs(radius) < FLAT, 0.0, amount / nonzero(radius))


def arc(x: Value, y: Value, k: Value) -> tuple[Value, Value]:
    """Wrap the plane onto a circle about (0, −1/k). The line y = 0 keeps its length."""
    k = nonzero(k)
    r, theta = 1 / k, k * x
    # 1 − cos θ would lose the depth of a gentle curve to rounding.
    half_sine = np.sin(theta * 0.5)
    return (r + y) * np.sin(theta), y - (r + y) * 2 * (half_sine * half_sine)


def turn(a: Value, b: Value, theta: Value) -> tuple[Value, Value]:
    """Rotate the way that the arc does at angle θ."""
    cosine, sine = np.cos(theta), np.sin(theta)
    return a * cosine + b * sine, b * cosine - a * sine


def arc_normal(a: Value, b: Value, x: Value, y: Value, k: Value) -> tuple[Value, Value]:
    """The normal (a, b) at (x, y), through the inverse transpose of the arc's Jacobian. Not normalised."""
    k = nonzero(k)
    return turn(a / (1 + k * y), b, k * x)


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


def longest_step(k: Value, tolerance: Value) -> Value:
    """The longest piece of arc whose chord stays within `tolerance` of it."""
    return np.sqrt(8 * tolerance / np.abs(nonzero(k)))
