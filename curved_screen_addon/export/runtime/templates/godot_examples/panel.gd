extends Node3D
## A panel with live UI. The mouse gives the ray here, and a VR controller would give its own.

var presses := 0


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouse:
		$Screen.push_pointer(event, $Camera3D.project_ray_origin(event.position), $Camera3D.project_ray_normal(event.position))


func _on_pressed() -> void:
	presses += 1
	$Screen/UI/Count.text = "Pressed %d times" % presses
	$Screen.radius *= -1
