from pathlib import Path

import pytest
from scipy import special

EXAMPLES = Path(__file__).parents[2] / "examples"
COIN = 'update --prior "Discrete([0, .2, .4, .6, .8, 1])" --data HHTT'


def test_the_bayes_table(shell):
    lines = [line.split() for line in shell.output(COIN).splitlines()]
    assert ["hypothesis", "prior", "likelihood", "numerator", "posterior"] in lines
    assert ["0.2", "0.1667", "0.0256", "0.004267", "0.1538"] in lines


@pytest.mark.parametrize("line", [COIN, f"run '{EXAMPLES / 'coin.toml'}'"])
def test_the_coin(shell, line):
    assert shell.numbers(line, "posterior") == pytest.approx([0, 2 / 13, 9 / 26, 9 / 26, 2 / 13, 0])


@pytest.mark.parametrize(("number", "fair"), [(1, 7 / 27), (2, 112 / 185), (3, 21 / 296)])
def test_fair_or_favoured(shell, number, fair):
    line = f"run '{EXAMPLES / f'fair-or-favoured-{number}.toml'}'"
    assert shell.numbers(line, "posterior_probability") == pytest.approx([fair, 1 - fair])


def test_compare_from_options(shell):
    line = (
        """compare --likelihood "Binomial(5, 6)" --model "M0=Point(0.5)" --model-prior M1=1/5"""
        """ --model "M1 = Density('8*(1-theta)', lower=0.5, upper=1)" --model-prior M0=0.8"""
    )
    assert shell.numbers(line, "posterior_probability")[0] == pytest.approx(112 / 185)


@pytest.mark.parametrize(
    ("prior", "likelihood", "marginal"),
    [
        ("stats.beta(2, 1)", "L.Bernoulli('H')", 2 / 3),
        ("bb.Uniform(0, 1).truncate(0.5)", "Binomial(1, 1) * Binomial(1, 1)", 7 / 12),
        ("Mixture([Point(1), Beta(1, 1)], [1/2]*2)", "Binomial([1, 1], 1).prod()", 2 / 3),
        ("Discrete(linspace(0, 1, 3))", "Custom.from_log('2*log(theta)')", 5 / 12),
        ("Categorical({'a': 0.5, 'b': 0.5})", "Table({'a': 0.1, 'b': 0.3})", 0.2),
        ("Beta(1, 1)", "Custom('choose(5000,3000)*theta^3000*(1-theta)^2000')", 1 / 5001),
    ],
)
def test_priors_and_likelihoods_typed_as_in_python(shell, prior, likelihood, marginal):
    line = f'compare --model "a={prior}" --model "b={prior}" --likelihood "{likelihood}"'
    assert shell.numbers(line, "marginal_likelihood")[0] == pytest.approx(marginal, rel=1e-8)


def test_outcomes_from_a_column_with_a_gap(shell):
    Path("flips.csv").write_text("n,side\n1,up\n2,down\n3,NA\n4,up\n")
    line = "compare flips.csv --value side --success up --model a=Beta(2,1) --model b=Point(.5)"
    assert shell.numbers(line, "marginal_likelihood") == pytest.approx(
        [2 * special.beta(4, 2), 1 / 8]
    )
    assert "dropped for a missing value: 1" in shell.run(line).stderr


def test_a_likelihood_from_columns_on_standard_input(shell):
    line = """update - --prior "Discrete([.25, .5])" --likelihood """
    line += """ "Binomial(column('k'), column('n')).prod()" """
    assert shell.numbers(line, "posterior", "k,n\n1,1\n2,2\n") == pytest.approx([1 / 9, 8 / 9])


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("update --data HT", "needs --prior"),
        ("update --prior Beta(1,1)", "needs --likelihood; or --data; or FILE and --value"),
        ("update --prior Beta(1,1) --data HT --likelihood Binomial(1,2)", "cannot be used with"),
        ("update --prior Beta(1,1) --data HT --sheet 2", "--sheet cannot be used with --data"),
        ("update --prior Betta(1,1) --data HT", "Did you mean 'Beta'"),
        ("update --prior beta(1,1) --data HT", "capital letter"),
        ("update --prior Binomial(1,2) --data HT", "is a likelihood"),
        ("update --prior Beta(1,1) --likelihood Beta(1,1)", "not a likelihood"),
        ("update --prior Beta(1,-1) --data HT", "b must be positive"),
        ("update --prior Gamma(1,1) --data HT", "Gamma(shape, *, rate)"),
        ("update --prior Point(0) --data HT", "probability 0"),
        ("""update --prior "Density('0.5', 0.5, 1)" --data HT""", "0.25"),
        ("""update --prior Beta(1,1) --likelihood "Poisson(column('x'))" """, "needs a data file"),
        ("update none.csv --prior Beta(1,1) --value x", "none.csv"),
        ("compare --data HT", "needs --model"),
        ("compare --data HT --model Gamma(2,rate=1)", "--model takes NAME=PRIOR"),
        ("compare --data HT --model a=Point(1) --model a=Point(0)", "'a' twice"),
    ],
)
def test_bad_input_is_one_line_on_standard_error(shell, line, words):
    assert words in shell.refusal(line)
