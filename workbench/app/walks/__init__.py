"""The Walks view."""
