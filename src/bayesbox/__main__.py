"""The `bayesbox` program, which `python -m bayesbox` runs too."""

import atexit
import gc


def run() -> None:
    # Collecting among freshly imported modules, and again at exit, costs a tenth of a second.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    from bayesbox.cli import main

    main(prog_name="bayesbox")


if __name__ == "__main__":
    run()
