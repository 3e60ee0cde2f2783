//! Reads what starts with `!` or `#`: an alias, or a dialect's type or attribute, whether or not the dialect is known.

use smallvec::SmallVec;

use super::Parser;
use super::tokens::{is_keyword_part, string_end};
use crate::text::{MAX_NESTING, PART_MARK};
use crate::{Attr, AttrKind, Context, Mnemonic, Name, Param, ParametricDef, Result, Type, TypeKind};

/// What the text after a sigil turned out to be.
enum Head<'a> {
    Alias(Param),
    Dialect(Spelled<'a>),
}

/// `!dialect.mnemonic` or `!dialect<mnemonic`; the parser stands after it.
#[derive(Clone, Copy)]
struct Spelled<'a> {
    start: usize,
    /// The end of the name that follows the sigil.
    name_end: usize,
    dialect: &'a str,
    mnemonic: &'a str,
    is_wrapped: bool,
}

impl Spelled<'_> {
    fn key(&self, text: &str) -> Mnemonic {
        if self.is_wrapped {
            Mnemonic::named(&format!("{}.{}", self.dialect, self.mnemonic))
        } else {
            Mnemonic::named(&text[self.start + 1..self.name_end])
        }
    }
}

impl<'a> Parser<'a> {
    pub(super) fn extended_type(&mut self) -> Result<Type> {
        let start = self.pos;
        let head = match self.head(b'!')? {
            Head::Alias(value) => return value.as_type().ok_or_else(|| self.error_at(start, "expected a type")),
            Head::Dialect(head) => head,
        };
        let Some(def) = self.cx.type_def(head.key(self.text)) else {
            let (dialect, text, parts) = self.opaque(head, "type")?;
            return Ok(self.cx.ty(TypeKind::Opaque(dialect, text, parts)));
        };
        let ty = def.parse(self, Context::dialect_type)?.as_type().expect("the hook of a type reads a type");
        self.close(head).map(|()| ty)
    }

    pub(super) fn extended_attr(&mut self) -> Result<Attr> {
        let start = self.pos;
        let head = match self.head(b'#')? {
            Head::Alias(value) => return value.as_attr().ok_or_else(|| self.error_at(start, "expected an attribute")),
            Head::Dialect(head) => head,
        };
        let Some(def) = self.cx.attr_def(head.key(self.text)) else {
            let (dialect, text, parts) = self.opaque(head, "attribute")?;
            let ty = if self.eat(":") { Some(self.ty()?).filter(|&ty| ty != Type::NONE) } else { None };
            return Ok(self.cx.attr(AttrKind::Opaque(dialect, text, parts, ty)));
        };
        let attr = self.attr_body(def)?;
        self.close(head).map(|()| attr)
    }

    fn attr_body(&mut self, def: &ParametricDef) -> Result<Attr> {
        Ok(def.parse(self, Context::dialect_attr)?.as_attr().expect("the hook of an attribute reads an attribute"))
    }

    /// Reads the dialect attribute `mnemonic`, in full or as only what follows the mnemonic.
    pub fn stripped_attr(&mut self, mnemonic: Mnemonic) -> Result<Attr> {
        match self.cx.attr_def(mnemonic) {
            Some(def) if !self.at("#") => self.nested(|p| p.attr_body(def)),
            _ => self.attr(),
        }
    }

    fn head(&mut self, sigil: u8) -> Result<Head<'a>> {
        let start = self.pos;
        let name = self.prefixed(sigil, "a name")?;
        let name_end = start + name.len();
        let (dialect, mnemonic, is_wrapped) = match name[1..].split_once('.') {
            Some((dialect, mnemonic)) => (dialect, mnemonic, false),
            None if self.byte(name_end) == b'<' => {
                self.expect("<")?;
                (&name[1..], self.try_keyword().unwrap_or_default(), true)
            }
            None => return self.use_alias(start, name).map(Head::Alias),
        };
        Ok(Head::Dialect(Spelled { start, name_end, dialect, mnemonic, is_wrapped }))
    }

    fn close(&mut self, head: Spelled<'_>) -> Result<()> {
        if head.is_wrapped { self.expect(">") } else { Ok(()) }
    }

    fn use_alias(&mut self, start: usize, name: &str) -> Result<Param> {
        let alias = self.definitions.aliases.get(name).copied().filter(|alias| self.precedes(alias, start));
        let alias =
            alias.ok_or_else(|| self.error_at(start, format_args!("undefined symbol alias id '{}'", &name[1..])))?;
        if alias.depth + self.depth > MAX_NESTING + 1 {
            return Err(self.too_deep(start));
        }
        self.deepest = self.deepest.max(alias.depth + self.depth.saturating_sub(1));
        self.expansion = self.expansion.saturating_add(alias.expansion);
        Ok(alias.value)
    }

    /// Takes the text of a type or attribute that no dialect defines. The aliases and distinct attributes in it get
    /// new names when it is printed, so they are held apart from the text.
    fn opaque(&mut self, head: Spelled<'_>, what: &str) -> Result<(Name, Box<str>, Box<[Param]>)> {
        let name = &self.text[head.start..head.name_end];
        if let Err(why) = self.admit_unknown(head.dialect) {
            return Err(self.error_at(head.start, format_args!("unknown {what} '{name}': {why}")));
        }
        let end = match self.byte(head.name_end) {
            b'<' => brackets_end(self.text, head.name_end)
                .map_err(|pos| self.error_at(pos, format_args!("unbalanced brackets in the body of '{name}'")))?,
            _ => head.name_end,
        };
        let (mut pos, text_end) = (head.start + head.dialect.len() + 2, end - usize::from(head.is_wrapped));
        let (mut text, mut parts, mut copied) = (String::new(), Vec::new(), pos);
        let expansion = self.expansion;
        while pos < text_end {
            let start = pos;
            let part;
            (part, pos) = self.opaque_token(start)?;
            if let Some(part) = part {
                text.push_str(&self.text[copied..start]);
                text.push(PART_MARK);
                parts.push(part);
                copied = pos.min(text_end);
            }
        }
        text.push_str(&self.text[copied..text_end]);
        if text.matches(PART_MARK).count() != parts.len() {
            return Err(self.error_at(head.start, format_args!("the body of '{name}' holds a NUL character")));
        }
        // What opaque text shares is printed as an alias again, so it does not grow.
        self.expansion = expansion;
        self.reset(end);
        Ok((self.cx.name(head.dialect), text.into(), parts.into()))
    }

    /// The end of the token at `pos` in opaque text, and what it stands for if it is a part.
    fn opaque_token(&mut self, pos: usize) -> Result<(Option<Param>, usize)> {
        let end = match self.byte(pos) {
            b'"' => string_end(self.text, pos).unwrap_or(pos + 1),
            b'#' | b'!' => {
                let end = self.suffix_end(pos);
                let name = &self.text[pos..end];
                if self.byte(end) != b'<'
                    && self.definitions.aliases.get(name).is_some_and(|alias| self.precedes(alias, pos))
                {
                    return Ok((Some(self.use_alias(pos, name)?), end));
                }
                end
            }
            _ => self.skip_while(pos, is_keyword_part).max(pos + 1),
        };
        let word = &self.text.as_bytes()[pos..end];
        let open = match (word, self.byte(end)) {
            (b"distinct", b'[') => self.skip_while(end + 1, |byte| byte.is_ascii_digit()) + 1,
            _ => return Ok((None, end)),
        };
        let Some(Ok(close)) = (self.byte(open) == b'<').then(|| brackets_end(self.text, open)) else {
            return Ok((None, end));
        };
        self.pos = end;
        Ok((Some(self.nested(Self::distinct_attr)?.into()), close))
    }

    /// Says why an op, type or attribute that `dialect` does not define cannot pass through.
    pub(super) fn admit_unknown(&self, dialect: &str) -> Result<(), String> {
        match self.cx.dialect(dialect) {
            Some(known) if !known.partial => Err(format!("the dialect '{dialect}' has none of that name")),
            _ if self.allow_unregistered => Ok(()),
            Some(_) => Err(format!("it is not among what is registered of the dialect '{dialect}'; {PASS_IT}")),
            None => Err(format!("the dialect '{dialect}' is not registered; {PASS_IT}")),
        }
    }
}

const PASS_IT: &str = "use --allow-unregistered-dialect to pass it through in generic form";

/// The position after the bracket that closes the one at `pos`, or that of the fault.
pub(crate) fn brackets_end(text: &str, mut pos: usize) -> Result<usize, usize> {
    let (bytes, start) = (text.as_bytes(), pos);
    let mut closers = SmallVec::<[u8; 16]>::new();
    loop {
        match *bytes.get(pos).ok_or(start)? {
            b'"' => pos = string_end(text, pos).ok_or(pos)? - 1,
            b'-' if bytes.get(pos + 1) == Some(&b'>') => pos += 1,
            b'(' => closers.push(b')'),
            open @ (b'<' | b'[' | b'{') => closers.push(open + 2),
            close @ (b')' | b'>' | b']' | b'}') => match closers.pop() {
                expected if expected != Some(close) => return Err(pos),
                _ if closers.is_empty() => return Ok(pos + 1),
                _ => {}
            },
            _ => {}
        }
        pos += 1;
    }
}
