"""The command-line tools, which the native module holds."""

import signal
import sys
from collections.abc import Callable

from spirula import _native


def _call(command: Callable[[list[str]], int]) -> int:
    # Python's own handler would hold Ctrl-C back until the command has ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return command(sys.argv[1:])


def opt() -> int:
    """Runs spirula-opt."""
    return _call(_native.opt_command)


def run() -> int:
    """Runs spirula-run."""
    return _call(_native.run_command)
