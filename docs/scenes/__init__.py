"""The scenes behind the demo and the pictures of the manual."""
