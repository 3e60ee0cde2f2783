//! Reads what a file defines beside its ops: aliases and resources.
//! They are read ahead of the ops, so that no location needs patching and parallel readers share one fixed table.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::tokens::string_end;
use super::{Parser, brackets_end};
use crate::text::print::keeps_alias;
use crate::text::resources::{ALIGNMENT_BYTES, Resource, ResourceValue, Resources, Section};
use crate::{Attr, Mnemonic, Name, Param, Result, Type};

/// How many bytes longer than the source an alias may be once the aliases in it are spelled out.
const MAX_EXPANSION: u64 = 1 << 26;
/// The same for all the uses of aliases in ops.
const MAX_TOTAL_EXPANSION: u64 = 1 << 32;

#[derive(Default)]
pub(super) struct Definitions<'a> {
    /// By name, with the sigil.
    pub aliases: FxHashMap<&'a str, Alias>,
    /// The bytes that each definition takes, in the order of the file.
    pub extents: Vec<Range<usize>>,
    /// The identity and content of each `distinct[n]`.
    pub distinct: Mutex<FxHashMap<u64, (u32, Attr)>>,
    /// The types that may contain themselves, by their identifiers.
    pub named: Mutex<FxHashMap<(Mnemonic, Name), Type>>,
    pub is_open: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Alias {
    pub value: Param,
    pub start: usize,
    /// How deeply the value nests, through other aliases too.
    pub depth: usize,
    /// The length of the value's text with other aliases spelled out.
    pub expansion: u64,
}

impl<'a> Parser<'a> {
    /// Reads every definition of the file, and returns to where it started.
    pub(super) fn read_definitions(&mut self) -> Result<Resources> {
        let (start, mut resources) = (self.pos, Resources::default());
        let bytes = self.text.as_bytes();
        if memchr::memchr2_iter(b'#', b'!', bytes).any(|pos| self.is_alias_at(pos) || bytes[..pos].ends_with(b"{-")) {
            self.definitions_mut().is_open = true;
            while let Some(pos) = self.next_definition() {
                self.pos = pos;
                if self.eat("{-#") {
                    self.resource_sections(&mut resources)?
                } else {
                    self.alias_definition()?
                }
                let end = self.pos;
                self.definitions_mut().extents.push(pos..end);
            }
            self.definitions_mut().is_open = false;
            self.expansion = 0;
        }
        self.pos = start;
        Ok(resources)
    }

    /// Refuses a file that would take too long to print.
    pub(super) fn check_expansion(&self) -> Result<()> {
        if self.expansion <= MAX_TOTAL_EXPANSION {
            return Ok(());
        }
        Err(self.past_limit(
            self.pos,
            format_args!("the aliases in the file expand past the limit of {MAX_TOTAL_EXPANSION} bytes"),
        ))
    }

    /// Whether an alias is defined before `pos`.
    pub(super) fn precedes(&self, alias: &Alias, pos: usize) -> bool {
        alias.start < self.piece_start.unwrap_or(pos)
    }

    fn definitions_mut(&mut self) -> &mut Definitions<'a> {
        Arc::get_mut(&mut self.definitions).expect("definitions are read before any other parser shares them")
    }

    fn is_alias_at(&self, pos: usize) -> bool {
        let after = self.skip_while(self.suffix_end(pos), |byte| byte.is_ascii_whitespace());
        matches!(self.byte(after), b'=' | b'/')
    }

    /// The start of the next definition, which is outside all brackets.
    fn next_definition(&self) -> Option<usize> {
        let (mut pos, mut depth) = (self.pos, 0_usize);
        loop {
            pos = match *self.text.as_bytes().get(pos)? {
                b'{' if self.text.as_bytes()[pos..].starts_with(b"{-#") => return Some(pos),
                b'{' => self.braces_end(pos)?,
                b'"' => string_end(self.text, pos)?,
                b'/' => self.skip_trivia(pos).max(pos + 1),
                b'#' | b'!' => match self.suffix_end(pos) {
                    end if self.byte(end) == b'<' => brackets_end(self.text, end).ok()?,
                    end if depth == 0 && self.byte(self.skip_trivia(end)) == b'=' => return Some(pos),
                    end => end,
                },
                byte => {
                    depth += usize::from(matches!(byte, b'(' | b'['));
                    depth = depth.saturating_sub(usize::from(matches!(byte, b')' | b']')));
                    pos + 1
                }
            };
        }
    }

    /// The position after the brace that closes the one at `pos`.
    fn braces_end(&self, mut pos: usize) -> Option<usize> {
        let (bytes, mut depth) = (self.text.as_bytes(), 0_usize);
        loop {
            let next = pos + memchr::memchr3(b'{', b'}', b'"', &bytes[pos..])?;
            let mut slashes = memchr::memchr_iter(b'/', &bytes[pos..next]).map(|offset| pos + offset);
            let comment_end = slashes.rfind(|&slash| bytes[slash + 1] == b'/').map_or(0, |slash| self.line_end(slash));
            pos = match bytes[next] {
                _ if comment_end > next => comment_end,
                b'"' => string_end(self.text, next)?,
                b'}' if depth == 1 => return Some(next + 1),
                brace => {
                    depth = if brace == b'{' { depth + 1 } else { depth - 1 };
                    next + 1
                }
            };
        }
    }

    fn alias_definition(&mut self) -> Result<()> {
        let (start, sigil) = (self.pos, self.peek());
        let what = if sigil == b'#' { "attribute" } else { "type" };
        let name = self.prefixed(sigil, "an alias")?;
        if name.contains('.') {
            return Err(
                self.error_at(start, format_args!("{what} names with a '.' are reserved for dialect-defined names"))
            );
        } else if self.definitions.aliases.contains_key(name) {
            return Err(self.error_at(start, format_args!("redefinition of {what} alias id '{}'", &name[1..])));
        }
        self.expect("=")?;
        (self.deepest, self.expansion) = (0, 0);
        let value = if sigil == b'#' { self.attr()?.into() } else { self.ty()?.into() };
        if self.expansion > self.text.len() as u64 + MAX_EXPANSION {
            let message = format!("the aliases in '{name}' expand past the limit of {MAX_EXPANSION} bytes");
            return Err(self.past_limit(start, message));
        }
        // What its dialect prints as an alias again does not grow.
        let expansion = if keeps_alias(self.cx, value) { 0 } else { self.expansion + (self.pos - start) as u64 };
        let alias = Alias { value, start, depth: self.deepest, expansion };
        self.definitions_mut().aliases.insert(name, alias);
        Ok(())
    }

    /// Reads what follows `{-#`.
    fn resource_sections(&mut self, resources: &mut Resources) -> Result<()> {
        self.delimited("", "#-}", |p| {
            let (start, key) = (p.pos, p.keyword()?);
            let section = Section::ALL.into_iter().find(|section| section.key() == key);
            let section = section
                .ok_or_else(|| p.error_at(start, format_args!("unknown key '{key}' in file metadata dictionary")))?;
            p.expect(":")?;
            p.delimited("{", "}", |p| {
                let owner = p.keyword()?;
                p.expect(":")?;
                p.delimited("{", "}", |p| p.resource(section, owner).map(|resource| resources.add(resource)))
            })
        })
    }

    fn resource(&mut self, section: Section, owner: &str) -> Result<Resource> {
        let key = self.keyword_or_string()?.into();
        self.expect(":")?;
        let start = self.pos;
        let value = if self.at("true") || self.at("false") {
            ResourceValue::Bool(self.keyword()? == "true")
        } else if self.at("\"0x") || (section, owner) == (Section::Dialect, "builtin") {
            let blob = self.hex_string()?;
            if blob
                .first_chunk::<ALIGNMENT_BYTES>()
                .is_none_or(|&alignment| u32::from_le_bytes(alignment).count_ones() > 1)
            {
                let message =
                    format!("expected the blob '{key}' to start with its alignment, a power of two in 4 bytes");
                return Err(self.error_at(start, message));
            }
            ResourceValue::Blob(blob)
        } else {
            ResourceValue::String(self.byte_string()?.into_owned())
        };
        Ok(Resource { section, owner: owner.into(), key, value })
    }
}
