//! Reads the declarations of types, attributes and enums.

use std::sync::{Mutex, PoisonError};

use super::clause::{Clause, ClauseKind, Owner};
use super::link::ParamTypes;
use super::reader::Reader;
use crate::rules::syntax::lexer::{Token, TokenKind};
use crate::rules::syntax::{Parsed, Span};
use crate::text::Enum;
use crate::{Context, Param, ParametricDef};

/// A parameter of a type or an attribute.
struct Parameter {
    name: String,
    /// What stands for it in a [template](ParametricDef::template), such as `$int`.
    slot: &'static str,
    cases: Option<&'static Enum>,
    /// The types that it may be, if it is a type.
    types: Option<ParamTypes>,
    /// Whether it is the last, and stands for any number of parameters.
    is_list: bool,
}

impl Parameter {
    fn placeholder(&self) -> String {
        format!("{}{}", self.slot, if self.is_list { "..." } else { "" })
    }
}

impl<'s> Reader<'_, 's> {
    /// Reads the declaration of a type or of an attribute, whichever `keyword` says.
    pub(super) fn parametric(&mut self, keyword: &'static str) -> Parsed<ParametricDef> {
        let name = self.declaration(keyword)?;
        let name = self.qualified(name.text);
        let params = self.parameters()?;
        let owner = Owner {
            name: name.clone(),
            is_type: keyword == "type",
            params: params.iter().map(|param| param.name.clone()).collect(),
            ends_in_list: params.last().is_some_and(|param| param.is_list),
        };
        let placeholders = Vec::from_iter(params.iter().map(Parameter::placeholder)).join(", ");
        let mut template = if params.is_empty() { placeholders } else { format!("<{placeholders}>") };
        let mut def =
            params.iter().filter_map(|param| param.cases).fold(ParametricDef::new(name), ParametricDef::cases);
        let mut conditions = Vec::new();
        while !self.cursor.eat(";") {
            if self.cursor.eat("format") {
                let format = self.cursor.expect_kind(TokenKind::Text, "a format in quotes")?;
                template = template_of(format, &params)?;
            } else if self.cursor.eat("verify") {
                conditions.push(self.condition(ClauseKind::ParamCondition(owner.clone()))?);
            } else if owner.is_type && self.cursor.eat("holds") {
                let parts = self.expression(ClauseKind::Holds(owner.clone()))?;
                let owner = owner.clone();
                def = def.holds(move |cx, params| parts.held_types(cx, &owner, params));
            } else {
                return self.cursor.expected(if owner.is_type {
                    "`format`, `verify`, `holds` or `;`"
                } else {
                    "`format`, `verify` or `;`"
                });
            }
        }
        Ok(def.template(&template).verify(move |cx, given| verify(cx, &owner, &params, &conditions, given)))
    }

    fn parameters(&mut self) -> Parsed<Vec<Parameter>> {
        let mut params: Vec<Parameter> = Vec::new();
        if !self.cursor.eat("<") {
            return Ok(params);
        }
        while !self.cursor.eat(">") {
            let name = self.cursor.expect_kind(TokenKind::Word, "a parameter's name or `>`")?;
            if params.iter().any(|param| param.name == name.text) {
                return name.span.fault(format!("`{}` is declared twice", name.text));
            } else if params.last().is_some_and(|param| param.is_list) {
                return name.span.fault("only the last parameter may be a list");
            } else if params.len() == MAX_PARAMETERS {
                return name.span.fault(format!("there may be at most {MAX_PARAMETERS} parameters"));
            }
            self.cursor.expect(":")?;
            params.push(self.parameter(name.text)?);
            if !self.cursor.eat(",") && !self.cursor.at(">") {
                return self.cursor.expected("`,` or `>`");
            }
        }
        Ok(params)
    }

    /// Reads the kind of a parameter.
    fn parameter(&mut self, name: &str) -> Parsed<Parameter> {
        let tokens = self.skip_until(|token| matches!(token.text, "," | ">" | "*" | ";"))?;
        if tokens.is_empty() {
            return self.cursor.expected("`integer`, `string`, `keyword`, `attribute`, an enum, or a set of types");
        }
        let span = self.span_of(&tokens);
        let kind = span.text(&self.source.text);
        let cases = self.enums.get(kind).copied();
        let slot = match kind {
            "integer" => "$int",
            "string" => "$string",
            "keyword" => "$keyword",
            "attribute" => "$attr",
            _ if cases.is_some() => "$enum",
            _ => "$type",
        };
        let types = (slot == "$type").then(|| self.file.add_param_types(span));
        Ok(Parameter { name: name.into(), slot, cases, types, is_list: self.cursor.eat("*") })
    }

    /// Reads `enum name { a, b = 5 }` or `flags name { a, b }`, which declare an attribute that holds one such value.
    pub(super) fn enumeration(&mut self) -> Parsed<ParametricDef> {
        let is_flags = self.cursor.at("flags");
        let name = self.declaration("attr")?;
        self.cursor.expect("{")?;
        let declared = self.cursor.list("}", |cursor| {
            let keyword = cursor.expect_kind(TokenKind::Word, "a keyword")?;
            Ok((keyword, if cursor.eat("=") { Some(cursor.small_number()?) } else { None }))
        })?;
        let mut cases: Vec<(&str, i64)> = Vec::new();
        for (keyword, given) in declared {
            let greatest = cases.iter().map(|case| case.1).max();
            let next = match greatest {
                _ if is_flags => (greatest.unwrap_or(0) as u64 + 1).next_power_of_two() as i64,
                Some(greatest) => greatest + 1,
                None => 0,
            };
            let value = given.map_or(next, i64::from);
            if value > u32::MAX.into() || cases.len() == MAX_CASES {
                return keyword.span.fault(format!("values must fit 32 bits, and there may be at most {MAX_CASES}"));
            } else if let Some((other, _)) = cases.iter().find(|case| case.0 == keyword.text || case.1 == value) {
                return keyword.span.fault(format!("`{}` has the name or the value of `{other}`", keyword.text));
            }
            cases.push((keyword.text, value));
        }
        if cases.is_empty() {
            return name.span.fault(format!("`{}` needs at least one keyword", name.text));
        }
        if is_flags && cases.iter().all(|case| case.1 != 0 && case.0 != "none") {
            cases.insert(0, ("none", 0));
        }
        let cases = intern(&cases, is_flags);
        self.enums.insert(name.text, cases);
        Ok(ParametricDef::new(self.qualified(name.text)).template("<$enum>").cases(cases).verify(|_, _| Ok(())))
    }
}

const MAX_PARAMETERS: usize = 1024;
const MAX_CASES: usize = 4096;

/// An [`Enum`] with these cases. Rules hold enums for as long as the program runs, so each distinct one is kept, once.
fn intern(cases: &[(&str, i64)], is_flags: bool) -> &'static Enum {
    type Key = (&'static [(&'static str, i64)], bool);
    static KEPT: Mutex<Vec<(Key, &'static Enum)>> = Mutex::new(Vec::new());

    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(&(_, found)) = kept.iter().find(|(key, _)| key.0 == cases && key.1 == is_flags) {
        return found;
    }
    let cases = &*Vec::from_iter(cases.iter().map(|&(keyword, value)| (&*keyword.to_owned().leak(), value))).leak();
    let new = &*Box::leak(Box::new(if is_flags { Enum::flags(cases, "|") } else { Enum::new(cases) }));
    kept.push(((cases, is_flags), new));
    new
}

/// The template for a format such as `"<$length x $element>"`, which must name each parameter once and in order.
fn template_of(format: Token, params: &[Parameter]) -> Parsed<String> {
    let mut parts = format.text.trim_matches('"').split('$');
    let mut template = parts.next().unwrap_or_default().to_owned();
    let mut offset = format.span.start + 1 + template.len() as u32;
    let mut params = params.iter();
    for part in parts {
        let length = part.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(part.len());
        let (name, text) = part.split_at(length);
        let span = Span { start: offset, end: offset + 1 + length as u32 };
        match params.next() {
            Some(param) if param.name == name => template += &(param.placeholder() + text),
            Some(param) => return span.fault(format!("expected `${}`, which is the next parameter", param.name)),
            None => return span.fault("there are no more parameters"),
        }
        offset += 1 + part.len() as u32;
    }
    if let Some(param) = params.next() {
        return format.span.fault(format!("`${}` is missing", param.name));
    }
    // Only then can a reader that does not know the dialect find the end.
    let is_bracketed = template.starts_with('<') && template.ends_with('>');
    if !is_bracketed && !template.is_empty() {
        return format.span.fault("the format of a type or an attribute must start with `<` and end with `>`");
    }
    Ok(template)
}

fn verify(
    cx: &Context,
    owner: &Owner,
    declared: &[Parameter],
    conditions: &[(Clause, String)],
    given: &[Param],
) -> Result<(), String> {
    let each = declared.iter().chain(declared.last().into_iter().cycle());
    for (param, value) in each.zip(given) {
        if let (Some(types), Some(ty)) = (param.types.as_ref().and_then(|types| types.get()), value.as_type())
            && !types.contains(cx, ty)
        {
            return Err(format!("'{}' must be {}, but got '{}'", param.name, types.description(), cx.display(ty)));
        }
    }
    match conditions.iter().find(|(condition, _)| !condition.holds_for_params(cx, owner, given)) {
        Some((_, message)) => Err(message.clone()),
        None => Ok(()),
    }
}
