"""The report's section on how far the conclusion depends on the priors."""

import warnings

from bayesbox.analyses.linear.factorial import Anova
from bayesbox.display.document import Facts
from bayesbox.display.result import Result
from bayesbox.errors import BatchWarning, InputError, NoAnswerError
from bayesbox.inference.comparison import Comparison
from bayesbox.reporting.sections import Section, plots
from bayesbox.studies.pairs import choose_pair, main_question, setup_lines
from bayesbox.studies.priors.model_prior import ModelPriorCurve
from bayesbox.studies.priors.robustness import sensitivity

_HEADING = "Sensitivity to the priors"


def robustness_of(result: Result) -> list[Section]:
    """It applies to a single comparison of two or more models."""
    if not isinstance(result, Comparison) or result.shape or len(result.names) < 2:
        return []
    try:
        return _over_widths(result)
    except NoAnswerError as error:
        return [Section(_HEADING, [f"Other priors could not be tried: {error}."])]


def _over_widths(result: Comparison) -> list[Section]:
    question, widths = main_question(result), None
    if isinstance(result, Anova) and result.random_terms:  # where each scale may take a while
        widths = [result.scale * 2.0**power for power in range(-2, 3)]
    try:
        # The table marks any prior that has no answer.
        with warnings.catch_warnings(action="ignore", category=BatchWarning):
            sweep = sensitivity(result, widths=widths)
    except InputError:  # the prior has no width, but the model prior can still be varied
        pair = choose_pair(question, None, None)
        curve = ModelPriorCurve(float(question.log_bf(*pair)), pair)
        return plots(_HEADING, curve.describe()[1:], curve)
    said = setup_lines(question)
    blocks = [
        Facts([x for x in block.items if x not in said]) if isinstance(block, Facts) else block
        for block in sweep.describe()[1:]
    ]
    return plots(_HEADING, blocks, sweep)
