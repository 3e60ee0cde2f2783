//! Splits a rule file into tokens.

use super::{MAX_FILE_SIZE, Parsed, Span};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum TokenKind {
    /// A name, which may hold dots.
    Word,
    /// `$name`
    Placeholder,
    Number,
    /// A string, with its quotes.
    Text,
    Punctuation,
    /// A `<` that touches the name before it, and so opens parameters.
    OpenAngle,
    End,
}

#[derive(Clone, Copy)]
pub(crate) struct Token<'s> {
    pub kind: TokenKind,
    pub text: &'s str,
    pub span: Span,
}

impl Token<'_> {
    /// The token's only byte, or 0 if it has more.
    #[inline(always)]
    pub(crate) fn symbol(&self) -> u8 {
        if let &[only] = self.text.as_bytes() { only } else { 0 }
    }
}

/// The length of the operator that `rest` starts with. `>>` is left as two, since it may close parameters.
#[inline]
fn operator_length(rest: &[u8]) -> Option<usize> {
    match rest {
        [b'<', b'=', b'>', ..] | [b'.', b'.', b'.', ..] => Some(3),
        [b'=', b'>', ..] | [b'=' | b'!' | b'<' | b'>', b'=', ..] => Some(2),
        [b'<', b'<', ..] | [b'&', b'&', ..] | [b'|', b'|', ..] | [b'.', b'.', ..] => Some(2),
        [b'<' | b'>' | b'?' | b'=' | b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^' | b'~' | b'!', ..] => {
            Some(1)
        }
        _ => None,
    }
}

#[inline]
fn is_word_byte(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0_u8);
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    TABLE[byte as usize]
}

#[inline]
fn word_length(rest: &[u8]) -> usize {
    let mut length = 1;
    loop {
        length += rest[length..].iter().take_while(|&&byte| is_word_byte(byte)).count();
        match rest[length..] {
            [b'.', byte, ..] if is_word_byte(byte) => length += 2,
            _ => return length,
        }
    }
}

fn number_length(rest: &[u8]) -> usize {
    let length = word_length(rest);
    let has_signed_exponent = !rest.starts_with(b"0x") && matches!(rest[length - 1..], [b'e' | b'E', b'+' | b'-', ..]);
    if has_signed_exponent { length + word_length(&rest[length..]) } else { length }
}

/// The tokens of `source`, the last of which is `End`.
pub(crate) fn tokenize(source: &str) -> Parsed<Vec<Token<'_>>> {
    if source.len() > MAX_FILE_SIZE {
        return Span::default().fault(format!("a rule file may have at most {} MiB", MAX_FILE_SIZE >> 20));
    }
    let mut tokens = Vec::with_capacity(source.len() / 4);
    tokenize_until(source, 0, &mut tokens, |_, _| false).map(|()| tokens)
}

/// Makes `tokens` those of the item of the file that is next from the byte `start` on, and `End`.
pub(crate) fn tokenize_item<'s>(source: &'s str, start: u32, tokens: &mut Vec<Token<'s>>) -> Parsed<()> {
    let mut depth = 0;
    tokens.clear();
    tokenize_until(source, start as usize, tokens, |separator, tokens| {
        match separator {
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth -= 1,
            _ => {}
        }
        depth == 0 && (separator == b';' || separator == b'}' && tokens[0].text == "for")
    })
}

/// `is_last` is asked after each brace, square bracket and semicolon.
fn tokenize_until<'s>(
    source: &'s str,
    start: usize,
    tokens: &mut Vec<Token<'s>>,
    mut is_last: impl FnMut(u8, &[Token]) -> bool,
) -> Parsed<()> {
    let bytes = source.as_bytes();
    let mut at = if start == 0 && source.starts_with('\u{feff}') { 3 } else { start };
    let token = |kind, start: usize, end: usize| Token { kind, text: &source[start..end], span: span(start, end) };
    loop {
        while let Some(b' ' | b'\t' | b'\r' | b'\n') = bytes.get(at) {
            at += 1;
        }
        let Some(&first) = bytes.get(at) else { break };
        let (kind, length) = match first {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => (TokenKind::Word, word_length(&bytes[at..])),
            b'(' | b')' | b',' | b':' | b'@' | b'#' => (TokenKind::Punctuation, 1),
            b'[' | b']' | b'{' | b'}' | b';' => {
                tokens.push(token(TokenKind::Punctuation, at, at + 1));
                at += 1;
                if is_last(first, tokens) { break } else { continue }
            }
            b'/' if bytes[at..].starts_with(b"//") => {
                at += memchr::memchr2(b'\n', b'\r', &bytes[at..]).unwrap_or(bytes.len() - at);
                continue;
            }
            _ => other_token(source, at, tokens.last())?,
        };
        tokens.push(token(kind, at, at + length));
        at += length;
    }
    let end = tokens.last().map_or(0, |last| last.span.end as usize);
    tokens.push(Token { kind: TokenKind::End, text: "", span: span(end, end) });
    Ok(())
}

fn span(start: usize, end: usize) -> Span {
    Span { start: start as u32, end: end as u32 }
}

/// The kind and the length of the token at the byte `at`, which is neither a word nor a bracket or a separator.
fn other_token(source: &str, at: usize, previous: Option<&Token>) -> Parsed<(TokenKind, usize)> {
    let rest = &source.as_bytes()[at..];
    Ok(match rest {
        [b'0'..=b'9', ..] => (TokenKind::Number, number_length(rest)),
        [b'$', next, ..] if is_word_byte(*next) => (TokenKind::Placeholder, word_length(rest)),
        [b'"', inner @ ..] => match memchr::memchr3(b'"', b'\n', b'\\', inner).map(|i| (i, inner[i])) {
            Some((length, b'"')) => (TokenKind::Text, length + 2),
            Some((_, b'\\')) => return span(at, at + 1).fault("a string in a rule cannot hold a backslash"),
            _ => return span(at, at + 1).fault("this string does not end on its line"),
        },
        _ => {
            let Some(length) = operator_length(rest) else {
                let found = source[at..].chars().next().unwrap_or_default();
                return span(at, at + found.len_utf8()).fault(format!("unexpected character {found:?}"));
            };
            let touches = |last: &Token| last.span.end as usize == at && takes_parameters(last);
            let opens = rest[..length] == *b"<" && previous.is_some_and(touches);
            (if opens { TokenKind::OpenAngle } else { TokenKind::Punctuation }, length)
        }
    })
}

fn takes_parameters(token: &Token) -> bool {
    token.kind == TokenKind::Placeholder
        || token.kind == TokenKind::Word
            && (token.text.contains('.') || matches!(token.text, "vector" | "tensor" | "memref"))
}

/// A position in a list of tokens that ends with `End`.
pub(crate) struct Cursor<'t, 's> {
    pub tokens: &'t [Token<'s>],
    pub position: usize,
    /// How deep the tree being read is.
    pub depth: usize,
}

impl<'s> Cursor<'_, 's> {
    #[inline]
    pub(crate) fn peek(&self) -> Token<'s> {
        self.tokens[self.position]
    }

    pub(super) fn peek_second(&self) -> Token<'s> {
        self.peek_at(1)
    }

    /// The token `offset` places after the next.
    pub(super) fn peek_at(&self, offset: usize) -> Token<'s> {
        self.tokens[(self.position + offset).min(self.tokens.len() - 1)]
    }

    #[inline]
    pub(crate) fn next(&mut self) -> Token<'s> {
        let token = self.peek();
        self.position += usize::from(token.kind != TokenKind::End);
        token
    }

    #[inline]
    pub(crate) fn at(&self, text: &str) -> bool {
        self.tokens[self.position].text == text
    }

    #[inline]
    pub(crate) fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        self.position += usize::from(found);
        found
    }

    pub(crate) fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    pub(crate) fn expect_kind(&mut self, kind: TokenKind, what: &str) -> Parsed<Token<'s>> {
        if self.peek().kind == kind { Ok(self.next()) } else { self.expected(what) }
    }

    pub(crate) fn expected<T>(&self, what: &str) -> Parsed<T> {
        let Token { kind, text, span } = self.peek();
        span.fault(match kind {
            TokenKind::End => format!("expected {what}, found nothing more"),
            TokenKind::Placeholder => format!("no `for` around this defines `{text}`"),
            _ => format!("expected {what}, found `{text}`"),
        })
    }

    /// From `start` to the last token read.
    pub(crate) fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.position.saturating_sub(1)].span)
    }

    /// Items with commas between them, up to and including `close`.
    pub(crate) fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(",") && !self.at(close) {
                return self.expected(&format!("`,` or `{close}`"));
            }
        }
        Ok(items)
    }
}
