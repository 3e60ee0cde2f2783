//! The rewriter: a body to edit, a place to build at, and a way into the bodies of isolated ops.

use std::any::Any;
use std::ops::{Deref, DerefMut};

use smallvec::SmallVec;

use super::Settings;
use crate::{Attr, AttrKind, Body, Context, Loc, NewOp, OpId, OpKind, Point, Result, Traits, Type, Value, View};

/// Builds and edits the ops of one [`Body`], to which it derefs. Patterns and passes are given one.
///
/// ```
/// use spirula::{Context, Module, Point, Type, builtin};
///
/// let cx = Context::new([]);
/// let mut module = Module::new(&cx);
/// module.edit(|rw| {
///     let number = rw.emit(builtin::CAST, &[], Type::I32);
///     rw.emit(builtin::CAST, &[number], Type::F32);
/// });
/// assert_eq!(module.body().op_count(), 2);
/// ```
pub struct Rewriter<'a> {
    cx: &'a Context,
    body: &'a mut Body,
    outer: Option<(&'a View<'a>, OpId)>,
    pub(crate) settings: Option<&'a Settings<'a>>,
    point: Option<Point>,
    loc: Loc,
    /// Symbols on their way out to the nearest symbol table.
    requested: Vec<NewOp>,
}

impl Deref for Rewriter<'_> {
    type Target = Body;

    #[inline(always)]
    fn deref(&self) -> &Body {
        self.body
    }
}

impl DerefMut for Rewriter<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Body {
        self.body
    }
}

impl<'a> Rewriter<'a> {
    /// A rewriter for a body with nothing around it. It builds at the end of the entry block, if there is one.
    pub fn new(cx: &'a Context, body: &'a mut Body) -> Self {
        let point = body.entry(body.root()).map(Point::End);
        Self { cx, body, outer: None, settings: None, point, loc: Loc::UNKNOWN, requested: Vec::new() }
    }

    /// The context. Holding it does not borrow the rewriter.
    #[inline(always)]
    pub fn cx(&self) -> &'a Context {
        self.cx
    }

    /// The body and what is around it, to read.
    #[inline(always)]
    pub fn view(&self) -> View<'_> {
        View { body: self.body, outer: self.outer, settings: self.settings }
    }

    /// The isolated op whose body this is, and the view that holds it. Holding them does not borrow the rewriter.
    pub fn owner(&self) -> Option<(View<'a>, OpId)> {
        self.outer.map(|(view, op)| (*view, op))
    }

    /// The value of type `T` that [`Pipeline::set`](crate::Pipeline::set) gave for this run.
    pub(crate) fn setting<T: Any>(&self) -> Option<&'a T> {
        self.settings?.get()
    }

    /// Runs `edit` with one more setting. This is how a pass shares the state of one run with its rules' natives.
    pub fn with_setting<T: Any + Send + Sync, R>(&mut self, setting: T, edit: impl FnOnce(&mut Rewriter) -> R) -> R {
        let mut settings = Settings { outer: self.settings, ..Settings::default() };
        settings.values.insert(setting);
        let mut rw = Rewriter { body: self.body, settings: Some(&settings), requested: Vec::new(), ..*self };
        let result = edit(&mut rw);
        self.point = rw.point;
        self.requested.append(&mut rw.requested);
        result
    }

    /// Where the next op goes.
    pub fn point(&self) -> Option<Point> {
        self.point
    }

    /// Sets where ops are built. Each goes after the one before it.
    #[inline]
    pub fn at(&mut self, point: Point) -> &mut Self {
        self.point = Some(point);
        self
    }

    /// Builds from now on just before `op`, and with its location.
    #[inline]
    pub fn before(&mut self, op: OpId) -> &mut Self {
        self.loc = self.body.loc(op);
        self.at(Point::Before(op))
    }

    /// Sets the location of the ops that are built from now on.
    #[inline]
    pub fn located(&mut self, loc: Loc) -> &mut Self {
        self.loc = loc;
        self
    }

    /// Builds an op.
    #[inline]
    pub fn build(&mut self, mut new: NewOp) -> OpId {
        new.loc.get_or_insert(self.loc);
        self.build_with(|body, point| body.create(point, new))
    }

    /// Builds an op without regions or successors, which is quicker than describing it first.
    pub(crate) fn build_plain(&mut self, kind: OpKind, operands: &[Value], results: &[Type], attrs: Attr) -> OpId {
        let loc = self.loc;
        self.build_with(|body, point| body.create_plain(point, kind, operands, results, attrs, loc))
    }

    #[inline(always)]
    fn build_with(&mut self, create: impl FnOnce(&mut Body, Point) -> OpId) -> OpId {
        let point = self.point.expect("a rewriter is given a point before it builds");
        let op = create(self.body, point);
        if matches!(point, Point::After(_) | Point::Start(_)) {
            self.point = Some(Point::After(op));
        }
        op
    }

    /// Builds an op and gives its first result. If `new` lists no results, the op's signature must settle them.
    pub fn value(&mut self, mut new: NewOp) -> Value {
        if new.results.is_empty() {
            let types: SmallVec<[Type; 4]> = new.operands.iter().map(|&value| self.body.ty(value)).collect();
            let def = self.cx.op_def(new.kind).expect("the dialect of an op that is created is in the context");
            let inferred = def.infer_results(self.cx, &types, new.dict(self.cx));
            new.results.extend(inferred.unwrap_or_else(|| panic!("`{}` needs its result type given", def.name())));
        }
        let op = self.build(new);
        self.body.result(op, 0)
    }

    /// Builds an op with these operands, one result and no attributes.
    #[inline]
    pub fn emit(&mut self, kind: OpKind, operands: &[Value], ty: Type) -> Value {
        let op = self.build_plain(kind, operands, &[ty], Attr::EMPTY_DICT);
        self.body.result(op, 0)
    }

    /// Asks for a symbol in the nearest symbol table, unless it has one of that name. `new` has no operands.
    ///
    /// From inside a function, the symbol appears once the function is left, just before the first that asked.
    pub fn request_symbol(&mut self, new: NewOp) {
        self.place_symbol(new.loc(self.loc), None);
    }

    fn place_symbol(&mut self, new: NewOp, asker: Option<OpId>) {
        if self.owner().is_some_and(|(outer, op)| !outer.has(op, Traits::SYMBOL_TABLE)) {
            return self.requested.push(new);
        }
        let name = new.dict(self.cx).get(self.cx, "sym_name").map(|name| name.kind(self.cx));
        if matches!(name, Some(AttrKind::String(name)) if self.body.symbol(*name).is_some()) {
            return;
        }
        let outermost = std::iter::successors(asker, |&op| self.body.parent_op(op)).last();
        let entry = self.body.entry(self.body.root()).expect("a symbol table has a block");
        self.body.create(outermost.map_or(Point::Start(entry), Point::Before), new);
    }

    /// Edits the body of an isolated op, while the ops of this one can still be read.
    ///
    /// # Panics
    /// If `op` is not isolated.
    pub fn enter<T>(&mut self, op: OpId, edit: impl FnOnce(&mut Rewriter) -> T) -> T {
        let mut inner = self.lift(op);
        let (result, requested) = self.edit_lifted(op, &mut inner, edit);
        self.put_back(op, inner, requested);
        result
    }

    /// Edits the bodies of isolated ops in parallel. None of them can read another's body. The outcome, and the error
    /// if some fail, are the same at any number of threads.
    pub fn enter_all<T: Send>(
        &mut self,
        ops: &[OpId],
        edit: impl Fn(&mut Rewriter) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let bodies: Vec<(OpId, Box<Body>)> = ops.iter().map(|&op| (op, self.lift(op))).collect();
        // An observer's report must not depend on which thread ran first.
        let is_watched = self.setting::<crate::Observer>().is_some();
        let size = if is_watched { 0 } else { bodies.iter().map(|(_, body)| body.op_count()).sum() };
        let this = &*self;
        let done = self.cx.parallel_map(bodies, size, |(op, mut inner)| {
            let (result, requested) = this.edit_lifted(op, &mut inner, |rw| rw.catching_panics(&edit));
            (op, inner, result, requested)
        });
        let mut results = Vec::with_capacity(done.len());
        for (op, inner, result, requested) in done {
            self.put_back(op, inner, requested);
            results.push(result);
        }
        results.into_iter().collect()
    }

    fn lift(&mut self, op: OpId) -> Box<Body> {
        self.body.lift(op).expect("only an isolated op is entered, and not twice at once")
    }

    fn edit_lifted<T>(&self, op: OpId, inner: &mut Body, edit: impl FnOnce(&mut Rewriter) -> T) -> (T, Vec<NewOp>) {
        let view = self.view();
        let mut rw = Rewriter::new(self.cx, inner);
        (rw.outer, rw.settings, rw.loc) = (Some((&view, op)), self.settings, view.loc(op));
        (edit(&mut rw), rw.requested)
    }

    fn put_back(&mut self, op: OpId, inner: Box<Body>, requested: Vec<NewOp>) {
        self.body.extra_mut(op).inner = Some(inner);
        requested.into_iter().for_each(|new| self.place_symbol(new, Some(op)));
    }
}
