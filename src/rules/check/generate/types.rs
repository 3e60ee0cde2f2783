//! Guesses the types of a sample's op.

use super::{Generator, Guess};
use crate::ops::{Arity, Bindings, Group, Signature, TypeChoice, TypeRule, share_out};
use crate::rules::check::casts::type_params;
use crate::rules::check::outline::Outline;
use crate::rules::parts;
use crate::rules::program::Register;
use crate::rules::term::Term;
use crate::{Mnemonic, OpDef, Param, ParametricDef, Type, text};

/// The integers that are tried as parameters. Those that stand twice are drawn more often.
const INT_PARAMS: [i64; 9] = [0, 1, 1, 2, 2, 3, 4, 8, -1];

impl Generator<'_> {
    /// The type that the value in a register has or must have, if that is settled.
    pub(super) fn known_type(&self, outline: &Outline, register: Option<Register>) -> Option<Type> {
        let leader = outline.leader(register?);
        if let Some(&value) = self.draft.values.get(&leader) {
            return Some(self.draft.sample.values[value].0);
        }
        if let Some(&ty) = self.draft.expected.get(&leader) {
            return Some(ty);
        }
        let held = outline.of(leader).ty?;
        match outline.of(held).literal {
            _ if let Some(&ty) = self.draft.types.get(&outline.leader(held)) => Some(ty),
            Some(Term::Type(ty)) => Some(ty),
            _ => None,
        }
    }

    /// One guess at an op. If it is not in the pattern it has no `register`, and `result` may give its type.
    pub(super) fn guess(
        &mut self,
        outline: &Outline,
        def: &OpDef,
        register: Option<Register>,
        operands: &[Option<Register>],
        result: Option<Type>,
    ) -> Option<Guess> {
        let cx = self.cx;
        let signature = def.compiled(cx);
        let attrs = self.dictionary(outline, def, register)?;
        let ranges = share_out(signature.operands.iter().map(|group| group.arity), operands.len())?;
        let groups =
            signature.operands.iter().zip(&ranges).flat_map(|(group, range)| range.clone().map(move |_| group));
        let mut places =
            Vec::from_iter(groups.zip(operands).map(|(group, &operand)| (group, self.known_type(outline, operand))));
        let mut first_result = result.or_else(|| self.known_type(outline, register));
        for group in signature.results.iter().filter(|group| group.arity == Arity::One || signature.results.len() == 1)
        {
            places.push((group, first_result.take()));
        }

        let known = Vec::from_iter(places.iter().filter_map(|place| place.1));
        let mut likely = Vec::from_iter(known.iter().flat_map(|&ty| [ty; 3]));
        likely.extend(known.iter().flat_map(|&ty| type_params(cx, ty)).flat_map(|ty| [ty; 3]));
        likely.extend([self.theme[0], self.theme[0], self.theme[1], self.theme[1], self.theme[2]]);
        let focus = self.pick(&likely);
        let mut bindings = Bindings::default();
        // Types that are known bind the signature's variables first, and those that follow from others come last.
        for round in 0..3 {
            for (group, ty) in &mut places {
                let own_round = if matches!(group.rule, TypeRule::Of(..)) { 2 } else { 1 };
                if round == own_round && ty.is_none() {
                    let required = signature.resolve(cx, &group.rule, &bindings, attrs);
                    *ty = required.or_else(|| self.type_for(signature, group, focus, &bindings));
                }
                if let TypeRule::Var(var) = group.rule {
                    bindings[var] = bindings[var].or(*ty);
                    signature.unpack(cx, &mut bindings);
                }
            }
        }
        let mut types: Vec<Type> = places.iter().map(|place| place.1).collect::<Option<_>>()?;
        let mut results = types.split_off(operands.len());
        if parts::has_regions(cx, def) && parts::gives_what_it_yields(cx, def) {
            // A loop's results are like the values that it starts with, and a branch may have any.
            match signature.operands.last().zip(ranges.last()) {
                Some((group, range)) if group.arity == Arity::Variadic => results = types[range.clone()].to_vec(),
                _ => results = results.repeat(self.pick(&[1, 1, 1, 2, 0])),
            }
        }
        Some(Guess { kind: def.kind(), attrs, operands: types, results })
    }

    fn type_for(&mut self, signature: &Signature, group: &Group, focus: Type, bindings: &Bindings) -> Option<Type> {
        let set = match &group.rule {
            TypeRule::Var(var) => &signature.vars[*var].set,
            TypeRule::In(set) => set,
            _ => return None,
        };
        if let Some(built) = set.pattern.as_ref().and_then(|pattern| pattern.build(self.cx, bindings)) {
            return Some(built);
        }
        if self.rng.u8(..3) > 0 && set.contains(self.cx, focus) {
            return Some(focus);
        }
        let mut allowed = Vec::from_iter(self.theme.iter().copied().filter(|&ty| set.contains(self.cx, ty)));
        for choice in set.choices() {
            match choice {
                TypeChoice::Fixed(_, ty) => allowed.push(*ty),
                TypeChoice::Dialect(name, mnemonic) => allowed.extend(self.dialect_type(name, *mnemonic)),
                TypeChoice::Named(_) => {}
            }
        }
        self.rng.choice(allowed)
    }

    /// One of a dialect's types of this name.
    fn dialect_type(&mut self, name: &str, mnemonic: Mnemonic) -> Option<Type> {
        match self.params(self.cx.type_def(mnemonic)?) {
            Some(params) => Some(self.cx.dialect_type(mnemonic, &params)),
            None => text::parse_type(self.cx, &format!("!{}", name.trim_start_matches('!'))).ok(),
        }
    }

    /// Valid parameters for a type or an attribute, if its template says what they are.
    pub(super) fn params(&mut self, def: &ParametricDef) -> Option<Vec<Param>> {
        let scalars = [0, 1].map(|index| self.theme[index].element(self.cx));
        let choices = def.param_choices(&scalars, &INT_PARAMS)?;
        let mut draw = || choices.iter().map(|choices| self.rng.choice(choices).cloned()).collect::<Option<Vec<_>>>();
        let mut drawn = (0..4).map_while(|_| draw());
        drawn.find(|params| !params.is_empty() && def.check_params(self.cx, params).is_ok())
    }
}
