"""Shuffle distance, specificity and generalisation, the linear model, spline warps and registration."""
