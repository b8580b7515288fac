"""Errors, threads, compiled kernels, provenance, atomic writes and tables."""
