@tool
extends RefCounted
## A screen's curve. It works after the screen's scale, so that scaling X widens the arc at the same radius.

const Formulas := preload("formulas.gd")

var radius: float
var vertical_radius: float
var amount: float
var scale := Vector3.ONE
var stretch: Transform3D
var curvatures: Vector2


func _init(screen: Node3D) -> void:
	radius = screen.radius
	vertical_radius = screen.vertical_radius
	amount = screen.amount
	curvatures = Vector2(Formulas.cs_curvature(radius, amount), Formulas.cs_curvature(vertical_radius, amount))
	if screen.keep_radius and screen.is_inside_tree():
		# Turning a screen changes its scale by rounding, which is no reason to rebuild it.
		scale = screen.global_basis.get_scale().abs().snappedf(1e-5).maxf(1e-5)
	stretch = Transform3D.IDENTITY.scaled(scale)


func point(flat: Vector3) -> Vector3:
	return Formulas.curved_screen_bend(flat, radius, vertical_radius, amount)


func normal(way: Vector3, flat: Vector3) -> Vector3:
	return Formulas.curved_screen_bend_normal(way, flat, radius, vertical_radius, amount)


func unbent(bent: Vector3) -> Vector3:
	return Formulas.curved_screen_unbend(bent, radius, vertical_radius, amount)


## Carries what stands at `place` on the flat screen to the curve. It keeps its size, whatever the screen's scale.
func carrier(place: Vector3) -> Transform3D:
	var foot := Vector3(place.x, place.y, 0) * scale
	var across := normal(Vector3.RIGHT, foot)
	var out := normal(Vector3.BACK, foot)
	var turned := Transform3D(across, out.cross(across), out, point(place * scale))
	return stretch.affine_inverse() * turned.translated_local(-place)


## The box round a bent box. Its extremes are at its corners, and wherever the curve has made a quarter turn.
func bounds(box: AABB) -> AABB:
	var found := AABB(point(box.position), Vector3.ZERO)
	for x in _extremes(box, 0):
		for y in _extremes(box, 1):
			found = found.expand(point(Vector3(x, y, box.position.z))).expand(point(Vector3(x, y, box.end.z)))
	return found


## The distances at which a ray goes in through the surface that carries the front of a flat box, the nearest first.
func crossings(origin: Vector3, way: Vector3, box: AABB) -> Array[float]:
	var depth := box.end.z
	var found: Array[float] = []
	if curvatures.y == 0:
		var inner := 1 / curvatures.x - depth if curvatures.x else 0.0
		var distance := Formulas.curved_screen_meet(origin - Vector3(0, 0, depth), way, inner, 1)
		if distance >= 0:
			found.append(distance)
		return found
	# A surface that curves both ways is of the fourth degree, so its crossings are found by bisection.
	var near := bounds(box)
	var step := near.size.length() / way.length() / 32
	var start := maxf((near.get_center() - origin).dot(way) / way.length_squared() - 17 * step, 0)
	var was_in_front := false
	for index in 35 if near.grow(step / 8).intersects_ray(origin, way) != null else 0:
		var distance := start + index * step
		var is_in_front := unbent(origin + way * distance).z > depth
		if was_in_front and not is_in_front:
			for halving in range(1, 17):
				var earlier := distance - step / (1 << halving)
				distance = distance if unbent(origin + way * earlier).z > depth else earlier
			found.append(distance)
		was_in_front = is_in_front
	return found


func _extremes(box: AABB, axis: int) -> Array[float]:
	var places: Array[float] = [box.position[axis], box.end[axis]]
	if curvatures[axis]:
		var quarter := absf(PI / 2 / curvatures[axis])
		var first := ceili(box.position[axis] / quarter)
		for turn in range(first, mini(floori(box.end[axis] / quarter) + 1, first + 4)):
			places.append(turn * quarter)
	return places
