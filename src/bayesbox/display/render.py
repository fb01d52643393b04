"""A document as terminal text, Markdown, LaTeX or HTML. Its strings are never taken for markup."""

import html
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence

from rich.cells import cell_len

from bayesbox.display.document import Block, Document, Equation, Facts, Heading, Table


def to_text(document: Document) -> str:
    """Plain text in aligned columns. Nothing is cropped or wrapped, however narrow the terminal.

    >>> print(to_text([Table(["model", "prior"], [["M0", "0.8"], ["M1", "0.2"]], ["total", "1"])]))
    model  prior
    M0     0.8
    M1     0.2
    total  1
    """
    return "\n\n".join(map(_text_block, document))


def to_markdown(document: Document) -> str:
    """CommonMark with pipe tables."""
    return "\n\n".join(map(_markdown_block, document))


def to_latex(document: Document) -> str:
    """A LaTeX fragment that needs no packages."""
    return "\n\n".join(map(_latex_block, document))


def to_html(document: Document) -> str:
    """An HTML fragment, for a notebook or a page."""
    return "\n".join(['<div class="bayesbox">', *map(_html_block, document), "</div>"])


# Control characters, line separators and overrides of the writing direction.
_INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def visible(text: str) -> str:
    """Text with its control characters spelt out, so that it cannot steer a terminal."""
    return _INVISIBLE.sub(lambda match: ascii(match[0])[1:-1], text)


def _rows(table: Table, escape: Callable[[str], str]) -> list[list[str]]:
    """The escaped cells of the header, the body and the totals."""
    rows = [table.headers, *table.rows, *([table.totals] if table.totals else [])]
    return [[escape(cell) for cell in row] for row in rows]


def _alignments(table: Table, left: str, right: str) -> list[str]:
    return [left if i < table.text_columns else right for i in range(len(table.headers))]


def _padded(rows: Sequence[Sequence[str]]) -> list[list[str]]:
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    return [
        [cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        for row in rows
    ]


def _sides(equation: Equation) -> list[tuple[str, str]]:
    lines = [line.split("=", 1) for line in equation.text.splitlines()]
    return [(left.strip(), right.strip()) for left, right in lines]


def _text_block(block: Block) -> str:
    match block:
        case Table():
            rows = _rows(block, visible)
        case Facts(items):
            rows = [[visible(label), visible(value)] for label, value in items]
        case Equation():
            sides = _sides(block)
            width = max(len(left) for left, _ in sides)
            return "\n".join(f"    {left:>{width}} = {right}" for left, right in sides)
        case Heading(text) | str(text):
            return visible(text)
    return "\n".join("  ".join(row).rstrip() for row in _padded(rows))


# Punctuation that is markup anywhere, an underscore that could open or close emphasis, and what
# opens a block at the start of a line.
_MARKDOWN = re.compile(r"[\\`*\[\]<&|~$#]|(?<![^\W_])_|_(?![^\W_])")
_MARKDOWN_OPENER = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+>]))")


def _markdown_inline(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", visible(text).strip())


def _markdown_line(text: str) -> str:
    return _MARKDOWN_OPENER.sub(r"\1\\", _markdown_inline(text))


def _markdown_block(block: Block) -> str:
    match block:
        case Table():
            header, *body = _rows(block, _markdown_inline)
            rows = _padded([header, _alignments(block, ":--", "--:"), *body])
            return "\n".join(f"| {' | '.join(row)} |" for row in rows)
        case Facts(items):
            return "\n".join("- " + _markdown_line(f"{label}: {value}") for label, value in items)
        case Heading(text):
            return "### " + _markdown_inline(text)
        case Equation():
            return f"$$\n{_mathematics(block)}\n$$"
        case _:
            return _markdown_line(block)


_LATEX = {
    **{character: "\\" + character for character in "#$%&_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # a preceding \\ would read these
    **{character: f"${character}$" for character in "<>|"},
    **{chr(0x2080 + digit): f"$_{digit}$" for digit in range(10)},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "…": r"\ldots{}",
    "−": "$-$",
    "²": "$^2$",
    "±": r"$\pm$",
    "×": r"$\times$",
    "·": r"$\cdot$",
    "≠": r"$\neq$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "≈": r"$\approx$",
    "∈": r"$\in$",
    "∞": r"$\infty$",
    "√": r"$\surd$",
    "λ": r"$\lambda$",  # Unicode spells it "lamda"
    **{c: f"$\\{unicodedata.name(c).split()[-1].lower()}$" for c in "αβγδεζηθικμνξπρστυφχψω"},
}
_LATEX_LONGEST_NAME = 30
"""A first column with more characters is wrapped, so that the table stays on the page."""
_LATEX_TABLE = str.maketrans(_LATEX)
_NUMBER = re.compile(r"(-?[\d.]+)(?:e([-+]\d+))?", re.ASCII)


def _latex(text: str) -> str:
    return visible(text).translate(_LATEX_TABLE)


def _latex_number(cell: str) -> str:
    number = _NUMBER.fullmatch(cell)
    if not number:
        return cell
    return rf"${number[1]} \times 10^{{{int(number[2])}}}$" if number[2] else f"${cell}$"


_MATHEMATICS = {
    r"/ ([\d.]+e[-+]\d+)": lambda match: f"/ ({match[1]})",  # about to become a product
    r"(\d)e([-+]\d+)": lambda match: rf"{match[1]} \cdot 10^{{{int(match[2])}}}",
    r"\^(?:\(([^()]*)\)|([\d.]+))": lambda match: f"^{{{match[1] or match[2]}}}",
    r"(?<![\\a-zA-Z])[a-zA-Z]{2,}(?: [a-z]+)*": lambda match: rf"\textrm{{{match[0]}}}",
    " dθ": lambda _: r"\, dθ",
}
_SYMBOLS = str.maketrans(
    {character: _LATEX[character].strip("$") + " " for character in "θπ×−…∞"}
    | {"Σ": r"\sum", "∫": r"\int", "|": r"\mid"}
)


def _mathematics(equation: Equation) -> str:
    text = " \\\\\n".join(f"{left} & = & {right}" for left, right in _sides(equation))
    for pattern, replacement in _MATHEMATICS.items():
        text = re.sub(pattern, replacement, text)
    return "\n".join([r"\begin{array}{rcl}", text.translate(_SYMBOLS), r"\end{array}"])


def _tabular(alignment: str, lines: Iterable[str]) -> str:
    opening = rf"\begin{{flushleft}}\begin{{tabular}}{{{alignment}}}"
    return "\n".join([opening, *lines, r"\end{tabular}\end{flushleft}"])


def _latex_block(block: Block) -> str:
    match block:
        case Table(text_columns=words):
            rows = [
                row[:words] + [_latex_number(cell) for cell in row[words:]]
                for row in _rows(block, _latex)
            ]
            header, *body = [" & ".join(row) + r" \\" for row in rows]
            if block.totals:
                body.insert(-1, r"\hline")
            lines = [r"\hline", header, r"\hline", *body, r"\hline"]
            alignments = _alignments(block, "l", "r")
            if words and any(len(row[0]) > _LATEX_LONGEST_NAME for row in block.rows):
                alignments[0] = r"p{0.35\linewidth}"
            return _tabular("".join(alignments), lines)
        case Facts(items):
            lines = [
                rf"\raggedright {_latex(label)} & {_latex(value)} \\" for label, value in items
            ]
            return _tabular(r"@{}p{0.28\linewidth}p{0.66\linewidth}@{}", lines)
        case Heading(text):
            return rf"\subsection*{{{_latex(text)}}}"
        case Equation():
            return f"\\[\n{_mathematics(block)}\n\\]"
        case _:
            return _latex(block)


def _html(text: str) -> str:
    # A notebook would typeset what lies between two dollar signs, unless they are in two elements.
    return html.escape(visible(text)).replace("$", "<span>$</span>")


def _html_row(cells: Sequence[str], tags: Sequence[str], alignments: Sequence[str]) -> str:
    elements = [
        f'<{tag} style="text-align: {alignment}">{cell}</{tag}>'
        for cell, tag, alignment in zip(cells, tags, alignments, strict=True)
    ]
    return f"<tr>{''.join(elements)}</tr>"


def _html_block(block: Block) -> str:
    match block:
        case Table():
            sides = _alignments(block, "left", "right")
            header, *rows = _rows(block, _html)
            head = _html_row(header, ["th"] * len(sides), sides)
            body = [_html_row(row, ["td"] * len(sides), sides) for row in rows]
            foot = [f"<tfoot>{body.pop()}</tfoot>"] if block.totals else []
            lines = ["<table>", f"<thead>{head}</thead>", "<tbody>", *body, "</tbody>", *foot]
            return "\n".join([*lines, "</table>"])
        case Facts(items):
            lines = [_html_row([*map(_html, item)], ["th", "td"], ["left"] * 2) for item in items]
            return "\n".join(['<table class="facts">', *lines, "</table>"])
        case Heading(text):
            return f"<h3>{_html(text)}</h3>"
        case Equation():
            return f"<pre>{html.escape(_text_block(block))}</pre>"
        case _:
            return f"<p>{_html(block)}</p>"
