"""Several screens on one canvas, and what a show needs of them."""
