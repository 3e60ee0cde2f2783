//! A file of verdicts, so that only the rules that have changed since are proved again.
//!
//! A line has a verdict, a topic, the solver's limit, a digest, and the rule's file and name. The digest covers the words of
//! the rule, of the families around it and of the defs that it names, but no comments and no Rust.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::Proof;
use super::topic::Topic;
use crate::context::parametric::hash_name;
use crate::rules::RuleSet;
use crate::rules::program::{Rule, SourceFile};
use crate::rules::syntax::Span;
use crate::rules::syntax::lexer::tokenize;
use crate::{Error, ErrorKind, Result};

/// A wrong rule is not recorded, so that each run shows its counterexample.
const WORDS: [(Proof, &str); 4] =
    [(Proof::Proved, "proved"), (Proof::Partly, "partly"), (Proof::Sampled, "sampled"), (Proof::Unchecked, "neither")];

/// A rule as it is written now.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub digest: u64,
    pub file: String,
    pub name: String,
}

pub(super) struct Entry {
    pub verdict: Proof,
    pub topic: Topic,
    /// The limit of steps under which the verdict was given.
    pub steps: u64,
}

#[derive(Default)]
pub(super) struct Record(pub FxHashMap<Key, Entry>);

impl Record {
    /// A file that is not there is an empty record.
    pub(super) fn read(path: &Path) -> Result<Self> {
        let text = match std::fs::read_to_string(path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => String::new(),
            text => text.map_err(|error| io_error("read", path, error))?,
        };
        let entry = |(number, line): (usize, &str)| {
            let place = format!("{}:{}", path.display(), number + 1);
            parse_line(line).ok_or_else(|| Error::new(format_args!("{place}: this is no line of a record of proofs")))
        };
        let lines = text.trim_start_matches('\u{feff}').lines().enumerate().filter(|(_, line)| !line.is_empty());
        lines.map(entry).collect::<Result<_>>().map(Self)
    }

    /// Writes the entries of these rules, in this order.
    pub(super) fn write<'k>(&self, path: &Path, keys: impl Iterator<Item = &'k Key>) -> Result<()> {
        let mut text = String::new();
        for key in keys {
            if let Some(Entry { verdict, topic, steps }) = self.0.get(key)
                && let Some((_, word)) = WORDS.iter().find(|entry| entry.0 == *verdict)
                && let Some((_, topic)) = Topic::WORDS.iter().find(|entry| entry.0 == *topic)
            {
                // Writing to a string cannot fail.
                _ = writeln!(text, "{word}\t{topic}\t{steps}\t{:016x}\t{}\t{}", key.digest, key.file, key.name);
            }
        }
        std::fs::write(path, text).map_err(|error| io_error("write", path, error))
    }

    /// The verdict that stands. One short of a proof does not, if the solver now has more steps.
    pub(super) fn verdict(&self, key: &Key, steps: u64) -> Option<Proof> {
        let &Entry { verdict, steps: limit, .. } = self.0.get(key)?;
        (verdict == Proof::Proved || limit >= steps).then_some(verdict)
    }
}

fn io_error(verb: &str, path: &Path, error: std::io::Error) -> Error {
    Error::new(format_args!("cannot {verb} {}: {error}", path.display())).classify(ErrorKind::Io)
}

fn parse_line(line: &str) -> Option<(Key, Entry)> {
    let [word, topic, steps, digest, file, name] = Vec::from_iter(line.splitn(6, '\t'))[..] else { return None };
    let verdict = WORDS.iter().find(|entry| entry.1 == word)?.0;
    let topic = Topic::WORDS.iter().find(|entry| entry.1 == topic)?.0;
    let key = Key { digest: u64::from_str_radix(digest, 16).ok()?, file: file.into(), name: name.into() };
    Some((key, Entry { verdict, topic, steps: steps.parse().ok()? }))
}

/// An item of a rule file: where it ends, and its words after those of the families around it.
struct Item<'s> {
    end: u32,
    words: Vec<&'s str>,
}

/// Works out the keys of rules, and splits each file into items once.
#[derive(Default)]
pub(super) struct Digests<'s> {
    files: FxHashMap<*const SourceFile, Vec<Item<'s>>>,
}

impl<'s> Digests<'s> {
    pub(super) fn key(&mut self, set: &'s RuleSet, rule: &'s Rule) -> Key {
        let mut digest = 0_u64;
        let mut named = BTreeSet::new();
        let mut pending = vec![(&*rule.source, rule.span)];
        while let Some((source, span)) = pending.pop() {
            for word in self.words(source, span) {
                digest = (digest.rotate_left(5) ^ hash_name(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
                if let Some(def) = set.defs.get(word).and_then(|def| def.get().ok()).filter(|_| named.insert(word)) {
                    pending.push((&def.source, def.span));
                }
            }
        }
        let on_one_line = |text: &str| text.replace(char::is_control, " ");
        Key { digest, file: on_one_line(&rule.source.name), name: on_one_line(&rule.name) }
    }

    /// The words of the item at `span`. If it is no item of its own, as in a dialect's braces, the file stands for it.
    fn words(&mut self, source: &'s SourceFile, span: Span) -> Vec<&'s str> {
        let items = self.files.entry(source).or_insert_with(|| items(&source.text));
        let item = items.get(items.partition_point(|item| item.end <= span.start));
        item.map_or_else(|| vec![&*source.text], |item| item.words.clone())
    }
}

fn items(text: &str) -> Vec<Item<'_>> {
    let mut items = Vec::new();
    let mut families: Vec<Vec<&str>> = Vec::new();
    let mut words = Vec::new();
    let mut depth = 0_usize;
    for token in tokenize(text).unwrap_or_default() {
        match token.text {
            "{" if depth == 0 && words.first() == Some(&"for") => families.push(std::mem::take(&mut words)),
            "}" if depth == 0 => _ = families.pop(),
            ";" if depth == 0 => {
                items.push(Item {
                    end: token.span.end,
                    words: [families.concat(), std::mem::take(&mut words)].concat(),
                });
            }
            word => {
                depth += usize::from(matches!(word, "(" | "[" | "{"));
                depth = depth.saturating_sub(matches!(word, ")" | "]" | "}").into());
                words.push(word);
            }
        }
    }
    items
}
