//! Comparisons, and the op that picks a value by one.

use std::cmp::Ordering;

use spirula::analysis::Bits;
use spirula::eval::{Datum, FloatRole, Inputs, Stop};
use spirula::num::{Int, Sign};
use spirula::text::{Enum, Parser, Printer};
use spirula::{Body, NewOp, OpId, Result, Rewriter, Type, Value, View, ensure};

use crate::{LANEWISE, have_same_shape, map_fast_floats};

const PREDICATE: &str = "predicate";

#[rustfmt::skip]
static FLOAT_PREDICATES: Enum = Enum::new(&[
    ("false", 0), ("oeq", 1), ("ogt", 2), ("oge", 3), ("olt", 4), ("ole", 5), ("one", 6), ("ord", 7),
    ("ueq", 8), ("ugt", 9), ("uge", 10), ("ult", 11), ("ule", 12), ("une", 13), ("uno", 14), ("true", 15),
]);

spirula::ops! {
    pub(crate) fn comparison_ops;
    /// Compares integers.
    CMPI = "arith.cmpi": signature("(lhs: T, rhs: T) {predicate: i64} -> (result: bool_like(T)) where T: int_like")
        .keywords(PREDICATE, Type::I64, Predicate::KEYWORDS)
        .format("$predicate `,` $lhs `,` $rhs attr-dict `:` type($lhs)")
        .traits(LANEWISE)
        .verify(|view, op| verify_predicate(view, op, Predicate::KEYWORDS))
        .evaluate(compare_ints)
        .with(Bits::Compare);
    /// Compares floats.
    CMPF = "arith.cmpf": signature(
        r##"(lhs: T, rhs: T) {predicate: i64, fastmath: #arith.fastmath = "#arith.fastmath<none>"}
            -> (result: bool_like(T)) where T: float_like"##
    )
        .keywords(PREDICATE, Type::I64, &FLOAT_PREDICATES)
        .format("$predicate `,` $lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs)")
        .traits(LANEWISE)
        .verify(|view, op| verify_predicate(view, op, &FLOAT_PREDICATES))
        .with(FloatRole::Other)
        .evaluate(compare_floats);
    /// One of two values, as a whole or lane by lane.
    SELECT = "arith.select": signature("(condition: bool_like, true_value: T, false_value: T) -> (result: T)")
        .syntax(parse_select, print_select)
        .traits(LANEWISE)
        .verify(verify_select)
        .evaluate(select)
        .with(Bits::Select);
}

/// How `arith.cmpi` and `index.cmp` compare. The discriminant is the number in their attributes.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Predicate {
    /// `==`
    Eq,
    /// `!=`
    Ne,
    /// `<`, signed.
    Slt,
    /// `<=`, signed.
    Sle,
    /// `>`, signed.
    Sgt,
    /// `>=`, signed.
    Sge,
    /// `<`, unsigned.
    Ult,
    /// `<=`, unsigned.
    Ule,
    /// `>`, unsigned.
    Ugt,
    /// `>=`, unsigned.
    Uge,
}

impl Predicate {
    /// The keyword of each.
    #[rustfmt::skip]
    pub const KEYWORDS: &Enum = &Enum::new(&[
        ("eq", 0), ("ne", 1), ("slt", 2), ("sle", 3), ("sgt", 4), ("sge", 5), ("ult", 6), ("ule", 7), ("ugt", 8),
        ("uge", 9),
    ]);

    /// The predicate with this discriminant.
    pub fn from_number(number: i64) -> Option<Self> {
        use Predicate::*;
        [Eq, Ne, Slt, Sle, Sgt, Sge, Ult, Ule, Ugt, Uge].get(usize::try_from(number).ok()?).copied()
    }

    /// The predicate of an `arith.cmpi`; `None` for any other op.
    pub fn of(body: &Body, op: OpId) -> Option<Self> {
        Self::from_number(body.attr(op, PREDICATE).filter(|_| body.kind(op) == CMPI)?.as_int(body.cx())?)
    }

    /// Whether it is true of two integers of one width.
    pub fn holds(self, lhs: &Int, rhs: &Int) -> bool {
        let order = lhs.compare(rhs, if (self as u8) < Self::Ult as u8 { Sign::Signed } else { Sign::Unsigned });
        match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Slt | Self::Ult => order.is_lt(),
            Self::Sle | Self::Ule => order.is_le(),
            Self::Sgt | Self::Ugt => order.is_gt(),
            Self::Sge | Self::Uge => order.is_ge(),
        }
    }

    /// The predicate that holds exactly where this one does not.
    pub fn opposite(self) -> Self {
        use Predicate::*;
        [Ne, Eq, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult][self as usize]
    }

    /// Builds an `arith.cmpi` with this predicate.
    pub fn build(self, rw: &mut Rewriter, lhs: Value, rhs: Value) -> Value {
        let predicate = rw.cx().int_attr(Type::I64, self as i64);
        rw.value(NewOp::new(CMPI).operands(&[lhs, rhs]).attr(PREDICATE, predicate))
    }
}

fn verify_predicate(view: View, op: OpId, cases: &Enum) -> Result<()> {
    let keyword = view.attr(op, PREDICATE).and_then(|attr| cases.keyword(attr.as_int(view.cx())?));
    ensure!(view, op, keyword.is_some(), "attribute 'predicate' failed to satisfy constraint: a comparison predicate");
    Ok(())
}

fn predicate_number(inputs: &Inputs) -> Result<i64, Stop> {
    inputs.attr(PREDICATE).and_then(|attr| attr.as_int(inputs.cx())).ok_or(Stop::Unknown)
}

fn compare_ints(inputs: &Inputs) -> Result<Vec<Datum>, Stop> {
    let predicate = Predicate::from_number(predicate_number(inputs)?).ok_or(Stop::Unknown)?;
    inputs.map_ints(|[a, b]| Ok(predicate.holds(a, b)))
}

fn compare_floats(inputs: &Inputs) -> Result<Vec<Datum>, Stop> {
    let keyword = FLOAT_PREDICATES.keyword(predicate_number(inputs)?).ok_or(Stop::Unknown)?;
    let if_unordered = keyword.starts_with('u') || keyword == "true";
    let if_ordered: fn(Ordering) -> bool = match keyword {
        "oeq" | "ueq" => Ordering::is_eq,
        "one" | "une" => Ordering::is_ne,
        "olt" | "ult" => Ordering::is_lt,
        "ole" | "ule" => Ordering::is_le,
        "ogt" | "ugt" => Ordering::is_gt,
        "oge" | "uge" => Ordering::is_ge,
        "ord" | "true" => |_| true,
        _ => |_| false,
    };
    map_fast_floats(inputs, |[a, b]| Some(a.compare(b).map_or(if_unordered, if_ordered)))
}

/// Poison in the value that is not picked does no harm.
fn select(inputs: &Inputs) -> Result<Vec<Datum>, Stop> {
    let pick = |[condition, yes, no]: [&Datum; 3]| match condition {
        Datum::Int(condition) => Ok(if condition.is_zero() { no } else { yes }.clone()),
        Datum::Poison => Ok(Datum::Poison),
        _ => Err(Stop::Unknown),
    };
    match inputs.operands() {
        [Datum::List(_), Datum::Opaque(_), _] | [Datum::List(_), _, Datum::Opaque(_)] => Err(Stop::Unknown),
        [Datum::List(_), ..] => inputs.map_lanes(pick),
        [condition, yes, no] => Ok(vec![pick([condition, yes, no])?]),
        _ => Err(Stop::Unknown),
    }
}

fn verify_select(view: View, op: OpId) -> Result<()> {
    let (condition, result) = (view.ty(view.operand(op, 0)), view.ty(view.result(op, 0)));
    let fits = condition == Type::I1 || have_same_shape(view.cx(), condition, result);
    ensure!(view, op, fits, "failed to verify that condition is signless i1 or has matching shape");
    Ok(())
}

fn parse_select(p: &mut Parser, op: NewOp) -> Result<NewOp> {
    let operands = p.operands()?;
    let attrs = p.attr_dict()?;
    let first = p.colon_type()?;
    let (condition, ty) = if p.eat(",") { (first, p.ty()?) } else { (Type::I1, first) };
    Ok(op.operands(&p.resolve_all(&operands, &[condition, ty, ty])?).attrs(attrs).result(ty))
}

fn print_select(p: &mut Printer, view: View, op: OpId) -> Option<()> {
    let (operands, ty) = (view.operands(op), view.ty(view.result(op, 0)));
    operands[1..].iter().all(|&value| view.ty(value) == ty).then_some(())?;
    p.text(" ").values(operands).attr_dict(view.attrs(op), &[]).text(" : ");
    if view.ty(operands[0]) != Type::I1 {
        p.ty(view.ty(operands[0])).text(", ");
    }
    p.ty(ty);
    Some(())
}
