//! One FileCheck pattern: text with `{{regex}}`, `[[NAME:regex]]`, `[[NAME]]`, `[[#NAME:]]` and `[[#NAME+1]]` in it.

use std::collections::HashMap;
use std::ops::Range;

use regex_lite::Regex;

pub(super) type Variables = HashMap<String, String>;

#[derive(Clone)]
enum Piece {
    Text(String),
    /// A regular expression, and the variable that it defines.
    Regex(String, Option<String>),
    /// A variable, and what to add if it is a number.
    Use(String, i64),
}

#[derive(Clone)]
pub(super) struct Pattern(Vec<Piece>);

/// The range that a pattern matched, and the variables that it defined.
pub(super) type Match = (Range<usize>, Vec<(String, String)>);

impl Pattern {
    pub(super) fn literal(text: &str) -> Self {
        Self(vec![Piece::Text(text.into())])
    }

    /// `line` is the value of `@LINE`.
    pub(super) fn parse(mut text: &str, line: usize) -> Result<Self, String> {
        let mut pieces = Vec::new();
        while let Some(start) = [text.find("{{"), text.find("[[")].into_iter().flatten().min() {
            // In `[[[X]]]`, the outer brackets are text.
            let start = start + text[start..].bytes().take_while(|&byte| byte == b'[').count().saturating_sub(2);
            pieces.push(Piece::Text(text[..start].into()));
            let rest = &text[start + 2..];
            let end = if text[start..].starts_with('{') {
                let end = rest.find("}}").ok_or("`{{` is never closed")?;
                // In `{{a{2}}}`, the first brace closes the repetition.
                let is_count = |tail: &str| !tail.is_empty() && tail.bytes().all(|b| b.is_ascii_digit() || b == b',');
                let repeats = rest[end..].starts_with("}}}")
                    && rest[..end].rsplit_once('{').is_some_and(|(_, tail)| is_count(tail));
                let end = end + usize::from(repeats);
                pieces.push(Piece::Regex(from_posix(&rest[..end]), None));
                end
            } else {
                let end = variable_end(rest).ok_or("`[[` is never closed")?;
                pieces.push(variable(&rest[..end], line)?);
                end
            };
            text = &rest[end + 2..];
        }
        pieces.push(Piece::Text(text.into()));
        Ok(Self(pieces))
    }

    /// Makes the pattern match whole lines only, with `margin` allowed at both ends.
    pub(super) fn whole_line(mut self, margin: &str) -> Self {
        self.0.insert(0, Piece::Regex(format!("^{margin}"), None));
        self.0.push(Piece::Regex(format!("{margin}$"), None));
        self
    }

    /// The first match inside `range` of `input`.
    pub(super) fn find(
        &self,
        input: &str,
        range: Range<usize>,
        variables: &Variables,
    ) -> Result<Option<Match>, String> {
        let pieces = self.substituted(variables)?;
        let input = &input[..range.end];
        let text = pieces.iter().map(|piece| if let Piece::Text(text) = piece { Some(text.as_str()) } else { None });
        if let Some(text) = text.collect::<Option<String>>() {
            let start = input[range.start..].find(&text).map(|offset| range.start + offset);
            return Ok(start.map(|start| (start..start + text.len(), Vec::new())));
        }

        // A use of a variable that this pattern defines matches anything here, and is checked afterwards.
        let source = pieces.iter().enumerate().map(|(index, piece)| match piece {
            Piece::Text(text) => regex_lite::escape(text),
            Piece::Regex(regex, _) => format!("(?P<piece{index}>{regex})"),
            Piece::Use(..) => ".*".into(),
        });
        let regex = compile(&source.collect::<String>())?;
        if !pieces.iter().any(|piece| matches!(piece, Piece::Use(..))) {
            return Ok(regex.captures_at(input, range.start).map(|groups| {
                let defined = pieces.iter().enumerate().filter_map(|(index, piece)| match piece {
                    Piece::Regex(_, Some(name)) => Some((name.clone(), groups[&*format!("piece{index}")].to_owned())),
                    _ => None,
                });
                (groups.get(0).expect("the whole match").range(), defined.collect())
            }));
        }
        let anchored = pieces.iter().map(|piece| match piece {
            Piece::Regex(regex, _) => compile(&format!(r"\A(?:{regex})\z")).map(Some),
            _ => Ok(None),
        });
        let steps = Vec::from_iter(pieces.iter().zip(anchored.collect::<Result<Vec<_>, _>>()?));
        let mut from = range.start;
        while let Some(start) = regex.find_at(input, from).map(|candidate| candidate.start()) {
            let mut defined = Vec::new();
            if let Some(end) = backtrack(&steps, input, start, &mut defined) {
                return Ok(Some((start..end, defined)));
            }
            let Some(skipped) = input[start..].chars().next() else { break };
            from = start + skipped.len_utf8();
        }
        Ok(None)
    }

    /// The pieces, with each variable of an earlier line replaced by its value.
    fn substituted(&self, variables: &Variables) -> Result<Vec<Piece>, String> {
        let defined_before = |index: usize, name: &str| {
            self.0[..index].iter().any(|piece| matches!(piece, Piece::Regex(_, Some(defined)) if defined == name))
        };
        let substitute = |(index, piece): (usize, &Piece)| match piece {
            Piece::Use(name, offset) if !defined_before(index, name) => {
                let value = variables.get(name).ok_or_else(|| format!("the variable `{name}` is not defined"))?;
                Ok(Piece::Text(
                    plus(value, *offset).ok_or_else(|| format!("`{name}` is `{value}`, which is no number"))?,
                ))
            }
            _ => Ok(piece.clone()),
        };
        self.0.iter().enumerate().map(substitute).collect()
    }
}

fn compile(source: &str) -> Result<Regex, String> {
    Regex::new(&format!("(?m){source}")).map_err(|error| format!("bad regular expression: {error}"))
}

fn plus(value: &str, offset: i64) -> Option<String> {
    Some(if offset == 0 { value.into() } else { value.parse::<i64>().ok()?.checked_add(offset)?.to_string() })
}

/// Matches piece by piece within one line, longest first, because the regex engine has no back-references.
fn backtrack(
    steps: &[(&Piece, Option<Regex>)],
    input: &str,
    at: usize,
    defined: &mut Vec<(String, String)>,
) -> Option<usize> {
    let Some(((piece, regex), later)) = steps.split_first() else { return Some(at) };
    let rest = &input[at..];
    let text = match piece {
        Piece::Text(text) => text.clone(),
        Piece::Use(name, offset) => plus(&defined.iter().rfind(|(other, _)| other == name)?.1, *offset)?,
        Piece::Regex(_, name) => {
            let next = if let Some((Piece::Text(text), _)) = later.first() { text.as_str() } else { "" };
            let ends = (0..=rest.find('\n').unwrap_or(rest.len())).rev();
            let known = defined.len();
            return ends.filter(|&end| rest.get(end..).is_some_and(|tail| tail.starts_with(next))).find_map(|end| {
                regex.as_ref()?.is_match(&rest[..end]).then_some(())?;
                defined.truncate(known);
                defined.extend(name.clone().map(|name| (name, rest[..end].to_owned())));
                backtrack(later, input, at + end, defined)
            });
        }
    };
    rest.starts_with(&text).then(|| backtrack(later, input, at + text.len(), defined))?
}

/// Where the `]]` is that ends a variable, whose regular expression may have brackets of its own.
fn variable_end(text: &str) -> Option<usize> {
    let (mut depth, mut bytes) = (0usize, text.bytes().enumerate());
    while let Some((index, byte)) = bytes.next() {
        match byte {
            b']' if depth == 0 && text[index..].starts_with("]]") => return Some(index),
            b']' => depth = depth.saturating_sub(1),
            b'[' => depth += 1,
            b'\\' => _ = bytes.next(),
            _ => {}
        }
    }
    None
}

fn variable(text: &str, line: usize) -> Result<Piece, String> {
    let checked = |name: &str| {
        let bare = name.strip_prefix('$').unwrap_or(name);
        let valid =
            bare.starts_with(|c: char| !c.is_ascii_digit()) && bare.chars().all(|c| c.is_alphanumeric() || c == '_');
        if valid {
            Ok(name.to_owned())
        } else {
            Err(format!("`[[{text}]]` is no variable; write `{{{{\\[\\[}}}}` to match `[[`"))
        }
    };
    if !text.starts_with(['#', '@']) {
        return Ok(match text.split_once(':') {
            Some((name, regex)) => Piece::Regex(from_posix(regex), Some(checked(name)?)),
            None => Piece::Use(checked(text)?, 0),
        });
    }
    let expression = text.trim_start_matches('#').replace(' ', "");
    if expression.is_empty() || expression.ends_with(':') {
        return Ok(Piece::Regex("[0-9]+".into(), expression.strip_suffix(':').map(checked).transpose()?));
    }
    let (name, offset) = expression.split_at(expression.find(['+', '-']).unwrap_or(expression.len()));
    let offset = if offset.is_empty() { 0 } else { offset.parse().map_err(|_| format!("`{offset}` is no number"))? };
    Ok(if name == "@LINE" {
        Piece::Text((line as i64 + offset).to_string())
    } else {
        Piece::Use(checked(name)?, offset)
    })
}

/// Rewrites a POSIX extended regular expression in the engine's syntax. As in FileCheck, `[^x]` stays on its line.
fn from_posix(posix: &str) -> String {
    let (mut regex, mut rest) = (String::new(), posix);
    // Where the class that is open has its first member.
    let mut class_start = None;
    while let Some(next) = rest.chars().next() {
        let mut length = next.len_utf8();
        match (next, class_start) {
            ('[', None) => {
                length += usize::from(rest.starts_with("[^"));
                regex += if length == 2 { r"[^\n" } else { "[" };
                class_start = Some(regex.len());
            }
            ('[', Some(_)) if rest.starts_with("[:") => {
                length = rest.find(":]").map_or(rest.len(), |end| end + 2);
                regex += &rest[..length];
            }
            (']', Some(start)) if regex.len() > start => {
                regex.push(next);
                class_start = None;
            }
            ('-', Some(start)) if regex.len() > start => regex.push(next),
            ('[' | ']' | '\\' | '&' | '~' | '-', Some(_)) => regex.extend(['\\', next]),
            ('\\', None) => {
                let escaped = rest[1..].chars().next().map_or("", |escaped| &rest[1..=escaped.len_utf8()]);
                regex += &regex_lite::escape(escaped);
                length += escaped.len();
            }
            ('{', None) if !rest[1..].starts_with(|c: char| c.is_ascii_digit()) => regex += r"\{",
            _ => regex.push(next),
        }
        rest = &rest[length..];
    }
    regex
}
