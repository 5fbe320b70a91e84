"""What works with a screen's curve in the viewport: gizmos, the overlay, Pick Pixel and the collider."""
