//! The [outlines](Outline) of rule files, worked out ahead of time, so that loading a file need not read it.
//!
//! An index has a heading for each file, with a hash of its text. Each item then has a line, with tabs between:
//! its offset, `def`, `rule`, `convert` or `other`, its names, what it calls, and its members. A member is its root, then
//! `<` and the op or `const` that it needs of an operand, then `@` and its benefit unless that is 1.

use std::fmt::Write;

use super::RuleSet;
use super::syntax::lexer::tokenize_item;
use super::syntax::outline::Outline;
use super::syntax::{self, Parsed};
use crate::OpKind;
use crate::context::parametric::quick_hash;
use crate::drivers::{Member, Need};

impl RuleSet {
    /// Has [`load_lazily`](Self::load_lazily) look each file up in a text that [`index`](Self::index) gave. A file that
    /// has changed since is read as if there were no index.
    pub fn use_index(&mut self, index: &'static str) -> &mut Self {
        self.index = index;
        self
    }

    /// An index of the files that were [loaded lazily](Self::load_lazily), for a program to build in.
    pub fn index(&self) -> String {
        let mut index = String::new();
        for &text in &self.lazy_texts {
            index += &heading(text);
            for outline in Outline::of_file(text).expect("the file has been loaded") {
                self.write_item(&mut index, text, &outline).expect("the file has been loaded");
            }
            index.push('\n');
        }
        index
    }

    fn write_item(&self, index: &mut String, text: &str, outline: &Outline) -> Parsed<()> {
        let kind = match outline {
            Outline { def: Some(_), .. } => "def",
            Outline { is_plain: false, .. } => "other",
            Outline { converts: true, .. } => "convert",
            Outline { converts: false, .. } => "rule",
        };
        let names = outline.def.map_or_else(|| outline.names.join(" "), String::from);
        let reads_facts = |name: &str| self.natives.get(name).is_some_and(|native| native.uses.facts);
        let mut calls = outline.calls.clone();
        calls.retain(|&name| self.defs.contains_key(name) || reads_facts(name));
        calls.sort_unstable();
        calls.dedup();
        let mut members = Vec::new();
        if outline.is_plain {
            let mut tokens = Vec::new();
            tokenize_item(text, outline.start, &mut tokens)?;
            members.extend(syntax::expand(text, &tokens)?.iter().map(|rule| self.spell(&rule.member())));
        }
        let line = format!("{}\t{kind}\t{names}\t{}\t{}", outline.start, calls.join(" "), members.join(" "));
        _ = writeln!(index, "{}", line.trim_end());
        Ok(())
    }

    fn spell(&self, member: &Member) -> String {
        let name = |kind| self.cx.op_def(kind).expect("a rule that was loaded names known ops").name();
        let need = match member.need {
            None => String::new(),
            Some(Need::Op(kind)) => format!("<{}", name(kind)),
            Some(Need::Constant | Need::Number(_)) => "<const".into(),
        };
        let benefit = if member.benefit == 1 { String::new() } else { format!("@{}", member.benefit) };
        format!("{}{need}{benefit}", name(member.root))
    }
}

fn heading(text: &str) -> String {
    format!("file {:016x}\n", quick_hash(text))
}

/// The outlines of `text`, if the index has them.
pub(super) fn look_up(index: &'static str, text: &str) -> Option<Vec<Outline<'static>>> {
    if index.is_empty() {
        return None;
    }
    let heading = heading(text);
    let start = memchr::memmem::find(index.as_bytes(), heading.as_bytes())? + heading.len();
    parts(&index[start..], b'\n').take_while(|line| !line.is_empty()).map(read_item).collect()
}

/// Like `split`, which is slow on short texts.
#[inline]
fn parts(mut text: &str, separator: u8) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let length = text.bytes().position(|byte| byte == separator).or((!text.is_empty()).then_some(text.len()))?;
        let part = &text[..length];
        text = text.get(length + 1..).unwrap_or_default();
        Some(part)
    })
}

fn read_item(line: &str) -> Option<Outline<'_>> {
    let mut fields = parts(line, b'\t');
    let [start, kind, names, calls, members] = std::array::from_fn(|_| fields.next().unwrap_or_default());
    let members: Vec<Member> = parts(members, b' ').map(read_member).collect::<Option<_>>()?;
    Some(Outline {
        start: start.parse().ok()?,
        def: (kind == "def").then_some(names),
        calls: parts(calls, b' ').collect(),
        names: parts(names, b' ').collect(),
        roots: members.iter().map(|member| member.root).collect(),
        converts: kind == "convert",
        is_plain: !members.is_empty(),
        members: Some(members),
    })
}

fn read_member(text: &str) -> Option<Member> {
    let mut benefit_last = parts(text, b'@');
    let mut need_last = parts(benefit_last.next()?, b'<');
    let root = OpKind::named(need_last.next()?);
    let need =
        need_last.next().map(|need| if need == "const" { Need::Constant } else { Need::Op(OpKind::named(need)) });
    let benefit = benefit_last.next().map_or(Some(1), |benefit| benefit.parse().ok())?;
    Some(Member { root, need, benefit })
}
