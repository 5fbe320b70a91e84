"""The node groups of the bend and of attachments."""
