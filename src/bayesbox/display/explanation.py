"""The working behind a result."""

from dataclasses import dataclass

from bayesbox.display import render
from bayesbox.display.document import Document


@dataclass(frozen=True, repr=False)
class Explanation:
    """Bayes' rule step by step. It prints as text, and a notebook typesets it."""

    document: Document

    def describe(self) -> Document:
        return self.document

    def to_text(self) -> str:
        return render.to_text(self.document)

    def to_markdown(self) -> str:
        """CommonMark with pipe tables, and equations between double dollar signs."""
        return render.to_markdown(self.document)

    def to_latex(self) -> str:
        """A fragment that needs no packages."""
        return render.to_latex(self.document)

    __repr__ = to_text
    _repr_markdown_ = to_markdown
