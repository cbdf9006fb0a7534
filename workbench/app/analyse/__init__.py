"""The Analyse view."""
