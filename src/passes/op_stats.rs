//! `--print-op-stats`: counts the ops of each name, in mlir-opt's two forms.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::{Body, Observer, OpId, Pass, PassDef};

pub(super) fn pass() -> PassDef {
    let definition = PassDef::new("print-op-stats", "Counts the ops of each name, on standard error", |_, options| {
        let format = if options.flag("json")? { json } else { table };
        Ok(Pass::on_root_op("print-op-stats", move |rw, op| {
            let report = format(&count(rw, op));
            match rw.view().setting::<Observer>() {
                Some(observer) => observer.report(&report),
                None => eprintln!("{report}"),
            }
            Ok(())
        }))
    });
    definition.option("json", "prints them as JSON")
}

fn count(outer: &Body, root: OpId) -> BTreeMap<&str, usize> {
    let mut counts = BTreeMap::from([(outer.def(root).name(), 1)]);
    let mut bodies = Vec::from_iter(outer.inner(root));
    while let Some(body) = bodies.pop() {
        for op in body.walk() {
            *counts.entry(body.def(op).name()).or_default() += 1;
            bodies.extend(body.inner(op));
        }
    }
    counts
}

/// A row for each name, with the dots one below the other.
fn table(counts: &BTreeMap<&str, usize>) -> String {
    let rows = Vec::from_iter(counts.iter().map(|(&name, count)| (name.split_once('.').unwrap_or(("", name)), count)));
    let dialect_width = rows.iter().map(|((dialect, _), _)| dialect.len()).max().unwrap_or(0) + 2;
    let name_width = rows.iter().map(|((_, name), _)| name.len()).max().unwrap_or(0);
    let mut text = String::from("Operations encountered:\n-----------------------");
    for ((dialect, name), count) in rows {
        let dot = if dialect.is_empty() { ' ' } else { '.' };
        // Writing to a string cannot fail.
        _ = write!(text, "\n{dialect:>dialect_width$}{dot}{name:<name_width$} , {count}");
    }
    text
}

fn json(counts: &BTreeMap<&str, usize>) -> String {
    let escaped = |letter: char| match letter {
        '"' | '\\' => format!("\\{letter}"),
        ..' ' => format!("\\u{:04x}", u32::from(letter)),
        _ => letter.into(),
    };
    let row =
        |(name, count): (&&str, &usize)| format!("  \"{}\" : {count}", String::from_iter(name.chars().map(escaped)));
    format!("{{\n{}\n}}", Vec::from_iter(counts.iter().map(row)).join(",\n"))
}
