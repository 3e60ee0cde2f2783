//! Fits a kernel to a device: its 32-bit indices, and the range of a binding.

use spirula::{Attr, Type};
use spirula_arith as arith;

use super::{Kernel, Memory, Role, Store};
use crate::terms::{Node, Reduce, TensorId, Term, Terms};

/// An `index` in a buffer takes 64 bits, as it does in a constant and in a `.npy` file.
fn stored_type(ty: Type) -> Type {
    if ty == Type::INDEX { Type::I64 } else { ty }
}

/// An `i64` as an `index`. One beyond 32 bits becomes the nearest that fits, so that it stays out of bounds.
fn saturated_index(terms: &Terms, value: Term) -> Term {
    let [least, greatest] = [i32::MIN, i32::MAX].map(|limit| terms.integer(Type::I64, limit.into()));
    terms.plain(arith::INDEX_CAST, Type::INDEX, &[terms.max(terms.min(value, greatest), least)])
}

impl Kernel<'_> {
    pub(super) fn narrow_indices(&mut self) {
        let terms = self.terms;
        self.change(|_, term| match *terms.node(term) {
            Node::Op { kind: arith::INDEX_CAST, ty: Type::INDEX, ref operands, .. }
                if terms.ty(operands[0]) == Type::I64 =>
            {
                saturated_index(terms, operands[0])
            }
            Node::Load { tensor, ty: Type::INDEX, ref indices } => {
                saturated_index(terms, terms.make(Node::Load { tensor, ty: Type::I64, indices: indices.clone() }))
            }
            _ => term,
        });
        for store in self.store_lists().flatten() {
            store.value = terms.cast(arith::INDEX_CAST, store.value, stored_type(terms.ty(store.value)));
        }
        self.memories.iter_mut().for_each(|memory| memory.element = stored_type(memory.element));
    }

    /// Lets the device fuse each product into the sum that it is a part of.
    pub(super) fn allow_fused_multiply_add(&mut self) {
        let terms = self.terms;
        let flags =
            spirula::text::parse_attr(&terms.cx, "#arith.fastmath<reassoc,contract>").expect("arith is registered");
        let attrs = Attr::EMPTY_DICT.with(&terms.cx, "fastmath", flags);
        let contractible =
            |&value: &Term| Some(terms.op(arith::MULF, attrs, terms.ty(value), terms.as_op(value, arith::MULF)?));
        self.change(|_, term| match terms.node(term) {
            Node::Reduce(reduce) if reduce.kind == arith::ADDF => {
                match reduce.values.iter().map(contractible).collect() {
                    Some(values) => {
                        terms.reduction(Reduce { indices: reduce.indices.clone(), values, attrs, ..**reduce })
                    }
                    None => term,
                }
            }
            _ => term,
        });
    }

    /// Leaves one memory for each binding, in the order of `plan.launch`, and then the workgroup memory. A memory that is
    /// not used goes, and one that is longer than `max_range` bytes becomes several. Gives the roles of those that stay.
    pub(super) fn bind(&mut self, max_range: i64) -> Vec<Role> {
        let terms = self.terms;
        let loaded = crate::graph::loaded_tensors(terms, &self.roots());
        let mut used = Vec::from_iter(0..self.memories.len());
        used.retain(|&memory| match self.memories[memory].role {
            Role::Source(_) | Role::Packed(..) => loaded.contains(&TensorId(memory)),
            Role::Flags => self.memories[memory].length != Some(0),
            Role::Result | Role::Shared(_) => true,
        });
        used.sort_by_key(|&memory| match self.memories[memory].role {
            Role::Source(_) | Role::Packed(..) => 0,
            Role::Result => 1,
            Role::Flags => 2,
            Role::Shared(_) => 3,
        });

        // For each old memory, its new ones, with the position at which each starts and its length.
        let mut pieces = vec![Vec::new(); self.memories.len()];
        let mut bound: Vec<Memory> = Vec::new();
        for &old in &used {
            let memory = &self.memories[old];
            let element_bytes = crate::element_bytes(&terms.cx, memory.element);
            let bytes = memory.length.map(|length| length * element_bytes).filter(|_| !memory.is_shared());
            for piece in spirula_plan::pieces(bytes.unwrap_or(0), max_range) {
                pieces[old].push((bound.len(), piece.start / element_bytes, (piece.end - piece.start) / element_bytes));
                bound.push(memory.clone());
            }
        }
        let roles = used.iter().map(|&memory| self.memories[memory].role.clone()).collect();
        self.memories = bound;

        self.change(|_, term| {
            let Node::Load { tensor, ty, ref indices } = *terms.node(term) else { return term };
            let load = |memory, position| {
                terms.make(Node::Load { tensor: TensorId(memory), ty, indices: [position][..].into() })
            };
            let from_piece = |&(memory, start, length): &(usize, i64, i64)| {
                (start, load(memory, terms.clamp(terms.offset(indices[0], -start), terms.int(length))))
            };
            match &pieces[tensor.0][..] {
                &[(only, ..)] => load(only, indices[0]),
                several => {
                    let choose = |(_, earlier), (start, own)| {
                        (start, terms.select(terms.less(indices[0], terms.int(start)), earlier, own))
                    };
                    several.iter().map(from_piece).reduce(choose).expect("a memory has a piece").1
                }
            }
        });
        let to_pieces = |store: Store| match &pieces[store.memory][..] {
            &[(memory, ..)] => vec![Store { memory, ..store }],
            several => Vec::from_iter(several.iter().map(|&(memory, start, length)| {
                let position = terms.offset(store.position, -start);
                Store {
                    memory,
                    position,
                    condition: terms.and(store.condition, terms.is_within(position, terms.int(length))),
                    ..store
                }
            })),
        };
        self.store_lists().for_each(|stores| *stores = stores.drain(..).flat_map(to_pieces).collect());
        roles
    }
}
