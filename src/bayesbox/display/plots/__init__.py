"""Plots from plain values. Nothing here loads matplotlib until something is drawn."""

from bayesbox.display.plots.figures import Charts, Plottable, plot_format, save_plot

__all__ = ["Charts", "Plottable", "plot_format", "save_plot"]
