//! A pass as the command line knows it: a name, options, and a way to build it.

use std::str::FromStr;

use crate::{Context, Error, ErrorKind, Pass, Result};

type Constructor = Box<dyn Fn(&Context, &PassOptions) -> Result<Pass> + Send + Sync>;

/// The declaration of a pass: its flag, its options and its constructor.
pub struct PassDef {
    name: &'static str,
    summary: &'static str,
    options: Vec<(&'static str, &'static str)>,
    constructor: Constructor,
}

impl PassDef {
    /// A pass whose flag is `--name`. The constructor runs only when the pass is asked for.
    pub fn new(
        name: &'static str,
        summary: &'static str,
        constructor: impl Fn(&Context, &PassOptions) -> Result<Pass> + Send + Sync + 'static,
    ) -> Self {
        Self { name, summary, options: Vec::new(), constructor: Box::new(constructor) }
    }

    /// Declares an option.
    pub fn option(mut self, name: &'static str, help: &'static str) -> Self {
        self.options.push((name, help));
        self
    }

    /// The flag, without its dashes.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What the pass does, in a line.
    pub fn summary(&self) -> &'static str {
        self.summary
    }

    /// Each option's name and help.
    pub fn options(&self) -> &[(&'static str, &'static str)] {
        &self.options
    }

    /// Builds the pass from options in mlir-opt's syntax: `flag key=value key="with spaces"`.
    pub fn build(&self, cx: &Context, options: &str) -> Result<Pass> {
        let built = PassOptions::parse(self.name, options).and_then(|options| self.construct(cx, &options));
        built.map_err(|error| error.classify(ErrorKind::Usage))
    }

    fn construct(&self, cx: &Context, options: &PassOptions) -> Result<Pass> {
        let names = || self.options.iter().map(|option| option.0);
        if let Some((key, _)) = options.values.iter().find(|(key, _)| names().all(|name| name != key)) {
            let advice = crate::nearest_name(key, names())
                .map_or_else(|| "it takes none".to_owned(), |name| format!("the nearest is `{name}`"));
            return Err(Error::new(format_args!("pass `{}` has no option `{key}`; {advice}", self.name)));
        }
        (self.constructor)(cx, options)
    }
}

/// The options that a pass was given.
#[derive(Clone, Debug)]
pub struct PassOptions {
    pass: &'static str,
    values: Vec<(String, String)>,
}

impl PassOptions {
    fn parse(pass: &'static str, text: &str) -> Result<Self> {
        let mut values = Vec::new();
        let mut rest = text.trim_start();
        while !rest.is_empty() {
            let (key, after) = rest.split_at(rest.find(|c: char| c == '=' || c.is_whitespace()).unwrap_or(rest.len()));
            let (value, after) = match after.strip_prefix('=') {
                None => ("true", after),
                Some(value) => split_value(value)
                    .ok_or_else(|| Error::new(format_args!("pass `{pass}`: the value of `{key}` is not closed")))?,
            };
            values.push((key.to_owned(), value.to_owned()));
            rest = after.trim_start();
        }
        Ok(Self { pass, values })
    }

    /// Every value that was given for an option, in order.
    pub fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.values.iter().filter(move |(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// The value of an option, if it was given. An option with no `=` has the value `true`.
    pub fn get<T: FromStr<Err: std::fmt::Display>>(&self, name: &str) -> Result<Option<T>> {
        let Some(text) = self.all(name).last() else { return Ok(None) };
        let refuse = |why| Error::new(format_args!("pass `{}`: `{text}` is no value for `{name}`: {why}", self.pass));
        text.parse().map(Some).map_err(refuse)
    }

    /// Whether an option was given with no value, or as `true` or `1`.
    pub fn flag(&self, name: &str) -> Result<bool> {
        match self.all(name).last() {
            Some("1") => Ok(true),
            Some("0") => Ok(false),
            _ => Ok(self.get(name)?.unwrap_or(false)),
        }
    }
}

/// A value, without its quotes or braces, and the text after it.
fn split_value(text: &str) -> Option<(&str, &str)> {
    match text.chars().next() {
        Some(quote @ ('"' | '\'')) => text[1..].split_once(quote),
        Some('{') => {
            let mut depth = 0;
            let end = text.find(|c| {
                depth += i32::from(c == '{') - i32::from(c == '}');
                depth == 0
            })?;
            Some((&text[1..end], &text[end + 1..]))
        }
        _ => Some(text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()))),
    }
}
