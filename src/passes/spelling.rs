//! Spells out blocks in a form that does not depend on their own values, so that equal code has equal spellings.

use rustc_hash::FxHashMap;

use crate::{Attr, BlockId, Body, OpId, OpKind, Traits, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Token {
    Block,
    Op(OpKind, Attr),
    /// A region with this many blocks.
    Region(usize),
    Defines(Type),
    Uses(Operand),
    /// A value from outside of which only the type matters.
    UsesAny(Type),
    JumpsInside(usize),
    JumpsOutside(BlockId),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Operand {
    /// The value that is defined after so many others.
    Inner(usize),
    Outer(Value),
}

/// The spelling of these blocks and all in them; `None` if they hold an isolated op.
pub(super) fn spell(body: &Body, blocks: Vec<BlockId>) -> Option<Vec<Token>> {
    spell_loosely(body, blocks, |_, _| false)
}

/// The same, where it does not matter which value from outside an op uses if `may_differ` says so of the two.
pub(super) fn spell_loosely(
    body: &Body,
    mut blocks: Vec<BlockId>,
    may_differ: impl Fn(OpId, Value) -> bool,
) -> Option<Vec<Token>> {
    let mut values = FxHashMap::default();
    let mut next = 0;
    while let Some(&block) = blocks.get(next) {
        next += 1;
        let results = body.ops(block).flat_map(|op| body.results(op));
        for value in body.args(block).iter().copied().chain(results) {
            values.insert(value, values.len());
        }
        if body.ops(block).any(|op| body.has(op, Traits::ISOLATED)) {
            return None;
        }
        blocks.extend(body.ops(block).flat_map(|op| body.regions(op)).flat_map(|&region| body.blocks(region)));
    }
    let numbers: FxHashMap<BlockId, usize> = blocks.iter().copied().zip(0..).collect();

    let mut tokens = Vec::new();
    for &block in &blocks {
        tokens.push(Token::Block);
        tokens.extend(body.args(block).iter().map(|&argument| Token::Defines(body.ty(argument))));
        for op in body.ops(block) {
            let used = |&value: &Value| match values.get(&value) {
                Some(&number) => Token::Uses(Operand::Inner(number)),
                None if may_differ(op, value) => Token::UsesAny(body.ty(value)),
                None => Token::Uses(Operand::Outer(value)),
            };
            tokens.push(Token::Op(body.kind(op), body.attrs(op)));
            let first_operand = tokens.len();
            tokens.extend(body.operands(op).iter().map(used));
            if body.has(op, Traits::COMMUTATIVE)
                && let [Token::Uses(left), Token::Uses(right), ..] = &mut tokens[first_operand..]
                && left > right
            {
                std::mem::swap(left, right);
            }
            tokens.extend(body.results(op).map(|result| Token::Defines(body.ty(result))));
            tokens.extend(body.regions(op).iter().map(|&region| Token::Region(body.blocks(region).count())));
            for &edge in body.edges(op) {
                let target = body.target(edge);
                tokens.push(numbers.get(&target).map_or(Token::JumpsOutside(target), |&at| Token::JumpsInside(at)));
                tokens.extend(body.edge_args(edge).iter().map(used));
            }
        }
    }
    Some(tokens)
}
