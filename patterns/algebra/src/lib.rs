//! The algebra that `--canonicalize`, `--saturate` and `-O` share: the laws of integers in `arith`, `index` and
//! `spirv`, and all the other rules of [`spirv`].

pub mod spirv;

use std::sync::OnceLock;

use spirula::rules::RuleSet;
use spirula::{Error, Result};

const INTEGER_LAWS: &str = include_str!("../rules/integer-laws.rules");
const DIALECTS: [&str; 3] = ["arith", "index", "spirv"];

/// Adds the laws of integers for one dialect: `arith`, `index` or `spirv`. A set of rules can take them only once.
pub fn load_integer_laws(rules: &mut RuleSet, dialect: &str) -> Result<()> {
    match dialect {
        "spirv" => rules.load_lazily("signedness.rules", include_str!("../rules/spirv/signedness.rules"))?,
        _ => rules.load_lazily("signless.rules", include_str!("../rules/signless.rules"))?,
    }
    static LAWS: [OnceLock<String>; DIALECTS.len()] = [const { OnceLock::new() }; DIALECTS.len()];
    let index = DIALECTS.iter().position(|&known| known == dialect);
    let index = index.ok_or_else(|| Error::new(format_args!("there are no laws of integers for `{dialect}`")))?;
    rules.load_lazily("integer-laws.rules", LAWS[index].get_or_init(|| laws_of(dialect)))
}

/// The laws without the rows of the other dialects, which may be missing from the context. Those rows become empty
/// lines, so that errors keep their line numbers.
fn laws_of(dialect: &str) -> String {
    let is_foreign_row = |line: &str| {
        let prefix = line.trim_start().strip_prefix('(').and_then(|row| row.split_once('.'));
        prefix.is_some_and(|(name, _)| name != dialect && DIALECTS.contains(&name))
    };
    let lines: Vec<&str> = INTEGER_LAWS.lines().map(|line| if is_foreign_row(line) { "" } else { line }).collect();
    lines.join("\n")
}
