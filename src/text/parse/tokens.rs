//! Tokens, read straight from the bytes of the source.
//! Invariant: between calls the parser stands on the first byte of a token, or at the end.

use std::borrow::Cow;
use std::fmt::Display;

use super::{Parser, stream};
use crate::{Attr, AttrKind, DYNAMIC, Error, ErrorKind, Loc, Name, Result};

const KEYWORD_START: u8 = 1;
const KEYWORD_PART: u8 = 2;
/// A byte of the name after `%`, `^`, `#` or `!`.
const SUFFIX_PART: u8 = 4;
const SPACE: u8 = 8;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => KEYWORD_START | KEYWORD_PART | SUFFIX_PART,
            b'0'..=b'9' | b'$' | b'.' => KEYWORD_PART | SUFFIX_PART,
            b'-' => SUFFIX_PART,
            b' ' | b'\n' | b'\t' | b'\r' => SPACE,
            _ => 0,
        };
        byte += 1u8;
    }
    classes
};

#[inline]
pub(crate) fn is_keyword_start(byte: u8) -> bool {
    CLASSES[usize::from(byte)] & KEYWORD_START != 0
}

#[inline]
pub(crate) fn is_keyword_part(byte: u8) -> bool {
    CLASSES[usize::from(byte)] & KEYWORD_PART != 0
}

#[inline]
pub(crate) fn is_suffix_part(byte: u8) -> bool {
    CLASSES[usize::from(byte)] & SUFFIX_PART != 0
}

#[inline]
fn is_space(byte: u8) -> bool {
    CLASSES[usize::from(byte)] & SPACE != 0
}

/// A line whose number is known, so that the line of a position near it is cheap to find.
#[derive(Clone, Copy)]
pub(super) struct LineCursor {
    pub line: u32,
    start: usize,
    /// Where its line feed is, or the end of the text.
    pub end: usize,
}

impl LineCursor {
    #[inline]
    pub(super) fn starting(bytes: &[u8], start: usize, line: u32) -> Self {
        Self { line, start, end: memchr::memchr(b'\n', &bytes[start..]).map_or(bytes.len(), |length| start + length) }
    }

    /// The same line, in a text that has grown at its end.
    pub(super) fn extended(self, bytes: &[u8]) -> Self {
        Self { end: Self::starting(bytes, self.end, self.line).end, ..self }
    }

    #[inline(never)]
    fn far_line(self, bytes: &[u8], pos: usize) -> Self {
        let pos = pos.min(bytes.len());
        let start = memchr::memrchr(b'\n', &bytes[..pos]).map_or(0, |newline| newline + 1);
        let passed = memchr::memchr_iter(b'\n', &bytes[start.min(self.start)..start.max(self.start)]).count() as u32;
        Self::starting(
            bytes,
            start,
            if start < self.start { self.line.wrapping_sub(passed) } else { self.line.wrapping_add(passed) },
        )
    }
}

/// A number as it is written.
#[derive(Clone, Copy)]
pub(super) struct Number<'a> {
    pub start: usize,
    pub negative: bool,
    /// The text after the sign.
    pub digits: &'a str,
    pub is_float: bool,
}

impl Number<'_> {
    pub(super) fn to_i128(self) -> Option<i128> {
        let magnitude = match self.digits.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16),
            None => self.digits.parse(),
        };
        magnitude.ok().map(|magnitude| if self.negative { -i128::from(magnitude) } else { magnitude.into() })
    }
}

impl<'a> Parser<'a> {
    /// The byte offset of the next token.
    #[inline]
    pub fn pos(&self) -> usize {
        self.pos
    }

    /// Goes to the first token at or after the byte offset `pos`.
    #[inline]
    pub fn reset(&mut self, pos: usize) {
        self.pos = self.skip_trivia(self.text.floor_char_boundary(pos));
    }

    /// An error at the next token.
    pub fn error(&self, message: impl Display) -> Error {
        self.error_at(self.pos, message)
    }

    /// An error at the token that starts at the byte offset `pos`.
    #[cold]
    pub fn error_at(&self, pos: usize, message: impl Display) -> Error {
        let end = match self.byte(pos) {
            b'"' => string_end(self.text, pos).unwrap_or(pos + 1),
            b'%' | b'^' | b'#' | b'!' | b'@' => self.suffix_end(pos),
            byte if is_suffix_part(byte) => self.skip_while(pos + 1, is_keyword_part),
            _ => pos + 1,
        };
        Error::at(self.cx, self.loc_at(pos), message).covering(end - pos)
    }

    /// The error for input that is past a limit, at the byte offset `pos`.
    #[cold]
    pub(super) fn past_limit(&self, pos: usize, message: impl Display) -> Error {
        self.error_at(pos, message).classify(ErrorKind::Limit)
    }

    /// The error for a missing token. If the next one is on a later line, it points at the end of what came before.
    #[cold]
    pub(crate) fn expected(&self, what: impl Display) -> Error {
        let mut before = &self.text.as_bytes()[..self.pos];
        let line_start = |text: &[u8]| memchr::memrchr(b'\n', text).map_or(0, |newline| newline + 1);
        if self.pos < self.text.len() && !before[line_start(before)..].trim_ascii().is_empty() {
            return self.error(format_args!("expected {what}"));
        }
        loop {
            before = before.trim_ascii_end();
            let start = line_start(before);
            match memchr::memmem::find(&before[start..], b"//") {
                Some(comment) => before = &before[..start + comment],
                None => return self.error_at(before.len(), format_args!("expected {what}")),
            }
        }
    }

    pub(super) fn loc_at(&self, pos: usize) -> Loc {
        self.inline_loc_at(pos)
    }

    /// The same, for the one place that every op passes.
    #[inline(always)]
    pub(super) fn inline_loc_at(&self, pos: usize) -> Loc {
        let LineCursor { line, start, .. } = self.move_cursor(pos);
        let mut column = pos - start + 1;
        if !self.blobs.is_empty() {
            column += stream::digits_before(self.blobs, pos) - stream::digits_before(self.blobs, start);
        }
        Loc::file(self.cx, self.file, line, column as u32)
    }

    #[inline(always)]
    pub(super) fn move_cursor(&self, pos: usize) -> LineCursor {
        let (bytes, cursor) = (self.text.as_bytes(), self.cursor.get());
        if (cursor.start..=cursor.end).contains(&pos) {
            return cursor;
        }
        let next = bytes
            .get(cursor.end + 1..)
            .map(|_| LineCursor::starting(bytes, cursor.end + 1, cursor.line.wrapping_add(1)));
        let found =
            next.filter(|next| (next.start..=next.end).contains(&pos)).unwrap_or_else(|| cursor.far_line(bytes, pos));
        self.cursor.set(found);
        found
    }

    /// The byte at `pos`, or zero past the end.
    #[inline]
    pub(super) fn byte(&self, pos: usize) -> u8 {
        self.text.as_bytes().get(pos).copied().unwrap_or(0)
    }

    #[inline]
    pub(crate) fn peek(&self) -> u8 {
        self.byte(self.pos)
    }

    #[inline]
    pub(super) fn at_end(&self) -> bool {
        self.pos >= self.text.len()
    }

    #[inline(always)]
    pub(super) fn skip_while(&self, mut pos: usize, accept: impl Fn(u8) -> bool) -> usize {
        let bytes = self.text.as_bytes();
        while pos < bytes.len() && accept(bytes[pos]) {
            pos += 1;
        }
        pos
    }

    #[inline(always)]
    pub(super) fn skip_trivia(&self, pos: usize) -> usize {
        let pos = self.skip_while(pos, is_space);
        if self.byte(pos) == b'/' { self.skip_comments(pos) } else { pos }
    }

    fn skip_comments(&self, mut pos: usize) -> usize {
        while self.text.as_bytes()[pos..].starts_with(b"//") {
            pos = self.skip_while(self.line_end(pos), is_space);
        }
        pos
    }

    pub(super) fn line_end(&self, pos: usize) -> usize {
        memchr::memchr2(b'\n', b'\r', &self.text.as_bytes()[pos..]).map_or(self.text.len(), |length| pos + length)
    }

    /// Consumes the text up to `end`, and returns it.
    #[inline(always)]
    pub(super) fn take(&mut self, end: usize) -> &'a str {
        let token = &self.text[self.pos..end];
        self.pos = self.skip_trivia(end);
        token
    }

    /// Whether `token` is next: punctuation, a whole keyword, or the first character of a token, such as `%`.
    #[inline(always)]
    pub fn at(&self, token: &str) -> bool {
        match token.as_bytes() {
            [] => true,
            &[first, ..] if first != self.peek() => false,
            &[only] if !is_keyword_start(only) => true,
            token => self.at_long(token),
        }
    }

    fn at_long(&self, token: &[u8]) -> bool {
        let is_word = is_keyword_start(token[0]) && is_keyword_part(token[token.len() - 1]);
        self.text.as_bytes()[self.pos..].starts_with(token)
            && !(is_word && is_keyword_part(self.byte(self.pos + token.len())))
    }

    /// Consumes `token` if it is next.
    #[inline(always)]
    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.at(token);
        if found {
            self.pos = self.skip_trivia(self.pos + token.len());
        }
        found
    }

    /// Consumes `token`, which must be next.
    #[inline(always)]
    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.missing(token)) }
    }

    #[inline(always)]
    pub(in crate::text) fn expect_byte(&mut self, byte: u8) -> Result<()> {
        if self.peek() != byte {
            return Err(self.missing(char::from(byte)));
        }
        self.pos = self.skip_trivia(self.pos + 1);
        Ok(())
    }

    #[cold]
    fn missing(&self, token: impl Display) -> Error {
        self.expected(format_args!("'{token}'"))
    }

    /// The keyword that is next, or nothing.
    #[inline]
    pub(super) fn peek_keyword(&self) -> &'a str {
        if is_keyword_start(self.peek()) {
            &self.text[self.pos..self.skip_while(self.pos + 1, is_keyword_part)]
        } else {
            ""
        }
    }

    /// Reads a bare identifier, if one is next.
    #[inline]
    pub fn try_keyword(&mut self) -> Option<&'a str> {
        is_keyword_start(self.peek()).then(|| self.take(self.skip_while(self.pos + 1, is_keyword_part)))
    }

    /// Reads a bare identifier.
    pub fn keyword(&mut self) -> Result<&'a str> {
        self.try_keyword().ok_or_else(|| self.expected("a keyword"))
    }

    /// Reads a bare identifier or a string.
    pub fn keyword_or_string(&mut self) -> Result<Cow<'a, str>> {
        if self.at("\"") { self.string() } else { self.keyword().map(Cow::Borrowed) }
    }

    /// The end of the name that follows the sigil at `pos`.
    #[inline(always)]
    pub(super) fn suffix_end(&self, pos: usize) -> usize {
        if self.byte(pos + 1).is_ascii_digit() {
            self.skip_while(pos + 1, |byte| byte.is_ascii_digit())
        } else {
            self.skip_while(pos + 1, is_suffix_part)
        }
    }

    /// Reads `sigil` and the name after it, and returns both.
    #[inline(always)]
    pub(super) fn prefixed(&mut self, sigil: u8, what: &str) -> Result<&'a str> {
        let end = self.suffix_end(self.pos);
        if self.peek() == sigil && end > self.pos + 1 { Ok(self.take(end)) } else { Err(self.expected(what)) }
    }

    /// Reads a string, whose escapes may give any bytes.
    pub(super) fn byte_string(&mut self) -> Result<Cow<'a, [u8]>> {
        let start = self.pos;
        if !self.at("\"") {
            return Err(self.expected("a string"));
        }
        let end = string_end(self.text, start).ok_or_else(|| self.error("expected '\"' in string literal"))?;
        let mut rest = &self.take(end).as_bytes()[1..end - start - 1];
        let mut bytes = Vec::new();
        while let Some(escape) = memchr::memchr(b'\\', rest) {
            bytes.extend_from_slice(&rest[..escape]);
            let (byte, length) = match rest[escape + 1..] {
                [byte @ (b'"' | b'\\'), ..] => (Some(byte), 2),
                [b'n', ..] => (Some(b'\n'), 2),
                [b't', ..] => (Some(b'\t'), 2),
                [high, low, ..] => (hex_byte(high, low), 3),
                _ => (None, 0),
            };
            let pos = end - 1 - rest.len() + escape;
            bytes.push(byte.ok_or_else(|| self.error_at(pos, "unknown escape in string literal"))?);
            rest = &rest[escape + length..];
        }
        if bytes.is_empty() {
            return Ok(Cow::Borrowed(rest));
        }
        bytes.extend_from_slice(rest);
        Ok(Cow::Owned(bytes))
    }

    /// Reads a string, which must be UTF-8.
    pub fn string(&mut self) -> Result<Cow<'a, str>> {
        let start = self.pos;
        match self.byte_string()? {
            Cow::Borrowed(bytes) => Ok(Cow::Borrowed(&self.text[start + 1..][..bytes.len()])),
            Cow::Owned(bytes) => {
                String::from_utf8(bytes).map(Cow::Owned).map_err(|_| self.error_at(start, "this string must be UTF-8"))
            }
        }
    }

    /// Reads `"0x..."` as the bytes that it spells.
    pub(super) fn hex_string(&mut self) -> Result<Vec<u8>> {
        let start = self.pos;
        let text = self.byte_string()?;
        stream::take(self.blobs, start)
            .unwrap_or_else(|| faster_hex::hex_decode_vec(text.strip_prefix(b"0x")?).ok())
            .ok_or_else(|| self.error_at(start, "expected string containing hex digits starting with `0x`"))
    }

    /// Reads `@name` or `@"name"`.
    pub(super) fn symbol(&mut self) -> Result<Name> {
        if !self.at("@") || !(is_keyword_start(self.byte(self.pos + 1)) || self.byte(self.pos + 1) == b'"') {
            return Err(self.expected("valid '@'-identifier for symbol name"));
        }
        self.pos += 1;
        let name = self.keyword_or_string()?;
        Ok(self.intern(name))
    }

    /// Reads `@name`, and gives the name as a string attribute.
    pub fn symbol_name(&mut self) -> Result<Attr> {
        Ok(self.cx.attr(AttrKind::String(self.symbol()?)))
    }

    /// Whether a number is next.
    #[inline]
    pub fn at_integer(&self) -> bool {
        self.peek().is_ascii_digit() || (self.peek() == b'-' && self.byte(self.pos + 1) != b'>')
    }

    #[inline]
    pub(super) fn number(&mut self) -> Result<Number<'a>> {
        let (start, negative) = (self.pos, self.eat("-"));
        let digits = |pos| self.skip_while(pos, |byte| byte.is_ascii_digit());
        let mut end = digits(self.pos);
        let is_float = self.byte(end) == b'.';
        if end == self.pos {
            return Err(self.expected("a number"));
        } else if self.peek() == b'0' && self.byte(self.pos + 1) == b'x' && self.byte(self.pos + 2).is_ascii_hexdigit()
        {
            end = self.skip_while(self.pos + 2, |byte| byte.is_ascii_hexdigit());
        } else if is_float {
            end = digits(end + 1);
            let exponent = end + 1 + usize::from(matches!(self.byte(end + 1), b'+' | b'-'));
            if matches!(self.byte(end), b'e' | b'E') && self.byte(exponent).is_ascii_digit() {
                end = digits(exponent);
            }
        }
        Ok(Number { start, negative, digits: self.take(end), is_float })
    }

    /// Reads a decimal or hexadecimal integer that fits `T`.
    pub fn integer<T: TryFrom<i128>>(&mut self) -> Result<T> {
        let start = self.pos;
        if !self.at_integer() {
            return Err(self.expected("integer value"));
        }
        let number = self.number()?;
        let problem = if number.is_float { "expected integer value" } else { "integer value out of range" };
        number.to_i128().and_then(|value| value.try_into().ok()).ok_or_else(|| self.error_at(start, problem))
    }

    /// Reads `4x`, `4 x` or `?x`, if a dimension is next.
    pub fn dimension(&mut self) -> Result<Option<i64>> {
        let size = match self.peek() {
            b'0'..=b'9' => self.dimension_size()?,
            _ if self.eat("?") => DYNAMIC,
            _ => return Ok(None),
        };
        self.times().map(|()| Some(size))
    }

    /// Reads decimal digits alone, so that `0xf32` is not taken for a number.
    pub(super) fn dimension_size(&mut self) -> Result<i64> {
        let start = self.pos;
        let digits = self.take(self.skip_while(start, |byte| byte.is_ascii_digit()));
        digits.parse().map_err(|_| self.error_at(start, "invalid dimension"))
    }

    /// Reads the `x` after a dimension.
    pub fn times(&mut self) -> Result<()> {
        if self.peek() != b'x' {
            return Err(self.expected("'x' in dimension list"));
        }
        self.reset(self.pos + 1);
        Ok(())
    }

    /// Consumes a comma if what follows it is `wanted`.
    #[inline]
    pub(in crate::text) fn eat_comma_before(&mut self, wanted: impl Fn(&Self) -> bool) -> bool {
        let start = self.pos;
        let found = self.eat(",") && wanted(self);
        if !found {
            self.pos = start;
        }
        found
    }

    /// Reads one or more items with commas between them.
    #[inline]
    pub fn separated(&mut self, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        loop {
            item(self)?;
            if !self.eat(",") {
                return Ok(());
            }
        }
    }

    /// As [`Parser::list`], for items that are not collected.
    pub(in crate::text) fn delimited(
        &mut self,
        open: &str,
        close: &str,
        item: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.expect(open)?;
        if !self.at(close) {
            self.separated(item)?;
        }
        self.expect(close)
    }

    /// Reads `open`, any number of items with commas between them, and `close`.
    pub fn list<T>(&mut self, open: &str, close: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        self.delimited(open, close, |p| item(p).map(|item| items.push(item)))?;
        Ok(items)
    }
}

fn hex_byte(high: u8, low: u8) -> Option<u8> {
    Some((char::from(high).to_digit(16)? << 4 | char::from(low).to_digit(16)?) as u8)
}

/// The position after the string that opens at `pos`, if it closes on its line.
pub(super) fn string_end(text: &str, mut pos: usize) -> Option<usize> {
    loop {
        pos += 1 + memchr::memchr3(b'"', b'\\', b'\n', text.as_bytes().get(pos + 1..)?)?;
        match text.as_bytes()[pos] {
            b'"' => return Some(pos + 1),
            b'\\' => pos += 1,
            _ => return None,
        }
    }
}
