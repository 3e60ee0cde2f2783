//! The description of an op that is yet to be created.

use smallvec::SmallVec;

use crate::ops::OPERAND_SEGMENTS;
use crate::{Attr, BlockId, Body, Context, Loc, OpKind, RegionId, Type, Value};

/// The key under which an unregistered op keeps its `<{...}>`. No attribute can have this name.
pub(crate) const PROPERTIES: &str = "";

/// The parts of an op, for [`Rewriter::build`](crate::Rewriter::build) or [`Body::create`].
#[derive(Clone)]
#[must_use]
pub struct NewOp {
    pub(crate) kind: OpKind,
    pub(crate) loc: Option<Loc>,
    pub(crate) operands: SmallVec<[Value; 4]>,
    pub(crate) results: SmallVec<[Type; 4]>,
    pub(crate) attrs: Attr,
    /// Attributes to set on top of `attrs`.
    pub(crate) named: SmallVec<[(&'static str, Attr); 2]>,
    /// The size of each operand group, if they were given one by one.
    pub(crate) segments: Vec<i64>,
    pub(crate) edges: Vec<(BlockId, SmallVec<[Value; 4]>)>,
    pub(crate) regions: SmallVec<[RegionId; 4]>,
    pub(crate) inner: Option<Box<Body>>,
}

impl NewOp {
    /// An op of this kind with no parts yet.
    #[inline]
    pub fn new(kind: OpKind) -> Self {
        Self {
            kind,
            loc: None,
            operands: SmallVec::new(),
            results: SmallVec::new(),
            attrs: Attr::EMPTY_DICT,
            named: SmallVec::new(),
            segments: Vec::new(),
            edges: Vec::new(),
            regions: SmallVec::new(),
            inner: None,
        }
    }

    /// Sets the location, in place of the rewriter's.
    #[inline]
    pub fn loc(mut self, loc: Loc) -> Self {
        self.loc = Some(loc);
        self
    }

    /// Adds operands.
    #[inline]
    pub fn operands(mut self, values: &[Value]) -> Self {
        self.operands.extend_from_slice(values);
        self
    }

    /// Adds the operands of the signature's next group. An op with several groups that vary needs all given so.
    pub fn operand_group(mut self, values: &[Value]) -> Self {
        self.segments.push(values.len() as i64);
        self.operands(values)
    }

    /// Adds a result.
    #[inline]
    pub fn result(mut self, ty: Type) -> Self {
        self.results.push(ty);
        self
    }

    /// Adds results.
    #[inline]
    pub fn results(mut self, types: &[Type]) -> Self {
        self.results.extend_from_slice(types);
        self
    }

    /// Starts the attributes from a dictionary; those from [`attr`](Self::attr) go on top.
    #[inline]
    pub fn attrs(mut self, dict: Attr) -> Self {
        self.attrs = dict;
        self
    }

    /// Sets an attribute. `None` sets nothing.
    pub fn attr(mut self, name: &'static str, value: impl Into<Option<Attr>>) -> Self {
        self.named.extend(value.into().map(|value| (name, value)));
        self
    }

    /// Sets the `<{...}>` of an op that no dialect defines.
    pub fn properties(self, dict: Attr) -> Self {
        self.attr(PROPERTIES, dict)
    }

    /// Adds a successor, and the values passed to it.
    pub fn edge(mut self, target: BlockId, args: &[Value]) -> Self {
        self.edges.push((target, args.into()));
        self
    }

    /// Adds a region from [`Body::new_region`].
    pub fn region(mut self, region: RegionId) -> Self {
        self.regions.push(region);
        self
    }

    /// Gives an isolated op its body. Without this it gets an empty one.
    pub fn inner(mut self, body: Body) -> Self {
        self.inner = Some(Box::new(body));
        self
    }

    /// All the attributes as one dictionary.
    #[inline]
    pub(crate) fn dict(&self, cx: &Context) -> Attr {
        if self.named.is_empty() && self.segments.is_empty() {
            return self.attrs;
        }
        let segmented = !self.segments.is_empty() && cx.op_def(self.kind).is_some_and(|def| def.compiled(cx).segmented);
        let segments =
            segmented.then(|| (OPERAND_SEGMENTS, cx.int_array_attr(Type::I32, self.segments.iter().copied())));
        let named = self.named.iter().copied().chain(segments).map(|(name, value)| (cx.name(name), value));
        cx.dict_attr(self.attrs.entries(cx).iter().copied().chain(named))
    }
}
