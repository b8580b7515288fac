"""Errors, checks of options, paths, threads, compiled kernels, provenance, atomic writes and tables."""
