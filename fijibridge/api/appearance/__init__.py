"""Appearance models: reading sets of images, scoring models, building them, and the two experiments."""
