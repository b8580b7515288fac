"""Labelling, distances, simple points and Betti numbers."""
