//! Joins the accesses to four neighbouring elements, the first of them aligned, into one access to a vector.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::{Attr, Type};
use spirula_vector as vector;

use super::{Kernel, Store};
use crate::terms::{Node, Term, Terms};

const LANES: i64 = 4;

/// The aligned position at or before `position`, and the distance from it, if all invocations agree on that distance.
fn aligned(terms: &Terms, position: Term) -> Option<(Term, i64)> {
    let (constant, parts) = terms.parts(position);
    let lane = constant.rem_euclid(LANES);
    parts.iter().all(|&(_, factor)| factor % LANES == 0).then(|| (terms.offset(position, -lane), lane))
}

impl Kernel<'_> {
    pub(super) fn vectorize(&mut self) {
        self.vectorize_loads();
        let terms = self.terms;
        self.store_lists().for_each(|stores| *stores = joined_stores(terms, stores));
    }

    fn vectorize_loads(&mut self) {
        let terms = self.terms;
        let place = |term: Term| match *terms.node(term) {
            Node::Load { tensor, ty, ref indices } if ty != Type::I1 => {
                aligned(terms, indices[0]).map(|(start, lane)| (tensor, start, lane))
            }
            _ => None,
        };
        let loaded: FxHashSet<_> = terms.reading_data(&self.roots()).into_iter().filter_map(place).collect();
        self.change(|old, new| {
            let is_whole = place(old)
                .is_some_and(|(tensor, start, _)| (0..LANES).all(|lane| loaded.contains(&(tensor, start, lane))));
            let Some((tensor, start, lane)) = place(new).filter(|_| is_whole) else { return new };
            let (cx, ty) = (&terms.cx, terms.ty(new));
            let whole =
                terms.make(Node::Load { tensor, ty: cx.vector_type(&[LANES], ty), indices: [start][..].into() });
            let attrs = Attr::EMPTY_DICT.with(cx, "static_position", cx.int_array_attr(Type::I64, [lane]));
            terms.op(vector::EXTRACT, attrs, ty, &[whole])
        });
    }
}

fn joined_stores(terms: &Terms, stores: &[Store]) -> Vec<Store> {
    let place = |store: &Store| {
        aligned(terms, store.position).map(|(start, lane)| ((store.memory, start, store.condition), lane))
    };
    let values: FxHashMap<_, Term> = stores.iter().filter_map(|store| Some((place(store)?, store.value))).collect();
    let joined = |store: &Store| {
        let Some((group, lane)) =
            place(store).filter(|_| terms.ty(store.value) != Type::I32 || !terms.is_size(store.position))
        else {
            return Some(*store);
        };
        let Some(lanes) = (0..LANES).map(|lane| values.get(&(group, lane)).copied()).collect::<Option<Vec<_>>>() else {
            return Some(*store);
        };
        let ty = terms.cx.vector_type(&[LANES], terms.ty(store.value));
        (lane == 0).then(|| Store { value: terms.plain(vector::FROM_ELEMENTS, ty, &lanes), ..*store })
    };
    stores.iter().filter_map(joined).collect()
}
