import ast
import contextlib
import pickle

import mpmath as mp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bayesbox.formula import Formula
from bayesbox.formula.functions import FUNCTIONS
from bayesbox.numerics.kernel import Points

MPMATH = {
    **{name: getattr(mp, name) for name in FUNCTIONS if hasattr(mp, name)},
    **{f"arc{name[1:]}": getattr(mp, name) for name in FUNCTIONS if hasattr(mp, name)},
    "abs": abs,
    "min": min,
    "max": max,
    "pi": mp.pi,
    "e": mp.e,
    "choose": mp.binomial,
    "gammaln": mp.loggamma,
    "betaln": lambda a, b: mp.log(mp.beta(a, b)),
    "log2": lambda x: mp.log(x, 2),
    "expit": mp.sigmoid,
    "logit": lambda p: mp.log(p / (1 - p)),
    "ndtr": mp.ncdf,
    "where": lambda condition, yes, no: yes if condition else no,
    "mpf": mp.mpf,
}


class ExactNumbers(ast.NodeTransformer):
    def visit_Constant(self, node):
        return ast.parse(f"mpf({node.value!r})", mode="eval").body


def reference(text, theta):
    """The log of the size and the sign, from Python's own reading of the text, in mpmath."""
    source = ast.unparse(ExactNumbers().visit(ast.parse(text.replace("^", "**"))))
    with mp.workdps(60):
        value = mp.mpf(eval(source, {**MPMATH, "theta": mp.mpf(theta)}))
        return float(mp.log(abs(value))), -1 if value < 0 else 1


@pytest.fixture(autouse=True)
def _numpy_warnings_off():
    with np.errstate(all="ignore"):
        yield


@pytest.mark.parametrize(
    ("text", "theta"),
    [
        ("48*(theta-1/2)*(1-theta)", 0.25),
        ("-theta^2 + 2^-1", 3.0),
        ("2^3^theta", 2.0),
        ("theta^3000*(1-theta)^2000", 0.6),
        ("choose(5000,3000)*theta^3000*(1-theta)^2000", 0.1),
        ("choose(1e9, 1e4)*theta", 0.5),
        ("choose(theta, 5)", 3.0),
        ("choose(theta, 5)", 2.5),
        ("beta(theta, 1e12)", 2.5),
        ("beta(theta, 2)", -0.5),
        ("exp(-0.5*((theta-6)/1e-4)^2)", 5.0),
        ("e^(-theta)", 1e4),
        ("gamma(400)/gamma(theta)", 399.0),
        ("gamma(theta)", -200.5),
        ("factorial(theta) / 10^400", 300.0),
        ("(1-theta)^1e12", 1e-15),
        ("(1+theta/1e15)^1e15", 2.0),
        ("log(1-theta)", 1e-20),
        ("log(1+exp(theta))", 5000.0),
        ("1-exp(-theta)", 1e-20),
        ("exp(theta)-1", 5000.0),
        ("exp(-theta^2) + 2*exp(-(theta-1)^2)", 100.0),
        ("exp(-theta) - 3*exp(-theta-1)", 2000.0),
        ("theta^2/(1+theta^2)^2", 1e200),
        ("sqrt(theta^4) + theta^2", 1e-200),
        ("sin(exp(theta)/exp(theta-1))", 2000.0),
        ("(-theta)^3001", 0.1),
        ("where(theta < 0.5, theta^2000, -(1-theta)^2000)", 0.1),
        ("where(theta < 0.5, theta^2000, -(1-theta)^2000)", 0.9),
        ("max(theta^3000, (1-theta)^3000)", 0.4),
        ("min(theta^3000, (1-theta)^3000)", 0.6),
        ("theta^2 - 0.25", 0.5),
        ("theta^2 == 4", 2.0),
        ("theta^0", 0.0),
        ("theta^theta", 0.0),
        ("2 if 0 < theta <= 1 and not theta == 0.5 else 3", 0.5),
        ("2 if 0 < theta <= 1 or theta % 2 == 1 else 3", 3.0),
        *[(f"{name}(theta)", -900.0) for name in ("sinh", "cosh", "expit", "ndtr", "expm1")],
        ("erfc(theta)", 40.0),
    ],
)
def test_logs_agree_with_mpmath_where_values_leave_a_doubles_range(text, theta):
    log, sign = reference(text, theta)
    formula = Formula(text)
    assert formula.log(theta) == (pytest.approx(log, rel=2e-14, abs=1e-12), sign)
    assert formula(theta) == pytest.approx(sign * np.exp(log), rel=1e-10, abs=0)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_function_agrees_with_mpmath(name):
    arguments = ["theta + 1" if "cosh" in name else "theta", "0.3", "5"][: FUNCTIONS[name][0]]
    text = f"2 * {name}({', '.join(arguments)})"
    log, sign = reference(text, 0.7)
    assert Formula(text)(0.7) == pytest.approx(sign * np.exp(log), rel=1e-13)
    assert Formula(text).log(0.7) == (pytest.approx(log, abs=1e-13), sign)


POSITIVE = st.recursive(
    st.sampled_from(["theta", "(1-theta)", "3", "1e-200", "exp(-4000*theta)", "gamma(300+theta)"]),
    lambda part: (
        st.builds("({} {} {})".format, part, st.sampled_from("+*/"), part)
        | st.builds("({}^{})".format, part, st.sampled_from([0, 0.5, 2, -3, 700]))
        | st.builds("where(theta < 0.5, {}, {})".format, part, part)
    ),
    max_leaves=6,
)


@settings(max_examples=150)
@given(POSITIVE, st.lists(st.floats(1e-30, 0.999), min_size=1, max_size=3))
def test_random_products_and_sums_agree_with_mpmath_and_ignore_their_neighbours(text, thetas):
    formula = Formula(text)
    log, sign = formula.log(thetas)
    assert sign == 1.0
    for theta, got in zip(thetas, np.broadcast_to(log, len(thetas)), strict=True):
        assert got == formula.log([theta])[0]
        assert got == pytest.approx(reference(text, theta)[0], rel=1e-12, abs=1e-9)


def test_an_anchored_theta_keeps_distances_that_a_double_cannot():
    theta = Points(1.0, np.array([-1e-100]))
    assert Formula("(1-theta)^-0.5")(theta) == pytest.approx(1e50)
    assert Formula("log(1-theta)")(theta) == pytest.approx(-100 * np.log(10))
    assert Formula("θ - m", ["m"])(theta, m=1) == -1e-100


def test_arguments_broadcast_against_theta():
    formula = pickle.loads(pickle.dumps(Formula("theta^k * (1-theta)^(n-k)", ["k", "n"])))
    log, _ = formula.log([[0.0], [0.5]], k=[0, 2], n=4)
    np.testing.assert_allclose(np.exp(log), [[1, 0], [1 / 16, 1 / 16]])


def test_the_sign_is_an_array_only_if_something_is_negative():
    formula = Formula("(theta-1)*(theta-2)")
    assert formula.log([0.0, 1.0, 2.0])[1] == 1.0
    np.testing.assert_array_equal(formula.log([1.0, 1.5])[1], [1, -1])


@pytest.mark.parametrize("text", ["sqrt(theta)", "log(theta)", "theta^0.3", "(theta^3)^0.5", "0/0"])
def test_what_is_undefined_is_nan(text):
    assert np.isnan(Formula(text)(-1.0))
    assert np.isnan(Formula(text).log(-1.0)[0])


@pytest.mark.parametrize(
    "wrap", ["(1+{}^2)", "max({}, theta^2)", "(exp(-{})*theta)", "(0 < {} < 1)", "log(1+{})"]
)
def test_nesting_does_not_multiply_the_work(wrap):
    text = "theta"
    for _ in range(32):
        text = wrap.format(text)
    assert Formula(text).log([0.0, 1e300])[0].shape == (2,)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2theta", r"2\*theta"),
        ("2 theta", r"2\*theta"),
        ("8(1-theta)", r"8\*\("),
        ("theta(1-theta)", r"theta\*\("),
        ("(1-theta)(1+theta)", r"needs a \*"),
        ("thetta", "Did you mean 'theta'"),
        ("x^2", "called theta"),
        ("sqr(theta)", "Did you mean 'sqrt'"),
        ("exp", r"exp\(...\)"),
        ("exp(theta, 2)", "takes 1 argument"),
        ("exp(x=theta)", "takes 1 argument"),
        ("0,5*theta", "comma"),
        ("len('ab') * theta", "'len' is not a known function"),
        ("theta.real", "not a known name"),
        ("(1).real", ".real is not allowed"),
        ("[theta][0]", "Subscript"),
        ("lambda t: t", "lambda"),
        ("1 << 2", "LShift"),
        ("theta # note", "comments"),
        ("'a'", "not a real number"),
        ("", "empty"),
        ("theta\0", "cannot use"),
        ("\ud800", "cannot use"),
        ("1e999", "too large"),
        ("9" * 400, "too large"),
        ("9" * 5000, "cannot use"),
        ("(" * 4000 + "1" + ")" * 4000, "nested"),
        ("-" * 9000 + "1", "deep"),
        ("1+" * 4000 + "1", "deep"),
        ("1+" * 6000 + "1", "limit is 10,000"),
        (3, "must be text"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_bad_text_is_refused_with_a_short_reason(text, message):
    with pytest.raises(ValueError, match=message) as caught:
        Formula(text)
    assert len(str(caught.value)) < 600


def test_a_tower_of_powers_is_a_number_and_not_a_long_wait():
    assert Formula("9**9**9").log(0.0)[0] == pytest.approx(9**9 * np.log(9))
    assert Formula("9**9**9**9")(0.0) == np.inf


def test_an_argument_cannot_be_called_theta():
    with pytest.raises(ValueError, match="other than theta"):
        Formula("theta", ["theta"])


ANY_FORMULA = st.recursive(
    st.sampled_from(["theta", "0", "1", "-1", "0.5", "1e308", "1e-320", "inf", "e", "True"]),
    lambda part: (
        st.builds("({} {} {})".format, part, st.sampled_from([*"+-*/^%<&", "//", "or"]), part)
        | st.builds(
            lambda name, parts: f"{name}({', '.join(parts[: FUNCTIONS[name][0]])})",
            st.sampled_from(list(FUNCTIONS)),
            st.tuples(part, part, part),
        )
    ),
    max_leaves=8,
)


@settings(max_examples=200)
@given(ANY_FORMULA)
def test_any_well_formed_formula_evaluates(text):
    theta = np.array([-np.inf, -1e300, -1, 0, 0.5, 1, 1e300, np.nan])
    for result in (Formula(text)(theta), *Formula(text).log(theta)):
        assert np.broadcast_to(result, theta.shape).dtype == float


@settings(max_examples=200)
@given(st.text() | st.text("θe019.+-*/^()<=,:[]'_ jx\n\\"))
def test_any_text_gives_a_value_or_a_value_error(text):
    formula = None
    with contextlib.suppress(ValueError):
        formula = Formula(text)
    assert formula is None or np.shape(formula(0.5)) == ()
