//! The algebra that `--canonicalize`, `--saturate` and `-O` share: the laws of integers in `arith`, `index` and
//! `spirv`, and all the other rules of [`spirv`].

pub mod spirv;

use spirula::Result;
use spirula::rules::RuleSet;

const INTEGER_LAWS: &str = include_str!("../rules/integer-laws.rules");
const DIALECTS: [&str; 3] = ["arith", "index", "spirv"];

/// Adds the laws of integers for one dialect: `arith`, `index` or `spirv`. A set of rules can take them only once.
pub fn load_integer_laws(rules: &mut RuleSet, dialect: &str) -> Result<()> {
    match dialect {
        "spirv" => rules.load("signedness.rules", include_str!("../rules/spirv/signedness.rules"))?,
        _ => rules.load("signless.rules", include_str!("../rules/signless.rules"))?,
    }
    // The other dialects may be missing from the context, and loading their rules would slow the start. Their rows
    // become empty lines, so that errors keep their line numbers.
    let is_foreign_row = |line: &str| {
        let prefix = line.trim_start().strip_prefix('(').and_then(|row| row.split_once('.'));
        prefix.is_some_and(|(name, _)| name != dialect && DIALECTS.contains(&name))
    };
    let lines: Vec<&str> = INTEGER_LAWS.lines().map(|line| if is_foreign_row(line) { "" } else { line }).collect();
    rules.load("integer-laws.rules", &lines.join("\n"))
}
