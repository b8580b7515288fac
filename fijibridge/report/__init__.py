"""Printed tables, figures and the HTML page."""
