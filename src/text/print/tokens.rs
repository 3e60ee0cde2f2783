//! Writes single tokens, escaped so that they read back as they were.

use std::borrow::Cow;
use std::fmt::{self, Write};

use super::Printer;
use crate::text::parse::{is_keyword_part, is_keyword_start, is_suffix_part};

impl Write for Printer<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.out.write_str(text)
    }
}

impl Printer<'_> {
    /// Writes text as it stands.
    #[inline(always)]
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.out.push_str(text);
        self
    }

    /// Writes an ASCII character.
    #[inline(always)]
    pub(in crate::text) fn byte(&mut self, byte: u8) {
        self.out.push(char::from(byte & 0x7F));
    }

    /// Writes an integer in decimal.
    #[inline]
    pub fn integer(&mut self, value: impl Into<i128>) -> &mut Self {
        let (value, mut buffer) = (value.into(), itoa::Buffer::new());
        match i64::try_from(value) {
            Ok(narrow) => self.text(buffer.format(narrow)),
            Err(_) => self.text(buffer.format(value)),
        }
    }

    /// Writes a string in quotes.
    pub fn string(&mut self, text: &str) -> &mut Self {
        push_string(&mut self.out, text.as_bytes());
        self
    }

    /// Writes a bare identifier, or a string if `text` is none.
    pub fn keyword_or_string(&mut self, text: &str) -> &mut Self {
        let is_bare = text.bytes().next().is_some_and(is_keyword_start) && text.bytes().all(is_keyword_part);
        if is_bare { self.text(text) } else { self.string(text) }
    }

    /// Writes `@name`.
    pub fn symbol_name(&mut self, name: &str) -> &mut Self {
        self.text("@").keyword_or_string(name)
    }

    /// Starts a line with the indentation of the current op.
    #[inline]
    pub fn newline(&mut self) -> &mut Self {
        const BLANKS: &str = "\n                                                                ";
        let depth = self.current.depth;
        match BLANKS.get(..=2 * depth) {
            Some(text) => self.text(text),
            None => self.text("\n").text(&"  ".repeat(depth)),
        }
    }

    /// Writes items with commas between them.
    #[inline]
    pub fn separated<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T),
    ) -> &mut Self {
        for (index, item) in items.into_iter().enumerate() {
            write(if index > 0 { self.text(", ") } else { self }, item);
        }
        self
    }
}

pub(in crate::text) fn push_string(out: &mut String, bytes: &[u8]) {
    out.reserve(bytes.len() + 2);
    out.push('"');
    for &byte in bytes {
        match byte {
            b'\\' => out.push_str("\\\\"),
            b' '..=b'~' if byte != b'"' => out.push(char::from(byte)),
            _ => {
                out.push('\\');
                faster_hex::hex_append_upper(&[byte], out);
            }
        }
    }
    out.push('"');
}

pub(super) fn push_hex_string(out: &mut String, bytes: &[u8]) {
    out.reserve(2 * bytes.len() + 4);
    out.push_str("\"0x");
    faster_hex::hex_append_upper(bytes, out);
    out.push('"');
}

/// Makes a name that can follow `%`, `#` or `!`, and that no number can be.
#[inline]
pub(super) fn sanitize(name: &str) -> Cow<'_, str> {
    let starts_with_digit = name.bytes().next().is_some_and(|first| first.is_ascii_digit());
    if !starts_with_digit && name.bytes().all(is_suffix_part) {
        return name.into();
    }
    let mut clean = String::new();
    for byte in name.bytes() {
        match byte {
            b' ' => clean.push('_'),
            _ if is_suffix_part(byte) => clean.push(char::from(byte)),
            _ => _ = write!(clean, "{byte:X}"),
        }
    }
    if clean.starts_with(|first: char| first.is_ascii_digit()) {
        clean.insert(0, '_');
    }
    clean.into()
}
