//! Errors: one or more diagnostics, each with a place that needs no context to be shown.

use std::fmt::{self, Display, Write};

use crate::{Context, Loc};

/// A result whose error is spirula's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The longest part of a source line that [`Error::render`] shows on each side of the place.
const EXCERPT: usize = 100;

/// What a [`Diagnostic`] is.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Severity {
    /// A reason for the failure.
    Error,
    /// More about the error before it.
    Note,
}

/// One message and its place.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether this is an error or a note.
    pub severity: Severity,
    /// The file, line and column. In a binary, the line is the word offset and the column is 0.
    pub position: Option<(String, u32, u32)>,
    /// What is wrong.
    pub message: String,
}

impl Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.position {
            Some((file, word @ 1.., 0)) => write!(f, "{file}: word {word}: ")?,
            Some((file, line, column)) => write!(f, "{file}:{line}:{column}: ")?,
            None => {}
        }
        write!(f, "{}: {}", if self.severity == Severity::Error { "error" } else { "note" }, self.message)
    }
}

/// Why something failed, and where.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.render(|_, _| None))]
pub struct Error(Box<Report>);

#[derive(Clone, PartialEq, Eq)]
struct Report {
    diagnostics: Vec<Diagnostic>,
    internal: bool,
}

fn position(cx: &Context, loc: Loc) -> Option<(String, u32, u32)> {
    loc.first_position(cx).map(|(file, line, column)| (cx.str(file).to_owned(), line, column))
}

impl Error {
    /// An error with no place.
    #[cold]
    pub fn new(message: impl Display) -> Self {
        Self(Box::new(Report { diagnostics: Vec::new(), internal: false })).push(Severity::Error, None, message)
    }

    /// An error at `loc`.
    #[cold]
    pub fn at(cx: &Context, loc: Loc, message: impl Display) -> Self {
        let mut error = Self::new(message);
        error.0.diagnostics[0].position = position(cx, loc);
        error
    }

    /// Adds a note at `loc`, which may be [`Loc::UNKNOWN`].
    pub fn note(self, cx: &Context, loc: Loc, message: impl Display) -> Self {
        self.push(Severity::Note, position(cx, loc), message)
    }

    fn push(mut self, severity: Severity, position: Option<(String, u32, u32)>, message: impl Display) -> Self {
        self.0.diagnostics.push(Diagnostic { severity, position, message: message.to_string() });
        self
    }

    /// Adds the diagnostics of another error.
    pub fn and(mut self, other: Error) -> Self {
        self.0.internal |= other.0.internal;
        self.0.diagnostics.extend(other.0.diagnostics);
        self
    }

    /// Marks this as the fault of a pass, not of the input.
    pub fn internal(mut self) -> Self {
        self.0.internal = true;
        self
    }

    /// Whether a pass is at fault: it panicked, or it turned valid IR into invalid IR.
    pub fn is_internal(&self) -> bool {
        self.0.internal
    }

    /// The errors, each followed by its notes. There is at least one.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0.diagnostics
    }

    /// The diagnostics as a compiler shows them, each with its source line if `source` has it. That takes a file's
    /// name and the index of a line, from 0.
    pub fn render<'s>(&self, source: impl Fn(&str, usize) -> Option<&'s str>) -> String {
        let mut out = String::new();
        for diagnostic in self.diagnostics() {
            _ = writeln!(out, "{diagnostic}");
            if let Some((file, line @ 1.., column @ 1..)) = &diagnostic.position
                && let Some(text) = source(file, *line as usize - 1)
            {
                write_excerpt(&mut out, text.trim_start_matches('\u{feff}'), *column as usize - 1);
            }
        }
        out.pop();
        out
    }
}

/// Writes a line, and a caret under the byte at `offset`.
fn write_excerpt(out: &mut String, line: &str, offset: usize) {
    let at = line.floor_char_boundary(offset);
    let start = line.floor_char_boundary(at.saturating_sub(EXCERPT));
    let shown = &line[start..line.floor_char_boundary(at + EXCERPT)];
    out.extend(shown.chars().map(|c| if c.is_control() && c != '\t' { '\u{fffd}' } else { c }));
    out.push('\n');
    out.extend(line[start..at].chars().map(|c| if c == '\t' { c } else { ' ' }));
    out.push_str("^\n");
}

/// Shows the messages, because this is what `unwrap` and a failing `main` print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

/// Returns `body.error(op, format!(...))` from the function unless the condition holds.
///
/// ```
/// use spirula::{OpId, Result, View, ensure};
///
/// fn verify(body: View, op: OpId) -> Result<()> {
///     let count = body.operands(op).len();
///     ensure!(body, op, count % 2 == 0, "needs pairs of operands, but has {count}");
///     Ok(())
/// }
/// ```
#[macro_export]
macro_rules! ensure {
    ($body:expr, $op:expr, $condition:expr, $($message:tt)+) => {
        match $condition {
            true => {}
            false => return Err($body.error($op, format_args!($($message)+))),
        }
    };
}

/// The name among `known` that is spelt most like `wrong`, for an error to suggest.
pub fn nearest_name<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // The cost is quadratic, and input chooses the length.
    let wrong = &wrong[..wrong.floor_char_boundary(100)];
    known.into_iter().min_by_key(|name| strsim::osa_distance(wrong, name))
}
