"""The Evolve view."""
