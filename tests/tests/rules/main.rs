//! The rule language, its checker, and saturation.

mod built_in;
mod checker;
mod conversion;
mod language;
mod lazy;
mod libraries;
mod reader;
mod saturate;
mod subgroups;

use spirula::Result;
use spirula::rules::RuleSet;
use spirula_opt::Tool;

fn load(text: &str) -> Result<RuleSet> {
    let mut rules = RuleSet::new(&Tool::default().context());
    rules.load("test.rules", text).map(|()| rules)
}
