//! The bodies that named ops imply. A body is first a [`Recipe`], which can be built, or compared with a block.

use spirula::num::Float;
use spirula::text::Enum;
use spirula::{Attr, AttrKind, BlockId, Body, Context, NewOp, OpKind, Rewriter, Traits, Type, TypeKind, Value};
use spirula_arith as arith;
use spirula_math as math;

use crate::{ELEMENTWISE_KIND, INDEX, TYPE_FN, YIELD};

/// What an op computes from one element of each operand. Inputs are converted to the output's type unless it says else.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Payload {
    /// What its region says.
    Written,
    /// The input, as it is.
    Identity,
    Convert,
    /// A function of the inputs as they are.
    Apply(Function),
    /// The same, with the function in `kind`.
    OfKind,
    /// `out + a * b`
    MulAdd,
    /// `out + (a - a_zero) * (b - b_zero)`
    Quantized,
    /// `function(out, a)`
    Pool(Function),
    Random,
}

macro_rules! functions {
    ($($variant:ident = $keyword:literal),*) => {
        /// A function on scalars, in the order of `#linalg.elementwise_kind`.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd)]
        pub(crate) enum Function { $($variant),* }

        const FUNCTIONS: &[Function] = &[$(Function::$variant),*];
        const CASES: &[(&str, i64)] = &[$(($keyword, Function::$variant as i64)),*];
    };
}

functions! {
    Exp = "exp", Log = "log", Abs = "abs", Ceil = "ceil", Floor = "floor", Neg = "negf", Reciprocal = "reciprocal",
    Round = "round", Sqrt = "sqrt", Rsqrt = "rsqrt", Square = "square", Tanh = "tanh", Erf = "erf",
    Add = "add", Sub = "sub", Mul = "mul", Div = "div", DivUnsigned = "div_unsigned", Max = "max_signed",
    Min = "min_signed", MaxUnsigned = "max_unsigned", MinUnsigned = "min_unsigned", Pow = "powf",
    Select = "select"
}

pub(crate) static KINDS: Enum = Enum::new(CASES);
pub(crate) static UNARY: Enum = Enum::new(CASES.split_at(Function::Add as usize).0);
pub(crate) static BINARY: Enum =
    Enum::new(CASES.split_at(Function::Select as usize).0.split_at(Function::Add as usize).1);
pub(crate) static TERNARY: Enum = Enum::new(CASES.split_at(Function::Select as usize).1);

impl Function {
    /// The function in the `kind` of these attributes.
    fn of(cx: &Context, attrs: Attr) -> Option<Self> {
        let number = attrs.get(cx, "kind")?.params(cx, ELEMENTWISE_KIND)?.first()?.as_int()?;
        FUNCTIONS.get(usize::try_from(number).ok()?).copied()
    }

    fn arity(self) -> usize {
        1 + usize::from(self >= Self::Add) + usize::from(self == Self::Select)
    }
}

impl Payload {
    /// How many inputs an op with these attributes takes; `None` for any number.
    pub(crate) fn input_count(self, cx: &Context, attrs: Attr) -> Option<usize> {
        Some(match self {
            Self::Written => return None,
            Self::Identity | Self::Convert => 1,
            Self::Apply(function) => function.arity(),
            Self::OfKind => Function::of(cx, attrs)?.arity(),
            Self::MulAdd | Self::Pool(_) => 2,
            Self::Random => 3,
            Self::Quantized => 4,
        })
    }
}

/// The number of a value in a recipe: first come the block's arguments, and then the result of each step.
type Slot = usize;

struct Step {
    kind: OpKind,
    operands: Vec<Slot>,
    attr: Option<(&'static str, Attr)>,
}

/// A block of ops that have one result each, and the value that it yields.
pub(crate) struct Recipe<'c> {
    cx: &'c Context,
    types: Vec<Type>,
    steps: Vec<Step>,
    yielded: Slot,
}

/// An error says why the op cannot have such operands.
type Outcome<T = Slot> = Result<T, String>;

impl<'c> Recipe<'c> {
    /// The body of an op with these attributes, whose block has arguments of `types`.
    pub(crate) fn new(cx: &'c Context, payload: Payload, attrs: Attr, types: Vec<Type>) -> Outcome<Self> {
        let out = payload.input_count(cx, attrs).ok_or("expected a `kind`")?;
        if types.len() != out + 1 {
            return Err(format!(
                "expected {} operands, of which the last is the output, but found {}",
                out + 1,
                types.len()
            ));
        }
        let cast = attrs.get(cx, "cast").and_then(|attr| attr.params(cx, TYPE_FN)?.first()?.as_int());
        let is_unsigned =
            cast == Some(1) || matches!(payload, Payload::Pool(Function::MaxUnsigned | Function::MinUnsigned));
        let ty = types[out];
        let mut recipe = Self { cx, types, steps: Vec::new(), yielded: 0 };
        let this = &mut recipe;
        recipe.yielded = match payload {
            Payload::Written | Payload::Identity => 0,
            Payload::Convert => this.convert(0, ty, is_unsigned)?,
            Payload::Apply(function) => this.apply(function, &[0, 1, 2][..out])?,
            Payload::OfKind => this.apply(Function::of(cx, attrs).ok_or("expected a `kind`")?, &[0, 1, 2][..out])?,
            Payload::MulAdd => {
                let factors = [this.convert(0, ty, is_unsigned)?, this.convert(1, ty, is_unsigned)?];
                this.accumulate(out, factors)?
            }
            Payload::Quantized => {
                let factors = [this.centered(0, 2, ty)?, this.centered(1, 3, ty)?];
                this.accumulate(out, factors)?
            }
            Payload::Pool(function) => {
                let input = this.convert(0, ty, is_unsigned)?;
                this.apply(function, &[out, input])?
            }
            Payload::Random => this.random(ty)?,
        };
        Ok(recipe)
    }

    fn push(&mut self, kind: OpKind, operands: &[Slot], ty: Type, attr: Option<(&'static str, Attr)>) -> Slot {
        self.steps.push(Step { kind, operands: operands.to_vec(), attr });
        self.types.push(ty);
        self.types.len() - 1
    }

    fn float(&mut self, ty: Type, value: f64) -> Outcome {
        let kind = ty.float_kind(self.cx).ok_or("expected floats")?;
        let attr = self.cx.attr(AttrKind::Float(Float::from_f64(kind, value), ty));
        Ok(self.push(arith::CONSTANT, &[], ty, Some(("value", attr))))
    }

    fn accumulate(&mut self, sum: Slot, factors: [Slot; 2]) -> Outcome {
        let product = self.apply(Function::Mul, &factors)?;
        self.apply(Function::Add, &[sum, product])
    }

    fn centered(&mut self, value: Slot, zero_point: Slot, ty: Type) -> Outcome {
        let operands = [self.convert(value, ty, false)?, self.convert(zero_point, ty, false)?];
        self.apply(Function::Sub, &operands)
    }

    fn apply(&mut self, function: Function, operands: &[Slot]) -> Outcome {
        use Function::*;
        let (cx, ty) = (self.cx, self.types[operands[operands.len() - 1]]);
        let kind = match (function, ty.kind(cx)) {
            (Select, _) => arith::SELECT,
            (Square, TypeKind::Float(_)) => return self.apply(Mul, &[operands[0], operands[0]]),
            (Reciprocal, TypeKind::Float(_)) => {
                let one = self.float(ty, 1.0)?;
                return self.apply(Div, &[one, operands[0]]);
            }
            (Exp, TypeKind::Float(_)) => math::EXP,
            (Log, TypeKind::Float(_)) => math::LOG,
            (Abs, TypeKind::Float(_)) => math::ABSF,
            (Ceil, TypeKind::Float(_)) => math::CEIL,
            (Floor, TypeKind::Float(_)) => math::FLOOR,
            (Neg, TypeKind::Float(_)) => arith::NEGF,
            (Round, TypeKind::Float(_)) => math::ROUND,
            (Sqrt, TypeKind::Float(_)) => math::SQRT,
            (Rsqrt, TypeKind::Float(_)) => math::RSQRT,
            (Tanh, TypeKind::Float(_)) => math::TANH,
            (Erf, TypeKind::Float(_)) => math::ERF,
            (Add, TypeKind::Float(_)) => arith::ADDF,
            (Sub, TypeKind::Float(_)) => arith::SUBF,
            (Mul, TypeKind::Float(_)) => arith::MULF,
            (Div, TypeKind::Float(_)) => arith::DIVF,
            (Max | MaxUnsigned, TypeKind::Float(_)) => arith::MAXIMUMF,
            (Min | MinUnsigned, TypeKind::Float(_)) => arith::MINIMUMF,
            (Pow, TypeKind::Float(_)) => math::POWF,
            (Add, TypeKind::Int(1, _)) => arith::ORI,
            (Mul, TypeKind::Int(1, _)) => arith::ANDI,
            (Add, TypeKind::Int(..)) => arith::ADDI,
            (Mul, TypeKind::Int(..)) => arith::MULI,
            (Sub, TypeKind::Int(2.., _)) => arith::SUBI,
            (Div, TypeKind::Int(2.., _)) => arith::DIVSI,
            (DivUnsigned, TypeKind::Int(2.., _)) => arith::DIVUI,
            (Max, TypeKind::Int(..)) => arith::MAXSI,
            (Min, TypeKind::Int(..)) => arith::MINSI,
            (MaxUnsigned, TypeKind::Int(..)) => arith::MAXUI,
            (MinUnsigned, TypeKind::Int(..)) => arith::MINUI,
            (Add | Sub | Mul | Div, TypeKind::Complex(_)) => {
                cx.op_kind(&format!("complex.{}", CASES[function as usize].0))
            }
            _ => return Err(format!("cannot apply `{}` to '{}'", CASES[function as usize].0, cx.display(ty))),
        };
        Ok(self.push(kind, operands, ty, None))
    }

    fn convert(&mut self, value: Slot, to: Type, is_unsigned: bool) -> Outcome {
        let (cx, from) = (self.cx, self.types[value]);
        let by_sign = |signed, unsigned| if is_unsigned { unsigned } else { signed };
        let kind = match (from.kind(cx), to.kind(cx)) {
            _ if from == to => return Ok(value),
            (TypeKind::Index, TypeKind::Int(..)) => arith::INDEX_CAST,
            (TypeKind::Float(_), TypeKind::Int(..)) => by_sign(arith::FPTOSI, arith::FPTOUI),
            (TypeKind::Int(..), TypeKind::Float(_)) => by_sign(arith::SITOFP, arith::UITOFP),
            (TypeKind::Int(old, _), TypeKind::Int(new, _)) if old < new => by_sign(arith::EXTSI, arith::EXTUI),
            (TypeKind::Int(old, _), TypeKind::Int(new, _)) if old > new => arith::TRUNCI,
            (TypeKind::Float(old), TypeKind::Float(new)) if old.width() < new.width() => arith::EXTF,
            (TypeKind::Float(old), TypeKind::Float(new)) if old.width() > new.width() => arith::TRUNCF,
            (&TypeKind::Complex(old), &TypeKind::Complex(new)) => {
                let [re, im] =
                    ["complex.re", "complex.im"].map(|name| self.push(cx.op_kind(name), &[value], old, None));
                let parts = [self.convert(re, new, is_unsigned)?, self.convert(im, new, is_unsigned)?];
                return Ok(self.push(cx.op_kind("complex.create"), &parts, to, None));
            }
            (_, &TypeKind::Complex(part)) => {
                let parts = [self.convert(value, part, is_unsigned)?, self.float(part, 0.0)?];
                return Ok(self.push(cx.op_kind("complex.create"), &parts, to, None));
            }
            _ => return Err(format!("cannot convert '{}' to '{}'", cx.display(from), cx.display(to))),
        };
        Ok(self.push(kind, &[value], to, None))
    }

    /// Two steps of a linear congruential generator, one for each index, scaled to lie between the bounds.
    fn random(&mut self, ty: Type) -> Outcome {
        let (cx, [least, greatest, seed]) = (self.cx, [0, 1, 2]);
        let number = |this: &mut Self, kind, name, value, ty, to| {
            let slot = this.push(kind, &[], ty, Some((name, cx.int_attr(Type::I64, value))));
            this.convert(slot, to, false)
        };
        let constant = |this: &mut Self, value, to| number(this, arith::CONSTANT, "value", value, Type::I64, to);
        let offset = constant(self, i32::MAX.into(), Type::F64)?;
        let column = number(self, INDEX, "dim", 1, Type::INDEX, Type::I32)?;
        let row = number(self, INDEX, "dim", 0, Type::INDEX, Type::I32)?;
        let mut state = seed;
        for index in [row, column] {
            state = self.apply(Function::Add, &[index, state])?;
            for (function, value) in [(Function::Mul, 1_103_515_245), (Function::Add, 12_345)] {
                let operand = constant(self, value, Type::I32)?;
                state = self.apply(function, &[state, operand])?;
            }
        }
        let signed = self.convert(state, Type::F64, false)?;
        let unsigned = self.apply(Function::Add, &[offset, signed])?;
        let width = self.apply(Function::Sub, &[greatest, least])?;
        let unit = self.float(Type::F64, 2.328_306_4e-10)?;
        let scale = self.apply(Function::Mul, &[width, unit])?;
        let scaled = self.apply(Function::Mul, &[unsigned, scale])?;
        let result = self.apply(Function::Add, &[scaled, least])?;
        self.convert(result, ty, false)
    }

    /// Builds the steps at the rewriter's point, and gives what is to be yielded.
    pub(crate) fn build(&self, rw: &mut Rewriter, args: &[Value]) -> Value {
        let mut values = args.to_vec();
        for step in &self.steps {
            let operands: Vec<Value> = step.operands.iter().map(|&slot| values[slot]).collect();
            let mut new = NewOp::new(step.kind).operands(&operands).result(self.types[values.len()]);
            if let Some((name, attr)) = step.attr {
                new = new.attr(name, attr);
            }
            // MLIR's `complex` dialect is not ours, so nothing else knows the default of its flags.
            let is_complex = self.cx.op_def(step.kind).is_none_or(|def| def.has(Traits::UNREGISTERED));
            if is_complex && step.kind != OpKind::named("complex.create") {
                let no_flags = self.cx.keyword_attr(arith::ADDF, "fastmath", "none");
                new = new.properties(Attr::EMPTY_DICT.with(self.cx, "fastmath", no_flags));
            }
            values.push(rw.value(new));
        }
        values[self.yielded]
    }

    /// Whether building the recipe would give this block again.
    pub(crate) fn matches(&self, body: &Body, block: BlockId) -> bool {
        let mut values = body.args(block).to_vec();
        let mut ops = body.ops(block);
        if values.len() + self.steps.len() != self.types.len() {
            return false;
        }
        for step in &self.steps {
            let Some(op) = ops.next().filter(|&op| body.kind(op) == step.kind && body.results(op).len() == 1) else {
                return false;
            };
            let attrs = body.attrs(op).entries(self.cx).iter().map(|&(name, attr)| (self.cx.str(name), attr));
            let has_attrs = attrs.eq(step.attr) || body.has(op, Traits::UNREGISTERED);
            if !has_attrs || !body.operands(op).iter().eq(step.operands.iter().map(|&slot| &values[slot])) {
                return false;
            }
            values.push(body.result(op, 0));
        }
        let yields = |op| body.kind(op) == YIELD && body.operands(op) == [values[self.yielded]];
        ops.next().is_some_and(yields) && body.types_of(&values) == self.types
    }
}
