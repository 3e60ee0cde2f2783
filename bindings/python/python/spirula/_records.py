"""The plain data that the native module hands out: errors, places and verdicts."""

from typing import Literal, NamedTuple

Kind = Literal[
    "syntax",
    "invalid",
    "unsupported",
    "limit",
    "definition",
    "usage",
    "io",
    "stale",
    "device",
    "assertion",
    "internal",
    "other",
]
Verdict = Literal["proved", "passed", "wrong", "unknown"]


class Place(NamedTuple):
    """A line and a column of a text, or the offset in words of an instruction in a binary.

    Lines and columns count from 1, and a column counts bytes.
    """

    file: str
    line: int | None = None
    column: int | None = None
    word: int | None = None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}" if self.word is None else f"{self.file}: word {self.word}"


class Diagnostic(NamedTuple):
    """One message of an `Error`."""

    severity: Literal["error", "note"]
    message: str
    place: Place | None


class Error(Exception):
    """Any failure of spirula's. As a string, it is what the command line would print."""

    kind: Kind
    """What sort of failure this is."""
    diagnostics: list[Diagnostic]
    """Each error, followed by its notes. There is at least one."""

    def __init__(self, text: str, kind: Kind, diagnostics: list[Diagnostic]) -> None:
        # With all of them in `args`, it can be pickled, as between the processes of a pool.
        super().__init__(text, kind, diagnostics)
        self.kind = kind
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return str(self.args[0])

    @property
    def place(self) -> Place | None:
        """The place of the first diagnostic."""
        return self.diagnostics[0].place


class CompileWarning(UserWarning):
    """A warning that the command line would print."""


class Report(NamedTuple):
    """What checking or proving found. It is true if every rule passed or is proved."""

    verdicts: list[tuple[str, Verdict]]
    """The name and the verdict of each rule."""
    text: str
    """What the command line would print, with counterexamples and the reasons for unknown verdicts."""

    def __bool__(self) -> bool:
        return all(verdict in ("proved", "passed") for _, verdict in self.verdicts)

    def __str__(self) -> str:
        return self.text


# Tracebacks and pickles name these as users do.
for _public in (CompileWarning, Diagnostic, Error, Place, Report):
    _public.__module__ = "spirula"
