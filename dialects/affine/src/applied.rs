//! A map together with its operands: where each op keeps these, and their canonical form.

use rustc_hash::FxHashMap;
use spirula::AffineExpr::{self, Constant, Dim, Symbol};
use spirula::affine::IntegerSet;
use spirula::shape::Index;
use spirula::{AffineMap, AttrKind, Body, OpId, OpKind, Type, Value};

use crate::scope::{Role, role};
use crate::{
    APPLY, DMA_START, DMA_WAIT, FOR, IF, LOAD, MAX, MIN, PARALLEL, PREFETCH, STORE, VECTOR_LOAD, VECTOR_STORE,
};

/// How often the steps of [`Applied::canonical`] are repeated. Each looks through one more `affine.apply`.
const MAX_ROUNDS: usize = 16;

/// A map, and the values of its dimensions and then of its symbols.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Applied {
    /// The map. That of an `affine.if` has the left sides of its constraints.
    pub map: AffineMap,
    /// An `index` value for each of its inputs.
    pub operands: Vec<Value>,
}

/// The attribute of each map of an op, in the order of their operands, with the number of other operands before those.
pub(crate) fn layout(kind: OpKind) -> &'static [(usize, &'static str)] {
    match kind {
        APPLY | MIN | MAX => &[(0, "map")],
        LOAD | VECTOR_LOAD | PREFETCH => &[(1, "map")],
        STORE | VECTOR_STORE => &[(2, "map")],
        IF => &[(0, "condition")],
        FOR => &[(0, "lowerBoundMap"), (0, "upperBoundMap")],
        PARALLEL => &[(0, "lowerBoundsMap"), (0, "upperBoundsMap")],
        DMA_START => &[(1, "src_map"), (1, "dst_map"), (1, "tag_map")],
        DMA_WAIT => &[(1, "tag_map")],
        _ => &[],
    }
}

/// One map of an op.
pub(crate) struct Part<'a> {
    /// The operands since those of the map before. An access has its memref last among them.
    pub(crate) before: &'a [Value],
    pub(crate) map: &'a AffineMap,
    pub(crate) operands: &'a [Value],
}

/// The maps of an op, and the operands that follow those of the last. It is `None` if the op lacks a map or operands.
pub(crate) fn parts(body: &Body, op: OpId) -> Option<(Vec<Part<'_>>, &[Value])> {
    let (mut parts, mut rest) = (Vec::new(), body.operands(op));
    for &(skipped, name) in layout(body.kind(op)) {
        let (AttrKind::AffineMap(map) | AttrKind::IntegerSet(map, _)) = body.attr(op, name)?.kind(body.cx()) else {
            return None;
        };
        let (before, after) = rest.split_at_checked(skipped)?;
        let (operands, after) = after.split_at_checked(map.inputs())?;
        parts.push(Part { before, map, operands });
        rest = after;
    }
    Some((parts, rest))
}

/// Gives out the dimensions and the symbols of a new map.
#[derive(Default)]
struct Inputs {
    dims: Vec<Value>,
    symbols: Vec<Value>,
    known: FxHashMap<(Value, bool), AffineExpr>,
}

impl Inputs {
    fn input(&mut self, value: Value, is_symbol: bool) -> AffineExpr {
        let (list, input): (_, fn(u32) -> AffineExpr) =
            if is_symbol { (&mut self.symbols, Symbol) } else { (&mut self.dims, Dim) };
        let add = || {
            list.push(value);
            input(list.len() as u32 - 1)
        };
        self.known.entry((value, is_symbol)).or_insert_with(add).clone()
    }

    /// The results of another map over these inputs.
    fn import(&mut self, other: &Applied, as_symbols: bool) -> Vec<AffineExpr> {
        let dims = other.map.dims as usize;
        let input = |(index, &value)| self.input(value, as_symbols || index >= dims);
        other.results_over(&Vec::from_iter(other.operands.iter().enumerate().map(input)))
    }

    fn finish(self, results: Vec<AffineExpr>) -> Applied {
        let map = AffineMap::new(self.dims.len(), self.symbols.len(), results);
        Applied { map, operands: [self.dims, self.symbols].concat() }
    }
}

impl Applied {
    /// A map of indices, of which the static ones are put into it.
    ///
    /// # Panics
    /// If there is not one index for each input.
    pub fn new(map: &AffineMap, operands: &[Index]) -> Self {
        assert_eq!(map.inputs(), operands.len(), "a map has an operand for each input");
        let mut inputs = Inputs::default();
        let input = |(position, index): (usize, &Index)| match *index {
            Index::Static(number) => Constant(number),
            Index::Dynamic(value) => inputs.input(value, position >= map.dims as usize),
        };
        let exprs = Vec::from_iter(operands.iter().enumerate().map(input));
        let (dims, symbols) = exprs.split_at(map.dims as usize);
        inputs.finish(map.results.iter().map(|result| result.substitute(dims, symbols)).collect())
    }

    /// The maps of a verified op: the lower and the upper bounds of a loop; the source, the target and the tag of
    /// `affine.dma_start`; and else the one that it has, if any.
    pub fn of(body: &Body, op: OpId) -> Vec<Self> {
        let parts = parts(body, op).map_or(Vec::new(), |(parts, _)| parts);
        parts.into_iter().map(|part| Self { map: part.map.clone(), operands: part.operands.to_vec() }).collect()
    }

    /// Gives a verified op other maps, in the order of [`of`](Self::of). An `affine.if` keeps its relations.
    pub fn set(body: &mut Body, op: OpId, maps: &[Self]) {
        let cx = &body.cx().clone();
        let Some((parts, rest)) = parts(body, op) else { return };
        let own = parts.iter().zip(maps).flat_map(|(part, new)| part.before.iter().chain(&new.operands));
        let (operands, inits) = (Vec::from_iter(own.chain(rest).copied()), rest.len());
        let mut attrs = body.attrs(op);
        for (&(_, name), Self { map, .. }) in layout(body.kind(op)).iter().zip(maps) {
            let attr = match attrs.get(cx, name).and_then(|old| old.as_set(cx)) {
                Some(old) => cx.set_attr(IntegerSet { map: map.clone(), ..old }),
                None => cx.map_attr(map.clone()),
            };
            attrs = attrs.with(cx, name, attr);
        }
        if body.kind(op) == FOR {
            let sizes = maps.iter().map(|new| new.operands.len()).chain([inits]).map(|size| size as i64);
            attrs = attrs.with(cx, "operandSegmentSizes", cx.int_array_attr(Type::I32, sizes));
        }
        body.set_operands(op, &operands);
        body.set_attrs(op, attrs);
    }

    /// One map with the results of all, in which a value is an operand once as a dimension and once as a symbol at most.
    pub fn join<'a>(maps: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut inputs = Inputs::default();
        let results = maps.into_iter().flat_map(|other| inputs.import(other, false)).collect();
        inputs.finish(results)
    }

    /// The same operands with other results.
    pub fn with_results(&self, results: impl IntoIterator<Item = AffineExpr>) -> Self {
        Self { map: self.map.with_results(results), operands: self.operands.clone() }
    }

    /// The index that an expression is, if it is a constant or an input alone.
    pub fn as_index(&self, expr: &AffineExpr) -> Option<Index> {
        match *expr {
            Constant(number) if number != spirula::DYNAMIC => Some(Index::Static(number)),
            Dim(index) => Some(Index::Dynamic(self.operands[index as usize])),
            Symbol(index) => Some(Index::Dynamic(self.operands[(self.map.dims + index) as usize])),
            _ => None,
        }
    }

    /// Whether an `affine.apply` may have this map: it has one result, and no symbol that is only a valid dimension.
    /// An `affine.min` may have any.
    pub fn suits_apply(&self, body: &Body) -> bool {
        let is_dimension = |&value: &Value| role(body, value, None) == Some(Role::Dimension);
        self.map.results.len() == 1 && !self.operands[self.map.dims as usize..].iter().any(is_dimension)
    }

    /// The same results in the simplest form that is found.
    ///
    /// The maps of `affine.apply` ops among the operands are composed into it, as far as the limit on its size allows.
    /// No operand is constant, repeated or unused, and each is a symbol if it [may be](Role). What is known of the
    /// induction variables of affine loops is used. Asking again gives the same map.
    pub fn canonical(&self, body: &Body) -> Self {
        let mut current = self.clone();
        for _ in 0..MAX_ROUNDS {
            let composed = current.composed(body).filter(|composed| composed.map.is_well_formed());
            let composed = composed.map(|composed| composed.simplified(body));
            let next = composed.filter(|next| next.map.is_well_formed()).unwrap_or_else(|| current.simplified(body));
            if next == current || !next.map.is_well_formed() {
                return current;
            }
            current = next;
        }
        self.clone()
    }

    fn results_over(&self, inputs: &[AffineExpr]) -> Vec<AffineExpr> {
        let (dims, symbols) = inputs.split_at(self.map.dims as usize);
        self.map.results.iter().map(|result| result.substitute(dims, symbols)).collect()
    }

    /// Looks through each operand that an `affine.apply` gives, if there is one. Their operands come after the others.
    fn composed(&self, body: &Body) -> Option<Self> {
        let source = |&value: &Value| body.defining_op(value).filter(|&op| body.kind(op) == APPLY);
        let sources: Vec<Option<OpId>> = self.operands.iter().map(source).collect();
        sources.iter().find(|source| source.is_some())?;
        let mut inputs = Inputs::default();
        let mut exprs = vec![Constant(0); sources.len()];
        let is_symbol = |position: usize| position >= self.map.dims as usize;
        for position in (0..sources.len()).filter(|&position| sources[position].is_none()) {
            exprs[position] = inputs.input(self.operands[position], is_symbol(position));
        }
        for (position, source) in sources.into_iter().enumerate() {
            if let Some(source) = source {
                exprs[position] = inputs.import(&Self::of(body, source).pop()?, is_symbol(position)).pop()?;
            }
        }
        Some(inputs.finish(self.results_over(&exprs)))
    }

    fn simplified(&self, body: &Body) -> Self {
        let tidy = self.tidied(body);
        tidy.with_results(tidy.map.results.iter().map(|result| tidy.within_bounds(body, &result.simplify())))
    }

    /// Drops the operands that are constant, repeated or unused, and moves each other to the role that it has.
    fn tidied(&self, body: &Body) -> Self {
        let (used, dims) = (self.map.used_inputs(), self.map.dims as usize);
        let mut inputs = Inputs::default();
        let mut exprs = vec![Constant(0); used.len()];
        // The symbols keep their order, and the dimensions that become symbols follow them.
        for position in (dims..used.len()).chain(0..dims).filter(|&position| used[position]) {
            let value = self.operands[position];
            exprs[position] = match (Index::Dynamic(value).folded(body), role(body, value, None)) {
                (Index::Static(number), _) => Constant(number),
                (_, Some(Role::Symbol)) => inputs.input(value, true),
                (_, Some(Role::Dimension)) => inputs.input(value, false),
                _ => inputs.input(value, position >= dims),
            };
        }
        inputs.finish(self.results_over(&exprs))
    }
}
