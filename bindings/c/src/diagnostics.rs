//! How a call ends: its status, and its errors and warnings.

use std::borrow::Cow;
use std::ffi::c_char;

use spirula_opt::spirula::{Diagnostic, Error, ErrorKind, Result, Severity, Span, catch_panic};

use crate::arguments::{Out, free};

/// Whether a call succeeded, or what sort of failure it met. Later releases may add failures.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum SpirulaStatus {
    /// Success. There may be warnings.
    SpirulaOk = 0,
    /// The text or binary cannot be read.
    SpirulaErrorSyntax = 1,
    /// The input was read, but is not valid.
    SpirulaErrorInvalid = 2,
    /// The input is valid, but a pass, the target or the output format cannot take it.
    SpirulaErrorUnsupported = 3,
    /// The input is past one of the documented limits.
    SpirulaErrorLimit = 4,
    /// A file of rules or of a dialect is wrong.
    SpirulaErrorDefinition = 5,
    /// An argument or a flag is wrong.
    SpirulaErrorUsage = 6,
    /// A file that a flag names cannot be read.
    SpirulaErrorIo = 7,
    /// A fault of spirula's, not of the input.
    SpirulaErrorInternal = 8,
    /// Any other failure.
    SpirulaErrorOther = 9,
}

impl From<ErrorKind> for SpirulaStatus {
    fn from(kind: ErrorKind) -> Self {
        match kind {
            ErrorKind::Syntax => Self::SpirulaErrorSyntax,
            ErrorKind::Invalid => Self::SpirulaErrorInvalid,
            ErrorKind::Unsupported => Self::SpirulaErrorUnsupported,
            ErrorKind::Limit => Self::SpirulaErrorLimit,
            ErrorKind::Definition => Self::SpirulaErrorDefinition,
            ErrorKind::Usage => Self::SpirulaErrorUsage,
            ErrorKind::Io => Self::SpirulaErrorIo,
            ErrorKind::Internal => Self::SpirulaErrorInternal,
            _ => Self::SpirulaErrorOther,
        }
    }
}

/// What a diagnostic is.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum SpirulaSeverity {
    /// A reason for the failure.
    SpirulaSeverityError = 0,
    /// Something that did not stop the call. Its place is a part of its message.
    SpirulaSeverityWarning = 1,
    /// More about the error before it.
    SpirulaSeverityNote = 2,
}

/// One message and its place.
#[repr(C)]
pub struct SpirulaDiagnostic {
    /// Whether this is an error, a warning or a note.
    pub severity: SpirulaSeverity,
    /// What is wrong.
    pub message: *const c_char,
    /// The name of the input or of another file, or "" if there is no place.
    pub file: *const c_char,
    /// The line of a text, from 1; else 0.
    pub line: u32,
    /// The byte of that line, from 1; else 0.
    pub column: u32,
    /// The offset in words of an instruction in a binary; else 0.
    pub word: u32,
}

/// All that one call has to say. Only the library makes these.
#[repr(C)]
pub struct SpirulaDiagnostics {
    /// All of them as the command line prints them, with lines of the input, and with no final newline.
    pub text: *const c_char,
    /// The warnings, and then each error with its notes.
    pub items: *const SpirulaDiagnostic,
    /// The number of items, which is at least 1.
    pub count: usize,
}

/// The caller gets a pointer to the first field, which is one to the whole.
#[repr(C)]
struct Owner {
    public: SpirulaDiagnostics,
    items: Vec<SpirulaDiagnostic>,
    strings: Strings,
}

/// C strings that stay where they are until this is dropped.
#[derive(Default)]
struct Strings(Vec<String>);

impl Strings {
    fn keep(&mut self, text: &str) -> *const c_char {
        let kept = text.replace('\0', "\u{fffd}") + "\0";
        let start = kept.as_ptr().cast();
        self.0.push(kept);
        start
    }

    fn item(&mut self, severity: SpirulaSeverity, message: &str, span: Option<&Span>) -> SpirulaDiagnostic {
        let (line, column, word) = match span {
            Some(Span::Text { start, .. }) => (start.line, start.column, 0),
            Some(Span::Binary { word, .. }) => (0, 0, *word),
            _ => (0, 0, 0),
        };
        let file = self.keep(span.map_or("", Span::file));
        SpirulaDiagnostic { severity, message: self.keep(message), file, line, column, word }
    }
}

/// What a call has come to know that its diagnostics need.
#[derive(Default)]
pub(crate) struct Call<'a> {
    pub(crate) name: Cow<'a, str>,
    pub(crate) input: &'a [u8],
    pub(crate) warnings: Vec<String>,
}

impl Call<'_> {
    fn diagnostics(self, error: Option<&Error>) -> *mut SpirulaDiagnostics {
        if error.is_none() && self.warnings.is_empty() {
            return std::ptr::null_mut();
        }
        let mut strings = Strings::default();
        let mut items = Vec::new();
        for warning in &self.warnings {
            items.push(strings.item(SpirulaSeverity::SpirulaSeverityWarning, warning, None));
        }
        for Diagnostic { severity, span, message, .. } in error.into_iter().flat_map(Error::diagnostics) {
            let severity = match severity {
                Severity::Error => SpirulaSeverity::SpirulaSeverityError,
                _ => SpirulaSeverity::SpirulaSeverityNote,
            };
            items.push(strings.item(severity, message, span.as_ref()));
        }
        let mut lines = self.warnings;
        lines.extend(error.map(|error| error.render_with(&self.name, self.input)));
        let text = strings.keep(&lines.join("\n"));
        let public = SpirulaDiagnostics { text, items: items.as_ptr(), count: items.len() };
        Box::into_raw(Box::new(Owner { public, items, strings })).cast()
    }
}

/// Does the work of a call and tells how it went. A panic is an internal error. `diagnostics` is null or may be written.
pub(crate) unsafe fn report<'a>(
    diagnostics: *mut *mut SpirulaDiagnostics,
    work: impl FnOnce(&mut Call<'a>) -> Result<()>,
) -> SpirulaStatus {
    let mut call = Call::default();
    let error = catch_panic(|| work(&mut call)).flatten().err();
    // SAFETY: the caller vouches for the pointer.
    if let Ok(diagnostics) = unsafe { Out::new("diagnostics", diagnostics) } {
        _ = catch_panic(|| diagnostics.give(call.diagnostics(error.as_ref())));
    }
    error.map_or(SpirulaStatus::SpirulaOk, |error| error.kind().into())
}

/// Frees diagnostics, with all their items and strings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirula_diagnostics_free(diagnostics: *mut SpirulaDiagnostics) {
    // SAFETY: `Call::diagnostics` made it from a boxed owner.
    unsafe { free(diagnostics.cast::<Owner>()) }
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;

    #[test]
    fn a_panic_is_an_internal_error() {
        let mut diagnostics = std::ptr::null_mut();
        // SAFETY: the diagnostics are read before they are freed.
        unsafe {
            assert_eq!(report(&mut diagnostics, |_| panic!("broken\0here")), SpirulaStatus::SpirulaErrorInternal);
            assert_eq!(CStr::from_ptr((*diagnostics).text), c"error: internal fault: broken\u{fffd}here");
            spirula_diagnostics_free(diagnostics);
        }
    }
}
