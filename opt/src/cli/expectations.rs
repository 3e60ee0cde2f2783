//! `--verify-diagnostics`: compares the errors of a run with the `expected-error` comments of its input.

use regex_lite::Regex;
use spirula::{Context, Error, Loc, Result, Severity, Span};

struct Expectation<'a> {
    /// The line of the comment.
    written_at: u32,
    /// The line of the diagnostic; `None` for `@unknown`.
    line: Option<u32>,
    severity: &'a str,
    text: &'a str,
    pattern: Regex,
    is_met: bool,
}

/// Succeeds if each error was expected and each expectation was met. A note may be expected, but need not be.
pub(super) fn verify(cx: &Context, file: &str, first_line: u32, source: &str, error: Option<Error>) -> Result<()> {
    let at = |file: &str, line, column| Loc::file(cx, cx.name(file), line, column);
    let mut expected = expectations(source, first_line).map_err(|(line, why)| Error::at(cx, at(file, line, 1), why))?;
    let mut faults = Vec::new();
    for diagnostic in error.iter().flat_map(Error::diagnostics) {
        let severity = if diagnostic.severity == Severity::Error { "error" } else { "note" };
        let (loc, line) = match &diagnostic.span {
            Some(Span::Text { file: name, start, .. }) => {
                (at(name, start.line, start.column), Some(start.line).filter(|_| name == file))
            }
            Some(Span::Binary { file: name, word }) => (at(name, *word, 0), None),
            _ => (Loc::UNKNOWN, None),
        };
        let fits =
            |e: &&mut Expectation| e.severity == severity && e.line == line && e.pattern.is_match(&diagnostic.message);
        match expected.iter_mut().filter(fits).min_by_key(|expectation| expectation.is_met) {
            Some(expectation) => expectation.is_met = true,
            None if diagnostic.severity == Severity::Error => {
                faults.push(Error::at(cx, loc, format_args!("unexpected error: {}", diagnostic.message)));
            }
            None => {}
        }
    }
    faults.extend(expected.iter().filter(|expectation| !expectation.is_met).map(|unmet| {
        Error::at(
            cx,
            at(file, unmet.written_at, 1),
            format_args!("expected {} \"{}\" was not produced", unmet.severity, unmet.text),
        )
    }));
    faults.into_iter().reduce(Error::and).map_or(Ok(()), Err)
}

fn expectations(source: &str, first_line: u32) -> Result<Vec<Expectation<'_>>, (u32, String)> {
    let comment =
        r"expected-(error|note|remark|warning)(-re)? *(?:@([+-][0-9]{1,6}|above|below|unknown))? *\{\{(.*)\}\}\s*$";
    let comment = Regex::new(comment).expect("a valid expression");
    let (mut expected, mut waiting, mut last_code) = (Vec::<Expectation>::new(), Vec::<usize>::new(), first_line);
    for (number, line) in (first_line..).zip(source.lines()) {
        let Some(parts) = line.find("expected-").and_then(|start| comment.captures(&line[start..])) else {
            waiting.drain(..).for_each(|index| expected[index].line = Some(number));
            last_code = number;
            continue;
        };
        let part = |index| parts.get(index).map_or("", |part| part.as_str());
        let line = match part(3) {
            "unknown" => None,
            "above" => Some(last_code),
            offset => Some(number.saturating_add_signed(offset.parse().unwrap_or(0))),
        };
        waiting.extend((part(3) == "below").then_some(expected.len()));
        let (severity, text) = (part(1), part(4));
        let pattern = if part(2).is_empty() { regex_lite::escape(text) } else { with_regexes(text) };
        let pattern = Regex::new(&pattern).map_err(|error| (number, format!("bad regular expression: {error}")))?;
        expected.push(Expectation { written_at: number, line, severity, text, pattern, is_met: false });
    }
    Ok(expected)
}

/// The regular expression for text in which `{{...}}` marks regular expressions.
fn with_regexes(text: &str) -> String {
    let pieces = text.split("{{").map(|piece| match piece.split_once("}}") {
        Some((regex, plain)) => format!("(?:{regex}){}", regex_lite::escape(plain)),
        None => regex_lite::escape(piece),
    });
    pieces.collect()
}
