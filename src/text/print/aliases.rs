//! Chooses the aliases of a file, with the names and in the order that MLIR gives them.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::attrs::Elide;
use super::{Printer, sanitize};
use crate::text::PART_MARK;
use crate::{Attr, AttrKind, Context, Loc, LocKind, Param, Type, TypeKind};

/// A tuple of more types than this gets an alias.
const MAX_INLINE_TUPLE: usize = 16;

/// Something that may get an alias.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Item {
    Type(Type),
    Attr(Attr),
    Loc(Loc),
}

impl Item {
    pub(super) fn of(cx: &Context, param: Param) -> Option<Self> {
        match param {
            Param::Type(ty) => Some(Self::Type(ty)),
            Param::Attr(attr) => Some(Self::Attr(attr).normalized(cx)),
            _ => None,
        }
    }

    /// A location is one item, whether or not it is held as an attribute.
    pub(super) fn normalized(self, cx: &Context) -> Self {
        match self {
            Self::Attr(attr) if let AttrKind::Location(kind) = attr.kind(cx) => Self::Loc(Loc::new(cx, kind.clone())),
            _ => self,
        }
    }

    /// The name from which this item's alias is made, if it gets one.
    pub(super) fn alias_stem(self, cx: &Context) -> Option<Cow<'static, str>> {
        match self {
            Self::Loc(_) => Some("loc".into()),
            Self::Type(ty) => match ty.kind(cx) {
                TypeKind::Tuple(types) if types.len() > MAX_INLINE_TUPLE => Some("tuple".into()),
                TypeKind::Dialect(parametric) => {
                    cx.type_def(parametric.mnemonic())?.spelling.alias.as_ref()?(cx, ty.into()).map(Cow::Owned)
                }
                _ => None,
            },
            Self::Attr(attr) => match attr.kind(cx) {
                AttrKind::AffineMap(_) => Some("map".into()),
                AttrKind::IntegerSet(..) => Some("set".into()),
                AttrKind::Distinct(_, inner) if *inner != Attr::UNIT => Some("distinct".into()),
                AttrKind::Dialect(parametric) => {
                    cx.attr_def(parametric.mnemonic())?.spelling.alias.as_ref()?(cx, attr.into()).map(Cow::Owned)
                }
                _ => None,
            },
        }
    }

    /// The text of a type or attribute that no dialect defines.
    fn opaque_text(self, cx: &Context) -> Option<&str> {
        match self {
            Self::Type(ty) if let TypeKind::Opaque(_, text, _) = ty.kind(cx) => Some(text),
            Self::Attr(attr) if let AttrKind::Opaque(_, text, ..) = attr.kind(cx) => Some(text),
            _ => None,
        }
    }

    /// What is written directly inside this item, in that order.
    fn parts(self, cx: &Context) -> SmallVec<[Item; 4]> {
        let mut parts = SmallVec::new();
        let add = |param| parts.extend(Self::of(cx, param));
        match self {
            Self::Type(ty) => ty.kind(cx).for_each_part(add),
            Self::Attr(attr) => attr.kind(cx).for_each_part(add),
            Self::Loc(loc) => match loc.kind(cx) {
                LocKind::Named(_, child) if child != Loc::UNKNOWN => parts.push(Self::Loc(child)),
                LocKind::CallSite(callee, caller) => parts.extend([callee, caller].map(Self::Loc)),
                LocKind::Fused(locs, metadata) => {
                    parts.extend(metadata.and_then(|metadata| Self::of(cx, metadata.into())));
                    parts.extend(locs.into_iter().map(Self::Loc));
                }
                _ => {}
            },
        }
        parts
    }
}

/// Whether this is a type that is printed as an alias.
pub(in crate::text) fn keeps_alias(cx: &Context, param: Param) -> bool {
    param.as_type().is_some_and(|ty| Item::Type(ty).alias_stem(cx).is_some())
}

/// An item that the ops of a file reach.
struct Visit {
    item: Item,
    stem: Option<Cow<'static, str>>,
    /// Zero if no alias is within; else greater than the depth of every part.
    depth: usize,
    /// Whether only the locations of ops need it, so that it can be defined after them.
    is_deferred: bool,
}

#[derive(Default)]
pub(super) struct Aliases {
    /// Each name, with the place of its item in `order`.
    names: FxHashMap<Item, (Box<str>, usize)>,
    /// Each item after its parts, with whether it is defined after the ops.
    order: Vec<(Item, bool)>,
}

impl Aliases {
    /// `roots` are the items that the ops hold, each with whether it is an op's own location.
    pub(super) fn choose(cx: &Context, roots: &[(Item, bool)]) -> Self {
        let mut visits = visit_all(cx, roots);
        visits.retain(|visit| visit.stem.is_some());
        let key = |visit: &Visit| (visit.depth, !matches!(visit.item, Item::Type(_)));
        visits.sort_by(|a, b| key(a).cmp(&key(b)).then_with(|| a.stem.cmp(&b.stem)));
        let (mut aliases, mut counts) = (Self::default(), FxHashMap::<String, usize>::default());
        for visit in visits {
            let mut stem = sanitize(&visit.stem.unwrap_or_default()).replace('.', "_");
            if stem.is_empty() || stem.ends_with(|last: char| last.is_ascii_digit()) {
                stem.push('_');
            }
            let sigil = if matches!(visit.item, Item::Type(_)) { '!' } else { '#' };
            let count = counts.entry(stem.clone()).or_default();
            let name = if *count == 0 { format!("{sigil}{stem}") } else { format!("{sigil}{stem}{count}") };
            *count += 1;
            aliases.names.insert(visit.item, (name.into(), aliases.order.len()));
            aliases.order.push((visit.item, visit.is_deferred));
        }
        aliases
    }
}

/// The opaque items that opaque text names by an alias, with their mnemonics. They keep an alias, because debug
/// information shares so much that spelling it out takes exponential space.
fn shared_by_opaque_text(cx: &Context, roots: &[(Item, bool)]) -> FxHashMap<Item, String> {
    let (mut shared, mut seen) = (FxHashMap::default(), FxHashSet::default());
    let mut pending: Vec<_> = roots.iter().map(|root| root.0).collect();
    while let Some(item) = pending.pop() {
        let parts = item.parts(cx);
        if parts.is_empty() || !seen.insert(item) {
            continue;
        }
        if item.opaque_text(cx).is_some_and(|text| text.contains(PART_MARK)) {
            for &part in &parts {
                let mnemonic =
                    |text: &str| text.chars().take_while(|&c| c.is_ascii_alphanumeric() || c == '_').collect();
                shared.extend(part.opaque_text(cx).map(|text| (part, mnemonic(text))));
            }
        }
        pending.extend(parts);
    }
    shared
}

/// Walks depth first from each root, and lists each item where it is first met.
fn visit_all(cx: &Context, roots: &[(Item, bool)]) -> Vec<Visit> {
    enum Step {
        Enter { item: Item, parent: Option<usize> },
        Leave { index: usize, parent: Option<usize> },
    }
    let shared = shared_by_opaque_text(cx, roots);
    let (mut visits, mut indices, mut pending) = (Vec::<Visit>::new(), FxHashMap::default(), Vec::new());
    for &(item, is_deferred) in roots {
        pending.push(Step::Enter { item, parent: None });
        while let Some(step) = pending.pop() {
            match step {
                Step::Enter { item, parent } => {
                    let index = *indices.entry(item).or_insert(visits.len());
                    pending.push(Step::Leave { index, parent });
                    if index == visits.len() {
                        let stem = item.alias_stem(cx).or_else(|| shared.get(&item).cloned().map(Cow::Owned));
                        visits.push(Visit { item, depth: usize::from(stem.is_some()), stem, is_deferred });
                    } else if visits[index].is_deferred && !is_deferred {
                        visits[index].is_deferred = false;
                    } else {
                        continue;
                    }
                    pending
                        .extend(item.parts(cx).into_iter().rev().map(|item| Step::Enter { item, parent: Some(index) }));
                }
                Step::Leave { parent: None, .. } => {}
                Step::Leave { index, parent: Some(parent) } => {
                    if visits[index].depth > 0 {
                        visits[parent].depth = visits[parent].depth.max(visits[index].depth + 1);
                    }
                }
            }
        }
    }
    visits
}

impl Printer<'_> {
    /// Writes the alias of `item`, if it has one.
    pub(super) fn alias(&mut self, item: Item) -> bool {
        let name = self.file.aliases.as_ref().and_then(|aliases| aliases.names.get(&item));
        name.filter(|name| name.1 < self.defined_aliases).map(|name| self.out.push_str(&name.0)).is_some()
    }

    /// Writes the definitions that go before the ops, or those that go after.
    pub(super) fn alias_definitions(&mut self, after_ops: bool) {
        let Some(aliases) = &self.file.aliases else { return };
        for &(item, _) in aliases.order.iter().filter(|&&(_, is_deferred)| is_deferred == after_ops) {
            let (name, place) = &aliases.names[&item];
            // A type that contains itself cannot wait for the aliases of all its parts to be defined.
            self.text(name).text(" = ").defined_aliases = *place;
            self.spell(item, Elide::Never);
            self.defined_aliases = usize::MAX;
            self.text("\n");
        }
    }
}
