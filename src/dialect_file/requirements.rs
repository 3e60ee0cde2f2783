//! What an op's traits demand of its signature and of the context. The passes that act on a trait rely on these.

use crate::ops::{Arity, AttrRule, Counts};
use crate::{Context, OpDef, OpKind, Traits, nearest_name};

pub(super) enum Requirement {
    /// An op of this name exists.
    Op(String),
    /// The op has this attribute, and it is required.
    Attr(String),
    /// The op has this attribute, and it is a required `flat_symbol`.
    Symbol(String),
    /// The op has a group of operands of this name.
    Operands(String),
    /// The op has exactly one operand of this name.
    Operand(String),
    /// The op has a region of this name, and neither optional nor variadic ones.
    Region(String),
    /// The op has a condition and two successors.
    Branch,
    /// The op has one result and no operands.
    Constant,
    /// The op has at least two operands that are not optional.
    TwoOperands,
    OneRegion,
    /// Other ops can stand in its place.
    Replaceable,
}

impl Requirement {
    pub(super) fn check(&self, cx: &Context, op: OpKind) -> Result<(), String> {
        if let Self::Op(name) = self
            && cx.op_def(OpKind::named(name)).is_none()
        {
            let nearest = nearest_name(name, cx.op_defs().iter().map(OpDef::name)).unwrap_or_default();
            return Err(format!("unknown op `{name}`; did you mean `{nearest}`?"));
        }
        let def = cx.op_def(op).expect("an op is the file's own, or was required to exist");
        let signature = def.compiled(cx);
        let counts = &signature.counts;
        let is_exactly = |Counts(least, most): Counts, count: usize| least == count && most == count;
        let attr = |name: &str| signature.attrs.iter().find(|decl| cx.str(decl.name) == name && !decl.optional);
        let operands = |name: &str| signature.operands.iter().find(|group| *group.name == *name);
        let (holds, need) = match self {
            Self::Replaceable if def.has(Traits::TERMINATOR) || def.has(Traits::ISOLATED) => {
                return Err("a terminator or an isolated op cannot have a meaning; its traits say what it does".into());
            }
            Self::Op(_) | Self::Replaceable => return Ok(()),
            Self::Attr(name) => (attr(name).is_some(), format!("the attribute `{name}`")),
            Self::Symbol(name) => {
                let rule = attr(name).map(|decl| &decl.rule);
                let is_symbol = matches!(rule, Some(AttrRule::Named(named)) if named.name == "flat_symbol");
                (is_symbol, format!("the attribute `{name}: flat_symbol`"))
            }
            Self::Operands(name) => (operands(name).is_some(), format!("operands called `{name}`")),
            Self::Operand(name) => {
                (operands(name).is_some_and(|group| group.arity == Arity::One), format!("one operand called `{name}`"))
            }
            Self::Region(name) => {
                let has_it = signature.regions.iter().any(|slot| *slot.name == **name);
                let is_plain = is_exactly(counts.regions, signature.regions.len()) && !def.has(Traits::ISOLATED);
                (has_it && is_plain, format!("a region `{name}`, and none that is optional, variadic or isolated"))
            }
            Self::Branch => {
                (counts.operands.0 >= 1 && is_exactly(counts.successors, 2), "a condition and two successors".into())
            }
            Self::Constant => {
                (is_exactly(counts.operands, 0) && is_exactly(counts.results, 1), "one result and no operands".into())
            }
            Self::TwoOperands => {
                let are_single =
                    signature.operands.iter().take(2).filter(|group| group.arity == Arity::One).count() == 2;
                (are_single, "two operands at its start that are neither optional nor variadic".into())
            }
            Self::OneRegion => (is_exactly(counts.regions, 1), "one region".into()),
        };
        if holds { Ok(()) } else { Err(format!("for this, the signature of `{}` needs {need}", def.name())) }
    }
}
