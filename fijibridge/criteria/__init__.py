"""The overlap table, contour distances, border thinning, and the registry of all criteria."""
