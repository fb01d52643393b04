"""Every kind of analysis that the command line and a TOML file can state."""

from bayesbox.cli.commands import counts, design, effects, inference, linear
from bayesbox.cli.specification import Analysis, command_of

_KINDS: tuple[type[Analysis], ...] = (
    inference.Update,
    inference.Compare,
    effects.TTest,
    effects.Correlation,
    effects.Binomial,
    counts.Rate,
    counts.AB,
    counts.Contingency,
    counts.Multinomial,
    counts.Meta,
    linear.Regression,
    linear.Anova,
    design.StudyDesign,
)

COMMANDS = {command_of(kind): kind for kind in _KINDS}
