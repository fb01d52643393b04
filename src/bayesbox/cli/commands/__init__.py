"""Every kind of analysis that the command line and a TOML file can state."""

from bayesbox.cli.commands.effects import Binomial, Correlation, TTest
from bayesbox.cli.commands.inference import Compare, Update
from bayesbox.cli.commands.linear import Anova, Regression
from bayesbox.cli.specification import Analysis, command_of

COMMANDS: dict[str, type[Analysis]] = {
    command_of(kind): kind
    for kind in (Update, Compare, TTest, Correlation, Binomial, Regression, Anova)
}
