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
    index[start..].lines().take_while(|line| !line.is_empty()).map(read_item).collect()
}

/// Takes the text up to the first `separator`, and that, off the front. `split_once` is slow on short texts.
#[inline]
fn cut<'a>(text: &mut &'a str, separator: u8) -> &'a str {
    let (part, rest) = text.split_at(text.bytes().position(|byte| byte == separator).unwrap_or(text.len()));
    *text = rest.get(1..).unwrap_or_default();
    part
}

#[inline]
fn words(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || (!text.is_empty()).then(|| cut(&mut text, b' ')))
}

fn read_item(line: &str) -> Option<Outline<'_>> {
    let mut members = line;
    let [start, kind, names, calls] = std::array::from_fn(|_| cut(&mut members, b'\t'));
    let members: Vec<Member> = words(members).map(read_member).collect::<Option<_>>()?;
    Some(Outline {
        start: start.parse().ok()?,
        def: (kind == "def").then_some(names),
        calls: words(calls).collect(),
        names: words(names).collect(),
        roots: members.iter().map(|member| member.root).collect(),
        converts: kind == "convert",
        is_plain: !members.is_empty(),
        members: Some(members),
    })
}

fn read_member(mut benefit: &str) -> Option<Member> {
    let mut need = cut(&mut benefit, b'@');
    let root = OpKind::named(cut(&mut need, b'<'));
    let need = match need {
        "" => None,
        "const" => Some(Need::Constant),
        name => Some(Need::Op(OpKind::named(name))),
    };
    Some(Member { root, need, benefit: if benefit.is_empty() { 1 } else { benefit.parse().ok()? } })
}
