//! A position in the text of a signature or a format, and the mistakes that are found there.

/// What is wrong with a signature or a format.
pub(crate) struct Mistake {
    /// The byte of its text at which the mistake starts.
    pub offset: usize,
    pub message: String,
}

/// Reads a text from left to right. It skips spaces and `//` comments before each token.
pub(crate) struct Cursor<'a> {
    text: &'a str,
    pub offset: usize,
}

impl<'a> Cursor<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self { text, offset: 0 }
    }

    /// The text from the next token on.
    #[inline]
    pub(crate) fn rest(&mut self) -> &'a str {
        let mut rest = self.text[self.offset..].trim_ascii_start();
        while rest.starts_with("//") {
            rest = rest.split_once('\n').map_or("", |(_, after)| after.trim_ascii_start());
        }
        self.offset = self.text.len() - rest.len();
        rest
    }

    /// Where the next token starts.
    pub(crate) fn position(&mut self) -> usize {
        self.rest();
        self.offset
    }

    /// The text from `start` up to here.
    pub(crate) fn since(&self, start: usize) -> &'a str {
        self.text[start..self.offset].trim_ascii_end()
    }

    #[inline]
    pub(crate) fn at(&mut self, token: &str) -> bool {
        self.rest().starts_with(token)
    }

    #[inline]
    pub(crate) fn eat(&mut self, token: &str) -> bool {
        let is_next = self.at(token);
        if is_next {
            self.offset += token.len();
        }
        is_next
    }

    pub(crate) fn expect(&mut self, token: &str) -> Result<(), Mistake> {
        if self.eat(token) { Ok(()) } else { self.fail(format!("expected `{token}`")) }
    }

    /// The name that is next, which is empty if there is none.
    pub(crate) fn peek_word(&mut self) -> &'a str {
        let rest = self.rest();
        let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.');
        &rest[..rest.bytes().take_while(is_in_word).count()]
    }

    pub(crate) fn word(&mut self) -> Result<&'a str, Mistake> {
        let word = self.peek_word();
        self.offset += word.len();
        if word.is_empty() { self.fail("expected a name") } else { Ok(word) }
    }

    /// Reads up to and including `close`, and gives the text before it.
    pub(crate) fn until(&mut self, close: char) -> Result<&'a str, Mistake> {
        let Some((inside, _)) = self.text[self.offset..].split_once(close) else {
            return self.fail(format!("the closing {close} is missing"));
        };
        self.offset += inside.len() + close.len_utf8();
        Ok(inside)
    }

    /// Reports a mistake at the current position.
    pub(crate) fn fail<T>(&self, message: impl Into<String>) -> Result<T, Mistake> {
        Err(Mistake { offset: self.offset, message: message.into() })
    }

    /// Reports a mistake in `word`, which this cursor has read.
    pub(crate) fn fail_at<T>(&self, word: &str, message: impl Into<String>) -> Result<T, Mistake> {
        Err(Mistake { offset: word.as_ptr().addr() - self.text.as_ptr().addr(), message: message.into() })
    }
}
