"""Random parameters, and functions that a user might write in each of the accepted forms."""

import math
import random
import re

import gmpy2

from tests.sweep.oracle import INF, Factor, log

REAL, POSITIVE, UNIT, CORRELATION = (-INF, INF), (0, INF), (0, 1), (-1, 1)

_EXACT = {
    "exp": gmpy2.exp,
    "log": log,
    "sqrt": gmpy2.sqrt,
    "cos": gmpy2.cos,
    "where": lambda condition, yes, no: yes if condition else no,
    "logaddexp": lambda a, b: max(a, b) + gmpy2.log1p(gmpy2.exp(-abs(a - b))),
    "inf": INF,
}


def short(x, digits=5):
    return float(f"{x:.{digits}g}")


class Chance(random.Random):
    def size(self, least, most):
        """Evenly on the log scale."""
        return short(math.exp(self.uniform(math.log(least), math.log(most))))

    def mostly(self, usual, extreme):
        return self.size(*(usual if self.random() < 0.6 else extreme))

    def count(self, least, most=1e9):
        return max(int(self.mostly((least + 0.5, min(most, 300)), (least + 0.5, most))), least)

    def sign(self):
        return self.choice([-1, 1])

    def near(self, centre, width):
        """About a width from the centre, with no more digits than that needs."""
        digits = 4 + max(int(math.log10(abs(centre) / width + 1)), 0)
        return short(centre + self.gauss(0, 1) * width, min(digits, 17))

    def function(self, owner, expression, marks, *, is_log):
        """The opening of a call that passes the expression as text or as a lambda; its Factor."""
        forms = ["np", "np", "math"] + ["text"] * 2 * ("logaddexp" not in expression)
        form = self.choice(forms)
        if "* log(theta)" in expression and form == "math":
            form = "np"  # math.log would raise for an atom at 0 or 1
        if form == "text":
            source = repr(expression.replace("-inf", "log(0)"))
        else:
            source = re.sub(r"\b(where|logaddexp|inf)\b", r"np.\1", expression)
            source = "lambda theta: " + re.sub(r"\b(exp|log|sqrt|cos)\(", rf"{form}.\1(", source)
        exact = eval(f"lambda theta: {expression}", _EXACT)
        log_f = exact if is_log else lambda theta: log(exact(theta))
        factor = Factor(log_f, tuple(marks), True, can_underflow=form != "text" and not is_log)
        return f"{owner}{'.from_log' * is_log}({source}", factor
