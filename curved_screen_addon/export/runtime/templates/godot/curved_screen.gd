@tool
extends "@script@"


func _init() -> void:
	super()
	# A preloaded neighbour tells where this folder is now.
	open(preload("curved_screen.gdshaderinc").resource_path.get_base_dir().path_join("model.glb"))
