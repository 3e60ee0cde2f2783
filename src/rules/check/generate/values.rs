//! Makes the values that a sample's ops use, where the pattern does not say which op defines them.

use super::{GUESSES, Generator, Guess, MAX_DEPTH};
use crate::analysis::Bits;
use crate::eval::Datum;
use crate::rules::check::outline::Outline;
use crate::rules::check::sample::{Constant, Origin};
use crate::rules::program::Register;
use crate::{Attr, OpDef, OpKind, Traits, Type, TypeKind, builtin};

/// The most parts that an input is made of.
const MAX_PARTS: usize = 16;

/// Whether the lanes of a constant are all the same.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Lanes {
    Splat,
    Distinct,
}

impl Generator<'_> {
    /// The value for an operand of `user`, which is made now unless an earlier op has it too.
    pub(super) fn operand(
        &mut self,
        outline: &Outline,
        user: &OpDef,
        register: Option<Register>,
        ty: Type,
    ) -> Option<usize> {
        let Some(register) = register.map(|register| outline.leader(register)) else {
            return self.free_value(outline, user, ty);
        };
        if let Some(&value) = self.draft.values.get(&register) {
            return Some(value).filter(|&value| self.draft.sample.values[value].0 == ty);
        }
        let demands = outline.of(register);
        let value = match demands.scalar {
            Some(scalar) if let Some(literal) = &outline.of(scalar).literal => {
                let datum = self.with_machine(|machine| machine.number_of_type(literal, ty))?;
                self.draft.sample.push(ty, Origin::Constant(user.kind(), Constant::Fixed(datum)))
            }
            Some(scalar) => self.constant(user, Some(outline.leader(scalar)), ty, Lanes::Splat)?,
            None if demands.has_lanes => self.constant(user, None, ty, Lanes::Distinct)?,
            None => self.free_value(outline, user, ty)?,
        };
        self.draft.values.insert(register, value);
        Some(value)
    }

    /// A constant that varies from case to case. Those whose number is in one register are equal.
    fn constant(&mut self, user: &OpDef, scalar: Option<Register>, ty: Type, lanes: Lanes) -> Option<usize> {
        Datum::zero(self.cx, ty)?;
        let draft = &mut self.draft;
        let index = match draft.constants.iter().position(|&other| other.is_some() && other == scalar) {
            Some(index) if draft.sample.constant_types(self.cx)[index] != ty.element(self.cx) => return None,
            Some(index) => index,
            None => {
                draft.constants.push(scalar);
                draft.constants.len() - 1
            }
        };
        if lanes == Lanes::Distinct {
            draft.sample.lanewise.push(index);
        }
        Some(draft.sample.push(ty, Origin::Constant(user.kind(), Constant::Variable(index))))
    }

    /// Mostly an input. For a rule that may look at its values, at times an earlier one, a constant or a masked input.
    fn free_value(&mut self, outline: &Outline, user: &OpDef, ty: Type) -> Option<usize> {
        if !self.draft.open_regions.is_empty() {
            return self.value_in_region(outline, ty);
        }
        let twin = self.draft.sample.values.iter().rposition(|value| *value == (ty, Origin::Input));
        let has_guards = self.rule.steps.len() > self.rule.first_guard;
        match self.rng.u8(..10) {
            0 if twin.is_some() && has_guards => twin,
            1 if self.rule.uses.definitions => {
                let has_lanes = ty.element(self.cx) != ty;
                let lanes = if has_lanes && self.rng.bool() { Lanes::Distinct } else { Lanes::Splat };
                self.constant(user, None, ty, lanes)
            }
            2..6 if self.rule.uses.definitions => {
                let input = self.input(outline, ty)?;
                let masked = self.mask(user, Bits::And, input).unwrap_or(input);
                Some(self.rng.bool().then(|| self.mask(user, Bits::Or, masked)).flatten().unwrap_or(masked))
            }
            _ => self.input(outline, ty),
        }
    }

    /// A value that varies freely. Only numbers are drawn, so one of a dialect's type is made from those: by a cast
    /// from the parts that it holds, or else by an op of its dialect.
    pub(super) fn input(&mut self, outline: &Outline, ty: Type) -> Option<usize> {
        if self.draft.depth >= MAX_DEPTH {
            return None;
        }
        let maker = match ty.held(self.cx) {
            Some(parts) if parts.len() <= MAX_PARTS => {
                Some(Guess { kind: builtin::CAST, attrs: Attr::EMPTY_DICT, operands: parts, results: vec![ty] })
            }
            _ => self.constructor(outline, ty),
        };
        let Some(maker) = maker.filter(|_| self.draft.sample.values.len() < MAX_PARTS * MAX_PARTS) else {
            return Some(self.draft.sample.push(ty, Origin::Input));
        };
        self.draft.depth += 1;
        let operands = maker.operands.iter().map(|&part| self.input(outline, part)).collect::<Option<_>>()?;
        self.draft.depth -= 1;
        Some(self.push_value(&maker, operands))
    }

    /// An op of a type's own dialect that computes such a value from numbers.
    fn constructor(&mut self, outline: &Outline, ty: Type) -> Option<Guess> {
        let cx = self.cx;
        let TypeKind::Dialect(parametric) = ty.kind(cx) else { return None };
        let dialect = cx.type_def(parametric.mnemonic())?.name().split('.').next();
        let is_candidate = |def: &&OpDef| def.name().split('.').next() == dialect && def.can_evaluate();
        let candidates = Vec::from_iter(cx.op_defs().iter().filter(is_candidate));
        (0..GUESSES).find_map(|_| {
            let def = *self.rng.choice(&candidates)?;
            let operands = vec![None; def.compiled(cx).counts.operands.0];
            let guess = self.guess(outline, def, None, &operands, Some(ty))?;
            let is_of_numbers = !operands.is_empty() && guess.operands.iter().all(|&ty| Datum::zero(cx, ty).is_some());
            (is_of_numbers && guess.results == [ty] && self.verifies(&guess)).then_some(guess)
        })
    }

    /// An argument of an open region or an input, or more often the result of an op on two of those.
    fn value_in_region(&mut self, outline: &Outline, ty: Type) -> Option<usize> {
        let first = self.visible_value(outline, ty)?;
        if self.rng.u8(..3) == 0 {
            return Some(first);
        }
        let cx = self.cx;
        // Few ops can trap, and only those show that a rule runs a region where it must not.
        let may_trap = self.rng.u8(..3) == 0;
        let is_binary = |def: &&OpDef| {
            let computes = def.can_evaluate() && def.has(Traits::NO_EFFECT | Traits::ELEMENTWISE);
            computes && def.has(Traits::SPECULATABLE) != may_trap && def.compiled(cx).counts.operands.0 == 2
        };
        let kinds = Vec::from_iter(cx.op_defs().iter().filter(is_binary).map(OpDef::kind));
        let found =
            (0..GUESSES).find_map(|_| Some(binary(*self.rng.choice(&kinds)?, ty)).filter(|guess| self.verifies(guess)));
        let Some(guess) = found else { return Some(first) };
        let second = self.visible_value(outline, ty)?;
        Some(self.push_value(&guess, vec![first, second]))
    }

    fn visible_value(&mut self, outline: &Outline, ty: Type) -> Option<usize> {
        let sample = &self.draft.sample;
        let arguments =
            self.draft.open_regions.iter().flat_map(|&region| sample.regions[region].arguments.iter().flatten());
        let suitable = Vec::from_iter(arguments.copied().filter(|&value| sample.values[value].0 == ty));
        match self.rng.choice(suitable) {
            Some(argument) if self.rng.u8(..4) > 0 => Some(argument),
            _ => self.input(outline, ty),
        }
    }

    /// Combines a value with a constant, by an op of the user's dialect that has this effect on bits.
    fn mask(&mut self, user: &OpDef, effect: Bits, value: usize) -> Option<usize> {
        let cx = self.cx;
        let ty = self.draft.sample.values[value].0;
        let dialect = |def: &OpDef| def.dialect(cx).map(|dialect| dialect.name().to_owned());
        let mut defs =
            cx.op_defs().iter().filter(|def| def.interface() == Some(&effect) && dialect(def) == dialect(user));
        let def = defs.find(|def| self.verifies(&binary(def.kind(), ty)))?;
        let mask = self.constant(def, None, ty, Lanes::Splat)?;
        Some(self.push_value(&binary(def.kind(), ty), vec![value, mask]))
    }

    /// Adds an op with one result, and gives that.
    fn push_value(&mut self, guess: &Guess, operands: Vec<usize>) -> usize {
        let op = self.push_op(guess, operands);
        self.draft.sample.ops[op].results[0]
    }
}

fn binary(kind: OpKind, ty: Type) -> Guess {
    Guess { kind, attrs: Attr::EMPTY_DICT, operands: vec![ty, ty], results: vec![ty] }
}
