//! The syntax that function-like ops share.

use super::{Argument, Parser, Printer};
use crate::{Attr, AttrKind, Context, NewOp, OpId, Result, Type, View};

const VISIBILITIES: [&str; 3] = ["public", "private", "nested"];
const SHOWN: [&str; 5] = ["sym_name", "function_type", "arg_attrs", "res_attrs", "sym_visibility"];

pub(super) fn parse(p: &mut Parser<'_>, op: NewOp) -> Result<NewOp> {
    let cx = p.cx();
    let visibility = VISIBILITIES.into_iter().find(|keyword| p.eat(keyword));
    let (op, args) = p.signature(op.attr("sym_visibility", visibility.map(|keyword| cx.string_attr(keyword))))?;
    let start = p.pos();
    let dict = p.attr_dict_with_keyword()?;
    if let Some(key) = ["sym_name", "function_type", "sym_visibility"].iter().find(|key| dict.get(cx, key).is_some()) {
        let message = format!(
            "'{key}' is an inferred attribute and should not be specified in the explicit attribute dictionary"
        );
        return Err(p.error_at(start, message));
    }
    p.function_body(op.attrs(dict), &args)
}

pub(super) fn print(p: &mut Printer<'_>, view: View<'_>, op: OpId) -> Option<()> {
    let cx = view.cx();
    let inner = view.inner(op)?;
    if let Some(visibility) = view.attr(op, "sym_visibility") {
        p.text(" ").text(visibility.as_str(cx).filter(|keyword| VISIBILITIES.contains(keyword))?);
    }
    let (inputs, _) = view.attr(op, "function_type")?.as_type(cx)?.as_function(cx)?;
    if inner.entry(inner.root()).is_some_and(|entry| inner.args(entry).len() != inputs.len()) {
        return None;
    }
    p.text(" ").signature(view, op)?;
    p.attr_dict_with_keyword(view.attrs(op), &SHOWN).function_body(view, op)
}

/// The inputs or the results of a function, as they are read.
#[derive(Default)]
struct Entries {
    types: Vec<Type>,
    dicts: Vec<Attr>,
}

impl Entries {
    fn read(&mut self, p: &mut Parser<'_>) -> Result<Type> {
        let ty = p.ty()?;
        self.types.push(ty);
        self.dicts.push(p.attr_dict()?);
        Ok(ty)
    }

    fn attrs(&self, cx: &Context) -> Option<Attr> {
        self.dicts.iter().any(|&dict| dict != Attr::EMPTY_DICT).then(|| cx.array_attr(&self.dicts))
    }
}

impl<'a> Parser<'a> {
    /// Reads `@name(%a: i32 {...}) -> (i32 {...})` into the attributes `sym_name`, `function_type`, `arg_attrs` and
    /// `res_attrs`. Also gives the arguments, unless they are written as bare types.
    pub fn signature(&mut self, op: NewOp) -> Result<(NewOp, Vec<Argument<'a>>)> {
        let cx = self.cx();
        let name = self.symbol_name()?;
        let mut args = Vec::new();
        let mut inputs = Entries::default();
        let mut results = Entries::default();
        self.delimited("(", ")", |p| {
            let is_named = if inputs.types.is_empty() { p.at("%") } else { !args.is_empty() };
            if !is_named {
                inputs.read(p)?;
                return p.trailing_location().map(drop);
            }
            let name = p.operand()?;
            p.expect(":")?;
            let ty = inputs.read(p)?;
            p.located(name, ty).map(|arg| args.push(arg))
        })?;
        match self.eat("->") {
            true if self.at("(") => self.delimited("(", ")", |p| results.read(p).map(drop))?,
            true => results.types.push(self.ty()?),
            false => {}
        }
        let ty = cx.type_attr(cx.function_type(&inputs.types, &results.types));
        let op = op.attr("sym_name", name).attr("function_type", ty);
        Ok((op.attr("arg_attrs", inputs.attrs(cx)).attr("res_attrs", results.attrs(cx)), args))
    }

    /// Reads a function's body, if `{` is next.
    pub fn function_body(&mut self, op: NewOp, args: &[Argument<'a>]) -> Result<NewOp> {
        if !self.at("{") {
            return Ok(op);
        }
        let start = self.pos();
        self.expect("{")?;
        if self.at("}") {
            return Err(self.error_at(start, "expected non-empty function body"));
        }
        self.reset(start);
        Ok(op.inner(self.isolated_region(args)?))
    }
}

/// The dictionary of each of `count` inputs or results, or none at all. `None` if `attrs` is anything else.
fn dictionaries(cx: &Context, attrs: Option<Attr>, count: usize) -> Option<&[Attr]> {
    let Some(attrs) = attrs else { return Some(&[]) };
    let are_dicts = |items: &&[Attr]| items.iter().all(|item| matches!(item.kind(cx), AttrKind::Dict(_)));
    attrs.as_array(cx).filter(|items| items.len() == count).filter(are_dicts)
}

impl Printer<'_> {
    /// Writes what [`Parser::signature`] reads. `None` if the op's attributes or its entry block do not fit it. The
    /// entry block may have further arguments.
    pub fn signature(&mut self, view: View<'_>, op: OpId) -> Option<()> {
        let cx = view.cx();
        let inner = view.inner(op)?;
        let (inputs, results) = view.attr(op, "function_type")?.as_type(cx)?.as_function(cx)?;
        let input_dicts = dictionaries(cx, view.attr(op, "arg_attrs"), inputs.len())?;
        let result_dicts = dictionaries(cx, view.attr(op, "res_attrs"), results.len())?;
        let dict = |dicts: &[Attr], index: usize| dicts.get(index).copied().unwrap_or(Attr::EMPTY_DICT);
        let list = |p: &mut Self, types: &[Type], dicts: &[Attr]| {
            p.separated(types.iter().enumerate(), |p, (index, &ty)| _ = p.ty(ty).attr_dict(dict(dicts, index), &[]));
        };
        self.symbol_name(view.attr(op, "sym_name")?.as_str(cx)?).text("(");
        if let Some(entry) = inner.entry(inner.root()) {
            let args = inner.args(entry).get(..inputs.len())?;
            if args.iter().zip(inputs).any(|(&arg, &ty)| inner.ty(arg) != ty) {
                return None;
            }
            self.inside(view, op, |p, inner| {
                p.separated(args.iter().enumerate(), |p, (index, &arg)| {
                    p.argument_with(&inner, arg, dict(input_dicts, index));
                });
                Some(())
            })?;
        } else {
            list(self, inputs, input_dicts);
        }
        self.text(")");
        if result_dicts.iter().all(|&dict| dict == Attr::EMPTY_DICT) {
            self.arrow_types(results);
        } else {
            list(self.text(" -> ("), results, result_dicts);
            self.text(")");
        }
        Some(())
    }

    /// Writes a space and a function's body, unless that has no block.
    pub fn function_body(&mut self, view: View<'_>, op: OpId) -> Option<()> {
        self.inside(view, op, |p, inner| {
            if inner.entry(inner.root()).is_some() {
                p.text(" ").region(inner, inner.root(), false);
            }
            Some(())
        })
    }
}
