//! Writes a test's directives afresh from the output that it got.

use std::fmt::Write;

use regex_lite::{Captures, Regex};

use super::check::find_directive;

/// `source` without its directives of `prefix`, and with ones at its end that match `output` line by line.
pub(super) fn blessed(source: &str, prefix: &str, output: &str) -> String {
    let comment = if source.starts_with(';') { ";" } else { "//" };
    let kept = source.lines().filter_map(|line| match find_directive(line, &[prefix]) {
        Some(directive) => {
            Some(line[..directive.start].trim_end_matches([' ', '\t', '/', ';'])).filter(|code| !code.is_empty())
        }
        None => Some(line),
    });
    let mut blessed = Vec::from_iter(kept).join("\n").trim_end().to_owned() + "\n\n";

    let special = Regex::new(r"%[-\w]+|\[\[+|\{\{+").expect("a valid expression");
    let mut values: Vec<String> = Vec::new();
    let mut follows = false;
    for line in output.lines().map(str::trim_end) {
        if line.contains("func ") {
            values.clear();
        }
        // Values are captured, so that a test does not depend on their numbers.
        let pattern = special.replace_all(line, |found: &Captures| match &found[0] {
            name if name.starts_with('%') => match values.iter().position(|known| known == name) {
                Some(index) => format!("%[[V{index}]]"),
                None => {
                    values.push(name.into());
                    format!("%[[V{}:[-a-zA-Z0-9_]+]]", values.len() - 1)
                }
            },
            brackets => format!("{{{{{}}}}}", regex_lite::escape(brackets)),
        });
        if !line.is_empty() {
            _ = writeln!(blessed, "{comment} {prefix}{} {pattern}", if follows { "-NEXT:" } else { ":     " });
        }
        follows = !line.is_empty();
    }
    blessed
}
