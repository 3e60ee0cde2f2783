//! Reads the names of values, and ties each use to its definition, which may come later.

use super::Parser;
use super::names::Binding;
use crate::{Error, Loc, Result, Type, Value};

/// The name of a value, such as `%x` or `%x#1`, which [`Parser::resolve`] turns into the value.
#[derive(Clone, Copy, Debug)]
pub struct Operand<'a> {
    /// A slice of the source, which also gives its position.
    pub(super) name: &'a str,
    pub(super) number: u32,
}

/// An argument of a region's entry block, as the op's own syntax declares it.
#[derive(Clone, Copy, Debug)]
pub struct Argument<'a> {
    pub(super) name: Operand<'a>,
    pub(super) ty: Type,
    pub(super) loc: Option<Loc>,
}

impl<'a> Argument<'a> {
    /// The argument with this name and type.
    pub fn new(name: Operand<'a>, ty: Type) -> Self {
        Self { name, ty, loc: None }
    }
}

impl<'a> Parser<'a> {
    /// The position of `token`, which is a slice of the source.
    #[inline]
    pub(super) fn pos_of(&self, token: &str) -> usize {
        token.as_ptr().addr() - self.text.as_ptr().addr()
    }

    /// Reads `%name` or `%name#number`.
    #[inline(always)]
    pub fn operand(&mut self) -> Result<Operand<'a>> {
        let name = self.prefixed(b'%', "SSA operand")?;
        if self.peek() != b'#' || !self.byte(self.pos + 1).is_ascii_digit() {
            return Ok(Operand { name, number: 0 });
        }
        self.pos += 1;
        Ok(Operand { name, number: self.integer()? })
    }

    /// Reads any number of operands with commas between them.
    pub fn operands(&mut self) -> Result<Vec<Operand<'a>>> {
        let mut operands = Vec::new();
        while if operands.is_empty() { self.at("%") } else { self.eat_comma_before(|p| p.at("%")) } {
            operands.push(self.operand()?);
        }
        Ok(operands)
    }

    /// The value that an operand names, which must have type `ty`. Its definition may come later.
    #[inline]
    pub fn resolve(&mut self, operand: Operand<'a>, ty: Type) -> Result<Value> {
        let value = match self.scope.values.get(operand.name) {
            Some(binding) if operand.number == 0 => binding.first,
            Some(binding) => self.nth(binding, operand)?,
            None => self.placeholder(operand, ty),
        };
        if self.scope.body.ty(value) == ty { Ok(value) } else { Err(self.other_type(operand, value, ty)) }
    }

    /// The value that an operand names, if its definition has been read.
    #[inline]
    pub fn defined_value(&self, operand: Operand<'_>) -> Option<Value> {
        let binding = self.scope.values.get(operand.name)?;
        if operand.number == 0 { Some(binding.first) } else { self.nth(binding, operand).ok() }
    }

    #[cold]
    fn placeholder(&mut self, operand: Operand<'a>, ty: Type) -> Value {
        let scope = &mut self.scope;
        let uses = scope.forward.entry(operand.name).or_default();
        uses.entry(operand.number).or_insert_with(|| (operand, scope.body.placeholder(ty))).1
    }

    #[cold]
    fn other_type(&self, operand: Operand<'_>, value: Value, ty: Type) -> Error {
        let (cx, body) = (self.cx, &self.scope.body);
        let (name, wanted, had) = (operand.name, cx.display(ty), cx.display(body.ty(value)));
        let message = format!("use of value '{name}' expects different type than prior uses: '{wanted}' vs '{had}'");
        let first_use = self.scope.forward.get(name).and_then(|uses| uses.get(&operand.number));
        let prior = first_use.map_or(body.value_loc(value), |first| self.loc_at(self.pos_of(first.0.name)));
        self.error_at(self.pos_of(name), message).note(cx, prior, "prior use here")
    }

    fn nth(&self, binding: Binding, operand: Operand<'_>) -> Result<Value> {
        let body = &self.scope.body;
        match body.as_result(binding.first) {
            _ if operand.number >= binding.count => {
                Err(self.error_at(self.pos_of(operand.name), "reference to invalid result number"))
            }
            Some((op, index)) => Ok(body.result(op, index + operand.number as usize)),
            None => Ok(binding.first),
        }
    }

    /// [Resolves](Self::resolve) each operand with its type. There must be as many of one as of the other.
    pub fn resolve_all(&mut self, operands: &[Operand<'a>], types: &[Type]) -> Result<Vec<Value>> {
        if operands.len() != types.len() {
            let pos = operands.first().map_or(self.current.start, |first| self.pos_of(first.name));
            return Err(self.count_mismatch(pos, operands.len(), types.len()));
        }
        operands.iter().zip(types).map(|(&operand, &ty)| self.resolve(operand, ty)).collect()
    }

    #[cold]
    pub(in crate::text) fn count_mismatch(&self, pos: usize, operands: usize, types: usize) -> Error {
        self.error_at(
            pos,
            format_args!("number of operands and types do not match: got {operands} operands and {types} types"),
        )
    }

    /// Reads `%a, %b : i32, f32`, if an operand is next.
    pub fn typed_operands(&mut self) -> Result<Vec<Value>> {
        let operands = self.operands()?;
        if operands.is_empty() {
            return Ok(Vec::new());
        }
        self.expect(":")?;
        let types = self.types()?;
        self.resolve_all(&operands, &types)
    }

    /// Reads `%name: type`, and a location if one follows.
    pub fn argument(&mut self) -> Result<Argument<'a>> {
        let (name, ty) = (self.operand()?, self.colon_type()?);
        self.located(name, ty)
    }

    /// Reads `%name`, and a location if one follows, for an argument whose type the syntax implies.
    pub fn argument_of_type(&mut self, ty: Type) -> Result<Argument<'a>> {
        let name = self.operand()?;
        self.located(name, ty)
    }

    pub(in crate::text) fn located(&mut self, name: Operand<'a>, ty: Type) -> Result<Argument<'a>> {
        let own = self.loc_at(self.pos_of(name.name));
        Ok(Argument { name, ty, loc: Some(self.trailing_location()?.unwrap_or(own)) })
    }

    /// Gives a name its values, until the end of the region.
    #[inline(always)]
    pub(super) fn define(&mut self, name: &'a str, binding: Binding) -> Result<()> {
        if let Err(first) = self.scope.values.define(name, binding) {
            return Err(self.redefinition(name, first));
        }
        if self.scope.forward.is_empty() { Ok(()) } else { self.settle_earlier_uses(name, binding) }
    }

    #[cold]
    fn redefinition(&self, name: &str, first: &str) -> Error {
        let error = self.error_at(self.pos_of(name), format_args!("redefinition of SSA value '{name}'"));
        error.note(self.cx, self.loc_at(self.pos_of(first)), "previously defined here")
    }

    #[cold]
    fn settle_earlier_uses(&mut self, name: &'a str, binding: Binding) -> Result<()> {
        for (operand, placeholder) in self.scope.forward.remove(name).unwrap_or_default().into_values() {
            let (cx, value) = (self.cx, self.nth(binding, operand)?);
            let (defined, used) = (self.scope.body.ty(value), self.scope.body.ty(placeholder));
            if defined != used {
                let message =
                    format!("definition of SSA value '{name}#{}' has type '{}'", operand.number, cx.display(defined));
                let note = format!("previously used here with type '{}'", cx.display(used));
                return Err(self.error_at(self.pos_of(name), message).note(
                    cx,
                    self.loc_at(self.pos_of(operand.name)),
                    note,
                ));
            }
            self.scope.body.replace_uses(placeholder, value);
        }
        Ok(())
    }
}
