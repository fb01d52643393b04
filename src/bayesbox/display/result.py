"""The face that every result shows: printing, notebook display, a plot and a data frame."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from bayesbox.display.document import Document
from bayesbox.display.plots import Plottable
from bayesbox.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from bayesbox.display.explanation import Explanation


class Result(Plottable, ABC):
    @abstractmethod
    def describe(self) -> Document:
        """The result in words and tables. Long tables are abridged."""

    @abstractmethod
    def columns(self) -> Mapping[str, ArrayLike]:
        """The whole result as flat columns of equal length."""

    def to_frame(self) -> "pd.DataFrame":
        """The result as a pandas data frame."""
        import pandas as pd

        return pd.DataFrame(dict(self.columns()))

    def explain(self) -> "Explanation":
        """Bayes' rule worked through with this problem's own numbers."""
        raise InputError(
            "the working can be shown for an update, a comparison or a test, but not for this"
            " result; explain one of the analyses that it is made from"
        )

    def __repr__(self) -> str:
        from bayesbox.display.render import to_text

        return to_text(self.describe())

    def _repr_html_(self) -> str:
        from bayesbox.display.render import to_html

        return to_html(self.describe())
