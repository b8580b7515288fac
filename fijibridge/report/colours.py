"""Okabe and Ito's colours, which colour-blind people can tell apart."""

BLUE, VERMILION, GREEN, PURPLE = "#0072B2", "#D55E00", "#009E73", "#CC79A7"
