"""Generated designs, and their Bayes factors straight from the n × n covariance matrix."""

import itertools

import numpy as np
import pandas as pd
from scipy import linalg, stats
from scipy.special import logsumexp


def factorial(seed=0, effect=0.6, repeats=1, **levels):
    rng = np.random.default_rng(seed)
    cells = np.repeat(list(itertools.product(*map(range, levels.values()))), repeats, axis=0)
    shifts = [effect * rng.normal(size=k)[x] for k, x in zip(levels.values(), cells.T, strict=True)]
    data = pd.DataFrame(cells, columns=list(levels))
    return data.assign(y=sum(shifts) + rng.normal(size=len(data)), x=rng.normal(size=len(data)))


def term_columns(data, term, random):
    product = np.ones((len(data), 1))
    for name in term.split(":"):
        if name == "x":
            part = (data[[name]] - data[name].mean()).to_numpy()
        else:
            part = pd.get_dummies(data[name]).to_numpy(float)
            if name not in random:
                part = part @ linalg.null_space(np.ones((1, part.shape[1])))
        product = linalg.khatri_rao(product.T, part.T).T
    return product


def brute_force(data, model, *, random=("id",), scales=(0.5, 1, 2**0.5 / 4), step=0.5):
    """The log Bayes factor against the grand mean. The column x is a covariate.

    The g's lie on a full grid. The last is handled through eigenvalues, so that three are quick.
    """
    n = len(data)
    centred = linalg.null_space(np.ones((1, n))).T
    y = centred @ data["y"].to_numpy()
    kernels, slopes = [], []
    for term in model.split(" + "):
        z = centred @ term_columns(data, term, random)
        if "x" in term.split(":"):
            slopes.append(z)
        else:
            kernels.append((z @ z.T, scales[bool(set(term.split(":")) & set(random))]))
    if slopes:
        basis = linalg.orth(np.hstack(slopes))
        kernels.append((n * basis @ basis.T, scales[2]))

    even = np.arange(-8, 11.5, step)
    g = np.exp(even + np.exp(even - 8.5))
    widths = g * step * (1 + np.exp(even - 8.5))
    priors = [stats.invgamma(0.5, scale=r**2 / 2).logpdf(g) + np.log(widths) for _, r in kernels]
    nodes = np.array(list(itertools.product(range(g.size), repeat=len(kernels) - 1)), int).T
    covariance, log_weight = np.eye(n - 1)[None], np.zeros(1)
    for (kernel, _), prior, index in zip(kernels, priors, nodes, strict=False):
        covariance = covariance + g[index, None, None] * kernel
        log_weight = log_weight + prior[index]
    root = np.linalg.cholesky(covariance)
    whiten = np.linalg.inv(root)
    values, vectors = np.linalg.eigh(whiten @ kernels[-1][0] @ whiten.mT)
    variances = 1 + np.maximum(values, 0)[:, None] * g[:, None]
    left = ((vectors.mT @ whiten @ y)[:, None] ** 2 / variances).sum(axis=2) / (y @ y)
    log_det = np.log(variances).sum(axis=2) + 2 * np.linalg.slogdet(root)[1][:, None]
    return logsumexp(log_weight[:, None] + priors[-1] - (log_det + (n - 1) * np.log(left)) / 2)
