"""Takes a snapshot of what a hierarchy shows, and makes plain objects or one mesh of that."""
