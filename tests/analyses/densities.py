"""The densities of t and r in mpmath, straight from their definitions."""

import mpmath as mp


def log_integral(log_f, cuts):
    """The log of ∫ exp(log_f) over the sorted cuts, one of which must be near the peak."""
    top = max(log_f(cut) for cut in cuts[1:-1])
    return top + mp.log(mp.quad(lambda x: mp.exp(log_f(x) - top), cuts, method="gauss-legendre"))


def log_scale_density(log_s, df):
    """The density of log s, where s is a sample SD over the true one."""
    half = mp.mpf(df) / 2
    return mp.log(2) - mp.loggamma(half) + half * (mp.log(half) + 2 * log_s - mp.exp(2 * log_s))


def log_t_density(t, df, noncentrality):
    """t = (Z + noncentrality)/s, with s integrated out."""
    t, df, noncentrality = map(mp.mpf, (t, df, noncentrality))

    def log_f(log_s):
        z = t * mp.exp(log_s) - noncentrality
        return log_scale_density(log_s, df) + log_s - z * z / 2 - mp.log(2 * mp.pi) / 2

    a, b = df + t * t, t * noncentrality
    mode = (b + mp.sqrt(b * b + 4 * a * (df + 1))) / (2 * a)
    width = 1 / mp.sqrt(df + 1 + a * mode**2)
    return log_integral(log_f, [mp.log(mode) + k * width for k in (-40, -12, -4, 0, 4, 12)])


def log_r_density(r, n, rho, spread=None):
    """Hotelling's form of Fisher's density. `spread` is 1 − ρ², where ρ rounds to ±1."""
    r, n, rho = map(mp.mpf, (r, n, rho))
    z = (1 + rho * r) / 2
    if n < 200:
        series = mp.hyp2f1(0.5, 0.5, n - 0.5, z)
    else:  # mpmath's transformation near z = 1 does not converge, and the series needs few terms
        series = term = mp.mpf(1)
        for k in range(14):
            term *= (k + 0.5) ** 2 * z / ((n - 0.5 + k) * (k + 1))
            series += term
    constant = mp.log((n - 2) / mp.sqrt(2 * mp.pi)) + mp.loggamma(n - 1) - mp.loggamma(n - 0.5)
    powers = (n - 1) / 2 * mp.log(spread or 1 - rho**2) + (n - 4) / 2 * mp.log(1 - r**2)
    return constant + powers - (n - 1.5) * mp.log(1 - rho * r) + mp.log(series)
