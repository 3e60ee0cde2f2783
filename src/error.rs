//! Errors: one or more diagnostics, each with a place that needs no context to be shown.

use std::any::Any;
use std::fmt::{self, Display, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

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

/// What sort of failure an [`Error`] is.
///
/// ```
/// use spirula::{Context, ErrorKind, Span, text};
///
/// let error = text::parse_type(&Context::new([]), "vector<4 x nonsense>").unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Syntax);
/// assert!(matches!(error.span(), Some(Span::Text { start, end, .. }) if (start.column, end.column) == (12, 20)));
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The text or binary cannot be read.
    Syntax,
    /// The IR was read, but breaks a rule that the verifier checks.
    Invalid,
    /// The IR is valid, but a pass, the target or the output format cannot take it.
    Unsupported,
    /// The input is past one of the documented limits.
    Limit,
    /// A rule, or the declaration of an op or a dialect, is wrong.
    Definition,
    /// A flag, an option or a pipeline is wrong.
    Usage,
    /// A file cannot be read or written.
    Io,
    /// A pass is at fault: it panicked, or it turned valid IR into invalid IR.
    Internal,
    /// None of the above, as for an error that has just been made.
    Other,
}

impl ErrorKind {
    /// The name in lower case, such as `syntax`.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// A place in a text. Both numbers count from 1, and the column counts bytes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct Position {
    /// The line.
    pub line: u32,
    /// The column.
    pub column: u32,
}

/// The part of an input that a [`Diagnostic`] is about.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Span {
    /// A stretch of text. The location of an op is a point, which ends where it starts.
    Text {
        /// The name of the file.
        file: String,
        /// The first byte.
        start: Position,
        /// The byte after the last.
        end: Position,
    },
    /// An instruction in a binary.
    Binary {
        /// The name of the file.
        file: String,
        /// The offset, in words.
        word: u32,
    },
}

impl Span {
    /// The first place in a file that a location names.
    pub fn of(cx: &Context, loc: Loc) -> Option<Self> {
        let (file, start, end) = loc.first_range(cx)?;
        let file = cx.str(file).to_owned();
        Some(match start {
            Position { line: word @ 1.., column: 0 } => Span::Binary { file, word },
            _ => Span::Text { file, start, end },
        })
    }

    /// Reads `file:line:column`, as a place in a text displays.
    pub fn parse(text: &str) -> Option<Self> {
        let (rest, column) = text.rsplit_once(':')?;
        let (file, line) = rest.rsplit_once(':')?;
        let start = Position { line: line.parse().ok()?, column: column.parse().ok()? };
        Some(Span::Text { file: file.into(), start, end: start })
    }

    /// The name of the file.
    pub fn file(&self) -> &str {
        let (Span::Text { file, .. } | Span::Binary { file, .. }) = self;
        file
    }
}

impl Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Span::Text { file, start, .. } => write!(f, "{file}:{}:{}", start.line, start.column),
            Span::Binary { file, word } => write!(f, "{file}: word {word}"),
        }
    }
}

/// One message and its place.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether this is an error or a note.
    pub severity: Severity,
    /// Where the fault is, if it has a place.
    pub span: Option<Span>,
    /// What is wrong.
    pub message: String,
}

impl Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(span) = &self.span {
            write!(f, "{span}: ")?;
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
    kind: ErrorKind,
}

impl Error {
    /// An error with no place.
    #[cold]
    pub fn new(message: impl Display) -> Self {
        Self(Box::new(Report { diagnostics: Vec::new(), kind: ErrorKind::Other })).push(Severity::Error, None, message)
    }

    /// An error at `loc`.
    #[cold]
    pub fn at(cx: &Context, loc: Loc, message: impl Display) -> Self {
        let mut error = Self::new(message);
        error.0.diagnostics[0].span = Span::of(cx, loc);
        error
    }

    /// Makes the span of the first diagnostic cover `length` bytes of its line.
    pub(crate) fn covering(mut self, length: usize) -> Self {
        if let Some(Span::Text { start, end, .. }) = &mut self.0.diagnostics[0].span {
            end.column = start.column.saturating_add(length as u32);
        }
        self
    }

    /// Adds a note at `loc`, which may be [`Loc::UNKNOWN`].
    pub fn note(self, cx: &Context, loc: Loc, message: impl Display) -> Self {
        self.push(Severity::Note, Span::of(cx, loc), message)
    }

    fn push(mut self, severity: Severity, span: Option<Span>, message: impl Display) -> Self {
        self.0.diagnostics.push(Diagnostic { severity, span, message: message.to_string() });
        self
    }

    /// Adds the diagnostics of another error. The kind stays, unless this has none yet or the other is internal.
    pub fn and(mut self, other: Error) -> Self {
        let kind = other.kind();
        self.0.diagnostics.extend(other.0.diagnostics);
        if kind == ErrorKind::Internal { self.internal() } else { self.classify(kind) }
    }

    /// Gives the error a kind, unless it has one already.
    ///
    /// Each stage, such as the parser or the pass manager, classifies whatever leaves it. So only an error that differs
    /// from what its stage usually gives, such as a [limit](ErrorKind::Limit), is classified where it is made.
    pub fn classify(mut self, kind: ErrorKind) -> Self {
        if self.0.kind == ErrorKind::Other {
            self.0.kind = kind;
        }
        self
    }

    /// Marks this as the fault of a pass, not of the input, whatever its kind was.
    pub fn internal(mut self) -> Self {
        self.0.kind = ErrorKind::Internal;
        self
    }

    /// What sort of failure this is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Whether the kind is [`ErrorKind::Internal`].
    pub fn is_internal(&self) -> bool {
        self.kind() == ErrorKind::Internal
    }

    /// The place of the first diagnostic.
    pub fn span(&self) -> Option<&Span> {
        self.0.diagnostics[0].span.as_ref()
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
            if let Some(Span::Text { file, start: Position { line: line @ 1.., column: column @ 1.. }, end }) =
                &diagnostic.span
                && let Some(text) = source(file, *line as usize - 1)
            {
                let length = if end.line == *line { end.column.saturating_sub(*column) } else { u32::MAX };
                write_excerpt(&mut out, text.trim_start_matches('\u{feff}'), *column as usize - 1, length as usize);
            }
        }
        out.pop();
        out
    }

    /// Like [`render`](Self::render), with the source lines of one input that is called `name`.
    pub fn render_with(&self, name: &str, input: &[u8]) -> String {
        let text = str::from_utf8(input).unwrap_or_default();
        self.render(|file, line| if file == name { text.lines().nth(line) } else { None })
    }
}

/// Writes a line, and underlines `length` bytes of it from `offset` on.
fn write_excerpt(out: &mut String, line: &str, offset: usize, length: usize) {
    let at = line.floor_char_boundary(offset);
    let start = line.floor_char_boundary(at.saturating_sub(EXCERPT));
    let shown = &line[start..line.floor_char_boundary(at + EXCERPT)];
    out.extend(shown.chars().map(|c| if c.is_control() && c != '\t' { '\u{fffd}' } else { c }));
    out.push('\n');
    out.extend(line[start..at].chars().map(|c| if c == '\t' { c } else { ' ' }));
    out.push('^');
    let underlined = &line[at..line.floor_char_boundary(at + length.min(EXCERPT))];
    out.extend(underlined.chars().skip(1).map(|_| '~'));
    out.push('\n');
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

/// Runs `work`, and turns a panic in it into an [internal](ErrorKind::Internal) error. What it was editing is then in no
/// defined state.
pub fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work))
        .map_err(|panic| Error::new(format_args!("internal fault: {}", panic_message(&*panic))).internal())
}

pub(crate) fn panic_message(panic: &(dyn Any + Send)) -> &str {
    let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    message.unwrap_or("a panic")
}

/// The name among `known` that is spelt most like `wrong`, for an error to suggest.
pub fn nearest_name<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // The cost is quadratic, and input chooses the length.
    let wrong = &wrong[..wrong.floor_char_boundary(100)];
    known.into_iter().min_by_key(|name| strsim::osa_distance(wrong, name))
}
