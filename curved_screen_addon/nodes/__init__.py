"""The toolkit for node groups and their settings."""
