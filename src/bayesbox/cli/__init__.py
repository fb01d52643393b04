"""The command line. Options and TOML files become one specification, with one runner."""

from bayesbox.cli.app import main

__all__ = ["main"]
