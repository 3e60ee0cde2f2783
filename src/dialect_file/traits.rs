//! Reads the traits and interfaces between the brackets of an op's declaration: `[pure, call(callee)]`.

use super::constants;
use super::reader::Reader;
use super::requirements::Requirement;
use crate::interfaces::{Callable, Induction};
use crate::num::Sign;
use crate::rules::syntax::Parsed;
use crate::rules::syntax::lexer::{Token, TokenKind};
use crate::{Body, OpDef, OpId, OpKind, Traits, nearest_name};

/// What a trait does to the definition of an op.
type Edit = Box<dyn FnOnce(OpDef) -> OpDef + Send + Sync>;

/// The words that are no plain [`Traits`].
const INTERFACES: [&str; 8] =
    ["call", "inside", "implicit_terminator", "branch", "counted_loop", "inlinable", "view_of", "address_of"];

/// The traits that leave valid IR valid, and so may be given to an op of another dialect.
const EXTENSIONS: [&str; 17] = [
    "pure",
    "no_effect",
    "speculatable",
    "convergent",
    "recursive_effects",
    "reads",
    "writes",
    "frees",
    "allocates",
    "view_of",
    "address_of",
    "commutative",
    "elementwise",
    "loop",
    "counted_loop",
    "call",
    "inlinable",
];

/// Whose traits are being read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Subject {
    OwnOp,
    Extension,
}

impl Reader<'_, '_> {
    /// Reads the traits of `op`, if `[` is next.
    pub(super) fn traits(&mut self, op: OpKind, subject: Subject) -> Parsed<Vec<Edit>> {
        if !self.cursor.eat("[") {
            return Ok(Vec::new());
        }
        let words = self.cursor.list("]", |cursor| {
            let word = cursor.expect_kind(TokenKind::Word, "a trait")?;
            if !cursor.eat("(") {
                return Ok((word, Vec::new()));
            }
            Ok((word, cursor.list(")", |cursor| cursor.expect_kind(TokenKind::Word, "a name"))?))
        })?;
        let mut edits = Vec::new();
        for (word, arguments) in words {
            edits.push(self.edit(op, word, &arguments)?);
            if subject == Subject::Extension && !EXTENSIONS.contains(&word.text) {
                return word.span.fault(format!("only an op's own dialect can give it the trait `{}`", word.text));
            }
        }
        Ok(edits)
    }

    fn edit(&mut self, op: OpKind, word: Token, arguments: &[Token]) -> Parsed<Edit> {
        let with_traits = |traits: Traits| -> Edit { Box::new(move |def| def.traits(traits)) };
        Ok(match (word.text, arguments) {
            ("function", []) => with_traits(Traits::FUNCTION | Traits::SYMBOL),
            ("yields", []) => with_traits(Traits::TERMINATOR | Traits::YIELDS),
            ("returns", []) => with_traits(Traits::TERMINATOR | Traits::YIELDS | Traits::RETURNS),
            ("commutative", []) => {
                self.require(op, word.span, Requirement::TwoOperands);
                with_traits(Traits::COMMUTATIVE)
            }
            ("constant", []) => {
                self.require(op, word.span, Requirement::Constant);
                self.require(op, word.span, Requirement::Attr("value".into()));
                self.constant_ops.push(op);
                Box::new(|def| def.constant(constants::read))
            }
            ("branch", []) => {
                self.require(op, word.span, Requirement::Branch);
                Box::new(|def| {
                    def.traits(Traits::TERMINATOR).branch(|_, _, truth| Some(usize::from(!truth.as_bool()?)))
                })
            }
            ("call", &[callee]) => {
                let callee = self.required(op, callee, Requirement::Symbol);
                Box::new(|def| def.call(callee))
            }
            ("address_of", &[symbol]) => {
                let symbol = self.required(op, symbol, Requirement::Symbol);
                Box::new(move |def| def.address_of(&symbol))
            }
            ("view_of", &[operand]) => {
                let operand = self.required(op, operand, Requirement::Operand);
                Box::new(move |def| def.view_of(&operand))
            }
            ("reads" | "writes" | "frees", &[operand]) => {
                let operand = self.required(op, operand, Requirement::Operand);
                let touches = match word.text {
                    "reads" => OpDef::reads,
                    "writes" => OpDef::writes,
                    _ => OpDef::frees,
                };
                Box::new(move |def| touches(def, &operand))
            }
            ("inlinable", &[jump]) => {
                let jump = self.op_named(op, jump);
                Box::new(move |def| def.with(Callable::new(jump)))
            }
            ("implicit_terminator", &[terminator]) => {
                let terminator = self.op_named(op, terminator);
                Box::new(move |def| def.implicit_terminator(terminator))
            }
            ("inside", [_, ..]) => {
                let parents = Vec::from_iter(arguments.iter().map(|&parent| self.op_named(op, parent)));
                Box::new(|def| def.inside(parents))
            }
            ("counted_loop", &[lower, upper, step]) => {
                self.require(op, word.span, Requirement::OneRegion);
                let bounds = [lower, upper, step].map(|bound| self.required(op, bound, Requirement::Operand));
                Box::new(|def| def.counted_loop(move |body, op| Vec::from_iter(induction(body, op, &bounds))))
            }
            (name, []) if let Some(traits) = plain_trait(name) => with_traits(traits),
            (name, _) => return word.span.fault(misused_trait(name)),
        })
    }

    /// Gives the name of a part of `op`, and notes what that part must be.
    fn required(&mut self, op: OpKind, name: Token, requirement: fn(String) -> Requirement) -> String {
        self.require(op, name.span, requirement(name.text.into()));
        name.text.into()
    }

    /// The kind of the op that a trait names. One of this dialect needs no prefix.
    fn op_named(&mut self, user: OpKind, name: Token) -> OpKind {
        let full = if name.text.contains('.') { name.text.to_owned() } else { self.qualified(name.text) };
        let kind = OpKind::named(&full);
        self.require(user, name.span, Requirement::Op(full));
        kind
    }
}

/// The trait that has this name in lower case.
fn plain_trait(name: &str) -> Option<Traits> {
    Traits::words().find(|(own, _)| own == name).map(|(_, traits)| traits)
}

fn misused_trait(name: &str) -> String {
    match name {
        "call" => "`call` takes the attribute that names the callee, as in `call(callee)`".into(),
        "address_of" => "`address_of` takes the attribute that names the global, as in `address_of(name)`".into(),
        "reads" | "writes" | "frees" | "view_of" => format!("`{name}` takes one operand, as in `{name}(buffer)`"),
        "inside" => "`inside` takes the ops that may hold this one, as in `inside(stage)`".into(),
        "implicit_terminator" => "`implicit_terminator` takes one op, as in `implicit_terminator(yield)`".into(),
        "inlinable" => "`inlinable` takes the op that jumps to a block, as in `inlinable(cf.br)`".into(),
        "counted_loop" => "`counted_loop` takes three operands, as in `counted_loop(lower, upper, step)`".into(),
        _ if INTERFACES.contains(&name) || plain_trait(name).is_some() => format!("`{name}` takes no arguments"),
        _ => {
            let traits = Vec::from_iter(Traits::words().map(|(name, _)| name));
            let nearest = nearest_name(name, traits.iter().map(String::as_str).chain(INTERFACES)).unwrap_or_default();
            format!("there is no trait `{name}`; did you mean `{nearest}`?")
        }
    }
}

/// The first argument of the op's region, which counts between the operands with these names.
fn induction(body: &Body, op: OpId, bounds: &[String; 3]) -> Option<Induction> {
    let variable = *body.args(body.entry(*body.regions(op).first()?)?).first()?;
    let [lower, upper, step] = bounds.each_ref().map(|name| body.named_operand(op, name));
    let has_one_type = [lower, upper, step].iter().all(|&bound| body.ty(bound) == body.ty(variable));
    has_one_type.then_some(Induction { variable, lower, upper, step, sign: Sign::Signed })
}
