"""Draws the README's picture from generated data: `python docs/picture.py`."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

import bayesbox as bb

rng = np.random.default_rng(4)
gains = rng.normal(0.5, 1, size=50)
test = bb.ttest("gain", data={"gain": gains})
coin = bb.update(bb.Discrete([0, 0.2, 0.4, 0.6, 0.8, 1]), bb.likelihoods.Bernoulli("HHTHH"))

figure = Figure(figsize=(11.5, 8), layout=ConstrainedLayoutEngine(w_pad=0.1, h_pad=0.1))
panels = figure.subfigures(2, 2).flat
results = [coin, test, bb.sensitivity(test), bb.sequential(bb.ttest, gains)]
for result, panel in zip(results, panels, strict=True):
    result.plot(panel.add_subplot())
figure.savefig(Path(__file__).with_suffix(".png"), dpi=130)
