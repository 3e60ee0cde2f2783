//! Splits SPIR-V assembly into tokens, and those into instructions.

/// A word of the text, or a string with its quotes.
#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub text: &'a str,
    /// Its line and column, from 1.
    pub place: [u32; 2],
}

impl<'a> Token<'a> {
    /// The name of an id, without its `%`.
    pub(super) fn id(self) -> Option<&'a str> {
        self.text.strip_prefix('%').filter(|name| !name.is_empty())
    }

    /// The bytes of a string, in which a backslash makes the next character a plain one. `None` if the token is no
    /// string, or lacks its closing quote.
    pub(super) fn string(self) -> Option<Vec<u8>> {
        let mut rest = self.text.strip_prefix('"')?.bytes();
        let mut bytes = Vec::new();
        loop {
            match rest.next()? {
                b'"' => return rest.next().is_none().then_some(bytes),
                b'\\' => bytes.push(rest.next()?),
                byte => bytes.push(byte),
            }
        }
    }

    fn is_opcode(self) -> bool {
        matches!(self.text.as_bytes(), [b'O', b'p', b'A'..=b'Z', ..])
    }
}

pub(super) fn tokenize(text: &str) -> Vec<Token<'_>> {
    let bytes = text.as_bytes();
    let mut tokens = Vec::new();
    let (mut at, mut line, mut line_start) = (0, 1, 0);
    while let Some(&byte) = bytes.get(at) {
        let end = match byte {
            b';' => text[at..].find('\n').map_or(text.len(), |length| at + length),
            _ if byte.is_ascii_whitespace() => at + 1,
            _ => {
                let end = token_end(bytes, at);
                tokens.push(Token { text: &text[at..end], place: [line, (at - line_start + 1) as u32] });
                end
            }
        };
        for newline in (at..end).filter(|&index| bytes[index] == b'\n') {
            line += 1;
            line_start = newline + 1;
        }
        at = end;
    }
    tokens
}

fn token_end(bytes: &[u8], start: usize) -> usize {
    let (mut is_quoted, mut is_escaped) = (false, false);
    for (index, &byte) in bytes.iter().enumerate().skip(start) {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            b'"' => is_quoted = !is_quoted,
            _ if !is_quoted && (byte == b';' || byte.is_ascii_whitespace()) => return index,
            _ => {}
        }
    }
    bytes.len()
}

/// Whether the tokens are at an end, or at an opcode or `%id =`. Line breaks mean nothing in assembly.
pub(super) fn starts_instruction(tokens: &[Token]) -> bool {
    match tokens {
        [] => true,
        [first, second, ..] if second.text == "=" => first.id().is_some(),
        [first, ..] => first.is_opcode(),
    }
}
