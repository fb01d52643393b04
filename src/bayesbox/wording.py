"""Phrases shared by messages, notes and results."""

from collections.abc import Iterable


def listed(items: Iterable[object], limit: int = 12) -> str:
    """Values as Python would show them, so that stray spaces and control codes can be seen."""
    values = list(items)
    shown = ", ".join(f"{value!r:.60}" for value in values[:limit])
    return shown + (f" and {len(values) - limit:,} more" if len(values) > limit else "")


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, this leaves the capitals of "A/B test" alone."""
    return text[0].upper() + text[1:]


def counted(number: float, noun: str, plural: str = "") -> str:
    return f"1 {noun}" if number == 1 else f"{number:,.0f} {plural or noun + 's'}"
