"""Serving the dashboard to browsers, and telling one visitor from another."""
