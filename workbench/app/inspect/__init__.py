"""The Inspect view."""
