"""The face that every result shows: printing, notebook display and a data frame."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from bayesbox.display.document import Document

if TYPE_CHECKING:
    import pandas as pd


class Result(ABC):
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

    def __repr__(self) -> str:
        from bayesbox.display.render import to_text

        return to_text(self.describe())

    def _repr_html_(self) -> str:
        from bayesbox.display.render import to_html

        return to_html(self.describe())
