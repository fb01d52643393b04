"""Whatever is typed, the program gives a result or one line of refusal, and never a traceback."""

import json

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.cli.test_ready_tests import CALLS

ODD = ["0", "1", "2", "0.5", "-1", "1e300", "inf", "nan", "None", "'theta'", "'HT'", "[]", "{}"]
ODD += ["[0.5, 0.5]", "[[1, 2], [3]]", "['a', 'b']", "{'a': 1}", "Beta(1, 1)", "[Point(1)]"]
PRIORS = ["Point", "Discrete", "Categorical", "Uniform", "Beta", "Normal", "Density", "Mixture"]
PRIORS += ["OnLogScale", "Beta.from_interval", "Normal(0, 1).truncate", "stats.binom"]
LIKELIHOODS = ["Bernoulli", "Binomial", "Poisson", "NormalEstimate", "TStatistic", "Custom"]
LIKELIHOODS += ["Table", "Custom.from_log", "Poisson([1, 2]).prod", "Poisson(1) * Poisson"]

fuzz = settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])


def calls(names):
    arguments = st.lists(st.sampled_from(ODD), min_size=1, max_size=3).map(", ".join)
    return st.builds("{}({})".format, st.sampled_from(names), arguments)


def assert_answered_or_refused(done):
    if done.exit_code == 0:
        assert json.loads(done.stdout)["version"] == 1
    else:
        assert done.stdout == ""
        assert done.stderr.splitlines()[-1].startswith("Error: ")


@fuzz
@given(calls(PRIORS))
def test_any_prior(shell, prior):
    assert_answered_or_refused(shell.run(f'update --prior "{prior}" --data HT --format json'))


@fuzz
@given(calls(LIKELIHOODS), st.sampled_from(["Beta(2,2)", "Discrete([0,.5])"]))
def test_any_likelihood(shell, likelihood, prior):
    line = f'update --prior {prior} --likelihood "{likelihood}" --format json'
    assert_answered_or_refused(shell.run(line))


@fuzz
@given(st.sampled_from(list(CALLS)), st.sampled_from([*ODD, "", "arm", "score"]), st.data())
def test_any_value_of_an_option(shell, scores, line, value, data):
    words = line.split()
    values = [i for i, word in enumerate(words) if i and not word.startswith("--")]
    words[data.draw(st.sampled_from(values))] = f'"{value}"'
    assert_answered_or_refused(shell.run(" ".join(words) + " --format json"))
