"""The one bake: reads what a family of objects shows, and makes plain objects of that."""
