"""Tables and plots, made from plain values."""
