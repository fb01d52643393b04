"""From text to a syntax tree, within limits of length and depth."""

import ast
import re

from bayesbox.errors import InputError

DEEPEST = 100
"""The most levels of nesting. Each further term of a sum or product is one more level."""

_RESPELLINGS = {"^": "**", "−": "-", "×": "*", "·": "*", "²": "**2", "\n": " ", "\r": " "}
_TOKENS = re.compile(
    r"""(?P<string>'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?)"""
    r"|(?<![\w.])(?P<number>(?>\d[\d_]*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?+)"
    r" *+(?P<factor>[^\W\d²]\w*|\()"
    r"|[\^−×·²\n\r#]"
)
_KEYWORDS = {"if", "else", "and", "or", "for"}


def parse(text: str, *, longest: int) -> ast.expr:
    """The tree of one expression, in which `^` is a power and has a power's precedence."""
    if not isinstance(text, str):
        raise InputError(f"it must be text, not {type(text).__name__}")
    if len(text) > longest:
        raise InputError(f"it has {len(text):,} characters, and the limit is {longest:,}")
    if not text.strip():
        raise InputError("it is empty")
    source = _TOKENS.sub(_respell, text).strip()
    try:
        return ast.parse(source, mode="eval").body
    except SyntaxError as error:
        raise InputError(f"it is not a valid expression ({error.msg:.80})") from None
    except (RecursionError, MemoryError):
        raise _too_deep() from None
    except ValueError:
        raise InputError("it holds a character that is not text") from None


def _respell(token: re.Match[str]) -> str:
    number, factor = token["number"], token["factor"]
    if factor in _KEYWORDS:
        return f"{number} {factor}"
    if factor:
        raise InputError(f"a product needs a *, as in {number:.20}*{factor:.20}")
    if token[0] == "#":
        raise InputError("comments are not allowed")
    return token["string"] or _RESPELLINGS[token[0]]


def deeper(depth: int) -> int:
    """The depth of a child, if that is within the limit."""
    if depth >= DEEPEST:
        raise _too_deep()
    return depth + 1


def _too_deep() -> InputError:
    return InputError(f"it is nested, or chains operations, more than {DEEPEST} deep")


def dotted_name(node: ast.expr) -> str:
    """A name such as "stats.beta", less a prefix that changes nothing; "" for any other node."""
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    if not isinstance(node, ast.Name):
        return ""
    parts.append(node.id)
    while len(parts) > 1 and parts[-1] in _PREFIXES:
        parts.pop()
    return ".".join(reversed(parts))


_PREFIXES = {"bb", "bayesbox", "L", "likelihoods", "np", "numpy", "math", "scipy"}


def literal_number(value: int | float) -> float:
    if not abs(value) < 1.7976931348623157e308:
        raise InputError("a number is too large to type out; write it as a power, such as 10^400")
    return float(value)


def not_allowed(node: ast.AST) -> InputError:
    """The refusal of a form that is not on the whitelist."""
    match node:
        case ast.Lambda():
            return InputError("lambda is not allowed; write a formula in theta, in quotes")
        case ast.Constant(value):
            return InputError(f"{value!r:.40} is not a real number")
        case ast.Attribute(attr=name) | ast.Call(ast.Attribute(attr=name)):
            return InputError(f".{name:.40} is not allowed")
        case ast.Call():
            return InputError("only a name can be called; a product needs a *, as in (a)*(b)")
        case ast.Tuple():
            return InputError("it has a stray comma; decimals are written with a point")
        case ast.BinOp(op=operator) | ast.UnaryOp(op=operator):
            node = operator
    return InputError(f"Python's {type(node).__name__} syntax is not allowed")


def refusal(what: str, text: object, reason: Exception) -> InputError:
    """An error that quotes the text, shortened if need be."""
    quoted = repr(text)
    shown = quoted if len(quoted) <= 120 else quoted[:120] + "..."
    return InputError(f"cannot use {what}{shown}: {reason}")
