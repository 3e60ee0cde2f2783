//! Builds passes from their names, and from the text of `--pass-pipeline`.

use spirula::{Context, Error, OpDef, Pass, PassDef, Result, Traits, nearest_name};

/// How deeply a pipeline may nest.
const MAX_DEPTH: usize = 64;

pub(crate) struct PassBuilder<'a> {
    pub(crate) cx: &'a Context,
    pub(crate) passes: &'a [PassDef],
}

impl PassBuilder<'_> {
    pub(crate) fn pass(&self, name: &str, options: &str) -> Result<Pass> {
        match self.passes.iter().find(|pass| pass.name() == name) {
            Some(pass) => pass.build(self.cx, options),
            None => Err(unknown("pass", name, self.passes.iter().map(PassDef::name))),
        }
    }

    /// Reads `builtin.module(a, func.func(b{option=1}))`.
    pub(crate) fn pipeline(&self, text: &str) -> Result<Vec<Pass>> {
        let mut rest = text.trim_start();
        if rest.is_empty() {
            return Ok(Vec::new());
        }
        if !(matches!(word(&mut rest), "builtin.module" | "any") && eat(&mut rest, '(')) {
            return Err(Error::new("a pipeline starts at the module, as in `builtin.module(func.func(cse))`"));
        }
        let passes = self.list(&mut rest, 1)?;
        if rest.is_empty() { Ok(passes) } else { Err(expected("the end", rest)) }
    }

    /// Reads passes up to and including the closing parenthesis.
    fn list(&self, rest: &mut &str, depth: usize) -> Result<Vec<Pass>> {
        if depth > MAX_DEPTH {
            return Err(Error::new(format_args!("the pipeline nests more than {MAX_DEPTH} deep")));
        }
        let mut passes = Vec::new();
        while !eat(rest, ')') {
            if !passes.is_empty() && !eat(rest, ',') {
                return Err(expected("`,` or `)`", rest));
            }
            passes.push(match word(rest) {
                "" => return Err(expected("a pass or an op", rest)),
                // A pass reaches every op that it applies to anyway.
                "any" if eat(rest, '(') => Pass::sequence("any", self.list(rest, depth + 1)?),
                op if eat(rest, '(') => Pass::nested(self.anchor(op)?.kind(), self.list(rest, depth + 1)?),
                pass => self.pass(pass, options(rest)?)?,
            });
        }
        Ok(passes)
    }

    fn anchor(&self, name: &str) -> Result<&OpDef> {
        let anchors = || self.cx.op_defs().iter().filter(|def| def.has(Traits::ISOLATED));
        anchors()
            .find(|def| def.name() == name)
            .ok_or_else(|| unknown("op that passes run on", name, anchors().map(OpDef::name)))
    }
}

fn unknown<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Error {
    let nearest = nearest_name(name, known).map(|nearest| format!("; the nearest is `{nearest}`"));
    Error::new(format_args!("no {what} is called `{name}`{}", nearest.unwrap_or_default()))
}

fn expected(what: &str, rest: &str) -> Error {
    let found = if rest.is_empty() { "the end".into() } else { format!("`{rest}`") };
    Error::new(format_args!("in the pipeline, expected {what} but found {found}"))
}

fn eat(rest: &mut &str, token: char) -> bool {
    rest.strip_prefix(token).map(|after| *rest = after.trim_start()).is_some()
}

fn word<'t>(rest: &mut &'t str) -> &'t str {
    let (word, after) =
        rest.split_at(rest.find(|c: char| "(){},".contains(c) || c.is_whitespace()).unwrap_or(rest.len()));
    *rest = after.trim_start();
    word
}

/// What stands between braces, which may nest and hold quotes; nothing if no brace is next.
fn options<'t>(rest: &mut &'t str) -> Result<&'t str> {
    if !eat(rest, '{') {
        return Ok("");
    }
    let (mut depth, mut quote) = (1, None);
    let end = rest.find(|c| {
        match (quote, c) {
            (None, '{') => depth += 1,
            (None, '}') => depth -= 1,
            (None, '"' | '\'') => quote = Some(c),
            _ if quote == Some(c) => quote = None,
            _ => {}
        }
        depth == 0
    });
    let (options, after) = rest.split_at(end.ok_or_else(|| expected("`}`", ""))?);
    *rest = after[1..].trim_start();
    Ok(options)
}
