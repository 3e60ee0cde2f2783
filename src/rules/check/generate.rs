//! Draws samples for a rule. The ops follow its pattern, and types and attributes are guessed until each op verifies.

use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::Checker;
use super::numbers::theme;
use super::outline::Outline;
use super::sample::{Constant, Op, Origin, Sample};
use crate::analysis::Bits;
use crate::eval::Datum;
use crate::ops::{Arity, AttrDecl, AttrRule, Bindings, Group, Signature, TypeChoice, TypeRule, share_out};
use crate::rules::machine::graph::Ir;
use crate::rules::machine::{Machine, Scratch};
use crate::rules::parts::{self, AttrSpec, Form};
use crate::rules::program::{ROOT, Register, Rule};
use crate::rules::term::Term;
use crate::{Attr, Body, Context, OpDef, OpKind, Type, View, text};

/// How many guesses one op gets.
const GUESSES: usize = 24;

/// An op's kind, attributes, operand types and result types.
type Guess = (OpKind, Attr, Vec<Type>, Vec<Type>);

pub(super) struct Generator<'a> {
    checker: &'a Checker,
    cx: &'a Context,
    rule: &'a Rule,
    rng: Rng,
    /// Widths that the rule may be about.
    widths: Vec<u32>,
    verified: FxHashMap<Guess, bool>,
    /// The types that the current sample draws on; the first three are the likeliest.
    theme: Vec<Type>,
    sample: Sample,
    /// What the current sample has put in each register: a value, a type, an attribute or a constant's number.
    values: FxHashMap<Register, usize>,
    types: FxHashMap<Register, Type>,
    attrs: FxHashMap<Register, Attr>,
    constants: Vec<Option<Register>>,
}

impl<'a> Generator<'a> {
    pub(super) fn new(checker: &'a Checker, rule: &'a Rule, rng: Rng, mentioned: &[Datum]) -> Self {
        let widths = mentioned
            .iter()
            .filter_map(|number| number.as_int()?.to_u64()?.try_into().ok())
            .filter(|width| (2..=128).contains(width))
            .collect();
        let (verified, theme, sample, values, types, attrs, constants) = Default::default();
        Self {
            checker,
            cx: &checker.rules.cx,
            rule,
            rng,
            widths,
            verified,
            theme,
            sample,
            values,
            types,
            attrs,
            constants,
        }
    }

    pub(super) fn draw(&mut self) -> Option<Sample> {
        (self.sample, self.values, self.types, self.attrs, self.constants) = Default::default();
        let outline = Outline::new(self.rule, &mut self.rng);
        self.theme = theme(self.cx, &mut self.rng, &self.widths);
        let results = self.op(&outline, self.rule.root.kind()?, ROOT, 0)?.len();
        self.sample.unused = (results > 1 && self.rng.bool()).then(|| self.rng.usize(..results));
        Some(std::mem::take(&mut self.sample))
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())]
    }

    /// Adds an op and those below it, and gives its results.
    fn op(&mut self, outline: &Outline, kind: OpKind, register: Register, depth: usize) -> Option<Vec<usize>> {
        let def = self.cx.op_def(kind).filter(|def| !parts::has_regions(self.cx, def) && depth < 100)?;
        let operands = self.operand_registers(outline, def, register);
        for &operand in operands.iter().flatten() {
            if let Some((kind, result, op)) =
                outline.of(operand).definition.filter(|_| !self.values.contains_key(&outline.leader(operand)))
            {
                let value = *self.op(outline, kind, op, depth + 1)?.get(result.unwrap_or(0) as usize)?;
                self.values.insert(outline.leader(operand), value);
            }
        }
        let (_, attrs, operand_types, result_types) = (0..GUESSES)
            .find_map(|_| self.guess(outline, def, register, &operands).filter(|guess| self.verifies(guess)))?;
        for &(key, held) in &outline.of(register).attrs {
            self.attrs.extend(attrs.get(self.cx, self.cx.str(key)).map(|attr| (outline.leader(held), attr)));
        }
        for (held, &ty) in
            operands.iter().copied().zip(&operand_types).chain([Some(register)].into_iter().zip(&result_types))
        {
            self.types.extend(held.and_then(|held| outline.of(held).ty).map(|held| (outline.leader(held), ty)));
        }
        let operands = operands
            .iter()
            .zip(operand_types)
            .map(|(&operand, ty)| self.operand(outline, def, operand, ty))
            .collect::<Option<_>>()?;
        Some(self.push_op(kind, attrs, operands, &result_types))
    }

    fn push_op(&mut self, kind: OpKind, attrs: Attr, operands: Vec<usize>, types: &[Type]) -> Vec<usize> {
        let results = Vec::from_iter(types.iter().map(|&ty| self.sample.push(ty, Origin::Result)));
        self.sample.ops.push(Op { kind, attrs, operands, results: results.clone() });
        results
    }

    /// The register of each operand, or none for one that `...` or a missing list leaves open.
    fn operand_registers(&mut self, outline: &Outline, def: &OpDef, register: Register) -> Vec<Option<Register>> {
        let (least, most) = parts::counts(&def.compiled(self.cx).operands);
        let count = self.rng.usize(least..=most.unwrap_or(least + 4));
        let Some(given) = outline.of(register).operands else { return vec![None; count] };
        let mut registers = Vec::from_iter((given.first..given.first + given.count).map(Some));
        if let Some(rest) = given.rest.map(|rest| rest as usize) {
            registers.splice(rest..=rest, vec![None; (count + 1).saturating_sub(given.count as usize)]);
        }
        registers
    }

    fn guess(
        &mut self,
        outline: &Outline,
        def: &OpDef,
        register: Register,
        operands: &[Option<Register>],
    ) -> Option<Guess> {
        let (cx, signature) = (self.cx, def.compiled(self.cx));
        let attrs = self.dictionary(outline, def, register)?;
        let ranges = share_out(signature.operands.iter().map(|group| group.arity), operands.len())?;
        let groups = signature.operands.iter().zip(ranges).flat_map(|(group, range)| range.map(move |_| group));
        let results =
            signature.results.iter().filter(|group| group.arity == Arity::One || signature.results.len() == 1);
        let result_registers = [Some(register)].into_iter().chain(std::iter::repeat(None));
        let known = |register: Option<Register>| {
            let made = self.values.get(&outline.leader(register?)).map(|&value| self.sample.values[value].0);
            let held = outline.of(register?).ty;
            let literal = || if let Some(Term::Type(ty)) = outline.of(held?).literal { Some(ty) } else { None };
            made.or_else(|| self.types.get(&outline.leader(held?)).copied()).or_else(literal)
        };
        let places = groups.zip(operands.iter().copied()).chain(results.zip(result_registers));
        let mut places = Vec::from_iter(places.map(|(group, register)| (group, known(register))));
        let mut likely = Vec::from_iter(places.iter().filter_map(|place| place.1).flat_map(|ty| [ty; 3]));
        likely.extend([self.theme[0], self.theme[0], self.theme[1], self.theme[1], self.theme[2]]);
        let (focus, mut bindings) = (self.pick(&likely), Bindings::default());
        // Types that are known bind the signature's variables first, and those that follow from others come last.
        for round in 0..3 {
            for (group, ty) in &mut places {
                if round == if matches!(group.rule, TypeRule::Of(..)) { 2 } else { 1 } {
                    *ty = ty
                        .or_else(|| signature.resolve(cx, &group.rule, &bindings, attrs))
                        .or_else(|| self.type_for(signature, group, focus));
                }
                if let TypeRule::Var(var) = group.rule {
                    bindings[var] = bindings[var].or(*ty);
                }
            }
        }
        let mut types: Vec<Type> = places.iter().map(|place| place.1).collect::<Option<_>>()?;
        let results = types.split_off(operands.len());
        Some((def.kind(), attrs, types, results))
    }

    fn type_for(&mut self, signature: &Signature, group: &Group, focus: Type) -> Option<Type> {
        let set = match &group.rule {
            TypeRule::Var(var) => &signature.vars[*var].set,
            TypeRule::In(set) => set,
            _ => return None,
        };
        if self.rng.u8(..3) > 0 && set.contains(self.cx, focus) {
            return Some(focus);
        }
        let named = set.choices().filter_map(|choice| match choice {
            TypeChoice::Fixed(_, ty) => Some(*ty),
            TypeChoice::Dialect(name, _) => {
                text::parse_type(self.cx, &format!("!{}", name.trim_start_matches('!'))).ok()
            }
            TypeChoice::Named(_) => None,
        });
        let allowed = Vec::from_iter(self.theme.iter().copied().filter(|&ty| set.contains(self.cx, ty)).chain(named));
        self.rng.choice(allowed)
    }

    fn verifies(&mut self, guess: &Guess) -> bool {
        if let Some(&known) = self.verified.get(guess) {
            return known;
        }
        let mut alone = Sample::default();
        let operands = guess.2.iter().map(|&ty| alone.push(ty, Origin::Input)).collect();
        let results = guess.3.iter().map(|&ty| alone.push(ty, Origin::Result)).collect();
        alone.ops.push(Op { kind: guess.0, attrs: guess.1, operands, results });
        let verifies =
            alone.instantiate(self.cx, &[]).is_some_and(|mut instance| self.checker.verify(&mut instance).is_ok());
        self.verified.insert(guess.clone(), verifies);
        verifies
    }

    /// Runs `work` on a machine that has no IR, for the way that it reads literals.
    fn with_machine<T>(&self, work: impl FnOnce(&mut Machine) -> T) -> T {
        let body = Body::new(self.cx);
        let graph = Ir { view: View::new(&body), converter: None };
        Scratch::with(|scratch| work(&mut Machine::new(&graph, self.rule, Term::None, scratch)))
    }

    fn dictionary(&mut self, outline: &Outline, def: &OpDef, register: Register) -> Option<Attr> {
        let (cx, named, declared) = (self.cx, &outline.of(register).attrs, &def.compiled(self.cx).attrs);
        let mut entries = Vec::new();
        for key in declared
            .iter()
            .map(|decl| decl.name)
            .chain(named.iter().map(|entry| entry.0).filter(|&key| declared.iter().all(|decl| decl.name != key)))
        {
            let (spec, decl) = (
                AttrSpec::of_op(cx, def, cx.str(key)).unwrap_or(AttrSpec::FREE),
                declared.iter().find(|decl| decl.name == key),
            );
            let held = named.iter().find(|entry| entry.0 == key).map(|entry| outline.leader(entry.1));
            let attr = match held.map(|held| (self.attrs.get(&held), &outline.of(held).literal)) {
                Some((Some(&earlier), _)) => Some(earlier),
                Some((_, Some(Term::None))) => None,
                Some((_, Some(literal))) => Some(self.with_machine(|machine| machine.attribute(literal, spec))?),
                _ if decl.is_none_or(|decl| decl.optional) && self.rng.u8(..if held.is_some() { 6 } else { 3 }) < 2 => {
                    None
                }
                _ => self.attribute(
                    spec,
                    decl,
                    held.and_then(|held| outline.of(held).items)
                        .filter(|items| items.rest.is_none())
                        .map(|items| items.count),
                ),
            };
            entries.extend(attr.filter(|&attr| Some(attr) != spec.default).map(|attr| (key, attr)));
        }
        Some(cx.dict_attr(entries))
    }

    fn attribute(&mut self, spec: AttrSpec, decl: Option<&AttrDecl>, length: Option<u32>) -> Option<Attr> {
        let cx = self.cx;
        if let Some(cases) = spec.cases() {
            let values = Vec::from_iter(cases.values());
            let (one, other) = (self.pick(&values), self.pick(&values));
            let case = if self.rng.bool() && cases.spells(one | other) { one | other } else { one };
            return self.with_machine(|machine| machine.attribute(&Term::Case(case, cases), spec));
        }
        let length = length.unwrap_or_else(|| self.pick(&[1, 1, 1, 2, 2, 3]));
        let numbers = Vec::from_iter((0..length.max(1)).map(|_| self.pick(&[0, 0, 1, 1, 2, 3])));
        let (number, numbers, ty) = (numbers[0], &numbers[..length as usize], self.theme[self.rng.usize(..3)]);
        match spec.form {
            Form::Unit => return Some(Attr::UNIT),
            Form::Int(ty) => return Some(cx.int_attr(ty, number)),
            Form::IntArray(ty) => return Some(cx.int_array_attr(ty, numbers.iter().copied())),
            _ => {}
        }
        let array = |ty| cx.array_attr(&Vec::from_iter(numbers.iter().map(|&number| cx.int_attr(ty, number))));
        let typed = self.with_machine(|machine| machine.constant(&Term::Number(number.into()), ty));
        let forms = [
            array(Type::I32),
            array(Type::I64),
            cx.int_attr(Type::I32, number),
            cx.type_attr(ty),
            cx.string_attr("a"),
            Attr::UNIT,
        ];
        let suits = |&attr: &Attr| {
            decl.is_none_or(|decl| matches!(&decl.rule, AttrRule::Named(constraint) if (constraint.check)(cx, attr)))
        };
        self.rng.choice(Vec::from_iter(forms.into_iter().chain(typed).filter(suits)))
    }

    /// The value for an operand of `user`, which is made now unless an earlier op has it too.
    fn operand(&mut self, outline: &Outline, user: &OpDef, register: Option<Register>, ty: Type) -> Option<usize> {
        let register = register.map(|register| outline.leader(register));
        if let Some(&value) = register.and_then(|register| self.values.get(&register)) {
            return (self.sample.values[value].0 == ty).then_some(value);
        }
        let value = match register.and_then(|register| outline.of(register).scalar) {
            Some(scalar) => match &outline.of(scalar).literal {
                Some(literal) => {
                    let datum = self.with_machine(|machine| machine.number_of_type(literal, ty))?;
                    self.sample.push(ty, Origin::Constant(user.kind(), Constant::Fixed(datum)))
                }
                None => self.constant(user, Some(outline.leader(scalar)), ty)?,
            },
            None => self.free_value(user, ty)?,
        };
        self.values.extend(register.map(|register| (register, value)));
        Some(value)
    }

    fn constant(&mut self, user: &OpDef, scalar: Option<Register>, ty: Type) -> Option<usize> {
        Datum::zero(self.cx, ty)?;
        let earlier = self.constants.iter().position(|&other| other.is_some() && other == scalar);
        if earlier.is_some_and(|index| self.sample.constant_types(self.cx)[index] != ty.element(self.cx)) {
            return None;
        }
        self.constants.extend(earlier.is_none().then_some(scalar));
        Some(
            self.sample.push(
                ty,
                Origin::Constant(user.kind(), Constant::Variable(earlier.unwrap_or(self.constants.len() - 1))),
            ),
        )
    }

    /// Mostly an input. For a rule that may look at its values, at times an earlier one, a constant or a masked input.
    fn free_value(&mut self, user: &OpDef, ty: Type) -> Option<usize> {
        let twin = self.sample.values.iter().rposition(|value| *value == (ty, Origin::Input));
        match self.rng.u8(..10) {
            0 if twin.is_some() && self.rule.steps.len() > self.rule.first_guard => twin,
            1 if self.rule.uses.definitions => self.constant(user, None, ty),
            2..6 if self.rule.uses.definitions => {
                let input = self.sample.push(ty, Origin::Input);
                let masked = self.mask(user, Bits::And, input).unwrap_or(input);
                Some(self.rng.bool().then(|| self.mask(user, Bits::Or, masked)).flatten().unwrap_or(masked))
            }
            _ => Some(self.sample.push(ty, Origin::Input)),
        }
    }

    /// Combines a value with a constant, by an op of the user's dialect that has this effect on bits.
    fn mask(&mut self, user: &OpDef, effect: Bits, value: usize) -> Option<usize> {
        let (cx, ty) = (self.cx, self.sample.values[value].0);
        let dialect = |def: &OpDef| def.dialect(cx).map(|dialect| dialect.name());
        let mut defs =
            cx.op_defs().iter().filter(|def| def.interface() == Some(&effect) && dialect(def) == dialect(user));
        let def = defs.find(|def| self.verifies(&(def.kind(), Attr::EMPTY_DICT, vec![ty, ty], vec![ty])))?;
        let mask = self.constant(def, None, ty)?;
        self.push_op(def.kind(), Attr::EMPTY_DICT, vec![value, mask], &[ty]).pop()
    }
}
