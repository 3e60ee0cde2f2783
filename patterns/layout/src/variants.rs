//! The *variant* of a type for each way in which it is used: the same type with the layout that the use needs.
//!
//! Invariant: a variant depends on the type and the use alone, never on what was asked before, so that functions can be
//! laid out in parallel. A type that already suits its use is its own variant.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::{Attr, Body, Context, Type, TypeKind};
use spirula_spirv::{
    Decoration, MatrixType, Member, PointerType, RuntimeArrayType, StorageClass, StructType, attrs, keys, ops, types,
};

use crate::LayoutOptions;
use crate::fault::Fault;
use crate::measure::{Given, MAX_DEPTH, Placement, Ruler, Style};

/// Which layout a use of a type needs. What the pointers inside it point to is laid out in every case.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Mode {
    /// Whatever layout it has stays.
    Keep,
    /// It must have no layout.
    Strip,
    /// It lies in a buffer, as the buffer's block or as a part.
    Laid { style: Style, block: bool },
    /// It is a block, or arrays of descriptors around one.
    Descriptors(Style),
}

impl Mode {
    /// What tells the identifiers of a struct's variants apart.
    fn suffix(self) -> String {
        match self {
            Self::Laid { style, block } => {
                let word = |is_set, word| if is_set { word } else { "" };
                [".", style.packing.name(), word(style.row_major, ".row"), word(block, ".block")].concat()
            }
            Self::Strip => ".plain".into(),
            _ => ".value".into(),
        }
    }
}

type Key = (Type, Mode);

/// The variants of one module's types.
pub(crate) struct Variants {
    cx: Context,
    options: LayoutOptions,
    /// Whether Function and Private memory may have no layout.
    strips_locals: bool,
    state: Mutex<State>,
}

struct State {
    ruler: Ruler,
    known: FxHashMap<Key, Type>,
}

/// A ruler that knows the specialization constants in the body of a `spirv.module`.
fn ruler_for(module: &Body) -> Ruler {
    let default = |op| {
        let key = match module.kind(op) {
            ops::SPEC_CONSTANT => "default_value",
            ops::GLOBAL_CONSTANT => keys::VALUE,
            _ => return None,
        };
        Some((module.symbol_name(op)?, module.attr(op, key)?.as_int(module.cx())?.try_into().ok()?))
    };
    Ruler::new(module.cx(), module.walk().filter_map(default).collect())
}

impl Variants {
    pub(crate) fn new(module: &Body, options: LayoutOptions, strips_locals: bool) -> Self {
        let ruler = ruler_for(module);
        let state = Mutex::new(State { ruler, known: FxHashMap::default() });
        Self { cx: module.cx().clone(), options, strips_locals, state }
    }

    /// The type of a value, or of a function, with every pointer in it laid out.
    pub(crate) fn of_value(&self, ty: Type) -> Result<Type, Fault> {
        match ty.kind(&self.cx) {
            TypeKind::Dialect(_) | TypeKind::Function(..) => self.get(ty, Mode::Keep),
            _ => Ok(ty),
        }
    }

    /// What a global variable of this storage class holds.
    pub(crate) fn of_variable(&self, class: StorageClass, content: Type) -> Result<Type, Fault> {
        self.get(content, self.mode(class, content, true))
    }

    /// What any other pointer of this storage class points to.
    pub(crate) fn of_pointee(&self, class: StorageClass, pointee: Type) -> Result<Type, Fault> {
        self.get(pointee, self.mode(class, pointee, false))
    }

    /// The stride of an array of what the pointer points to, if its storage class has a layout.
    pub(crate) fn natural_stride(&self, pointer: PointerType) -> Option<u32> {
        match self.mode(pointer.storage_class(), pointer.pointee(), false) {
            Mode::Laid { style, .. } => self.lock().ruler.array_stride(pointer.pointee(), style).ok(),
            _ => None,
        }
    }

    /// The size of the largest scalar in a type.
    pub(crate) fn scalar_alignment(&self, ty: Type) -> Option<u64> {
        self.lock().ruler.scalar_alignment(ty)
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn mode(&self, class: StorageClass, pointee: Type, is_variable: bool) -> Mode {
        let cx = &self.cx;
        let structure = StructType::of(cx, types::without_arrays(cx, pointee));
        let is_block = structure.is_some_and(|structure| structure.is_block(cx));
        let last = structure.and_then(|structure| structure.members().next_back());
        let needs_block = is_block || last.is_some_and(|last| RuntimeArrayType::of(cx, last.ty).is_some());
        let is_storage = structure.is_some_and(|structure| Decoration::BufferBlock.is_in(cx, structure.decorations()));
        let is_uniform = class == StorageClass::Uniform;
        let mut style = self.options.style(if is_uniform && is_storage { StorageClass::StorageBuffer } else { class });
        // A pointer to a part does not tell whether its block is a `BufferBlock`, nor how its matrices are stored. What
        // it points to has got its layout from the block.
        let is_matrix = MatrixType::of(cx, types::without_arrays(cx, pointee)).is_some();
        if !is_variable && !needs_block && (is_uniform || is_matrix && style.given == Given::Replace) {
            style.given = Given::Keep;
        }
        let laid = |block| Mode::Laid { style, block };
        match class {
            StorageClass::Uniform
            | StorageClass::StorageBuffer
            | StorageClass::PushConstant
            | StorageClass::ShaderRecordBufferKHR => match needs_block || is_variable && structure.is_some() {
                true => Mode::Descriptors(style),
                false => laid(false),
            },
            StorageClass::PhysicalStorageBuffer => laid(needs_block),
            StorageClass::Workgroup if is_block => Mode::Descriptors(style),
            StorageClass::Workgroup | StorageClass::UniformConstant if is_variable => Mode::Strip,
            StorageClass::Function | StorageClass::Private if self.strips_locals => Mode::Strip,
            _ => Mode::Keep,
        }
    }

    /// The variant of a type. A recursive struct changes only if something that it reaches does, which is not known
    /// when it is entered. So an attempt assumes that it stays as it is, and is repeated if that turns out wrong.
    fn get(&self, ty: Type, mode: Mode) -> Result<Type, Fault> {
        let mut state = self.lock();
        let mut changing = FxHashSet::default();
        loop {
            let mut attempt = Attempt {
                variants: self,
                state: &mut state,
                changing: &changing,
                found: FxHashMap::default(),
                declared: Vec::new(),
            };
            let variant = attempt.variant(ty, mode, 0)?;
            let wrong = attempt.define_declared()?;
            if wrong.is_empty() {
                let found = attempt.found;
                state.known.extend(found);
                return Ok(variant);
            }
            changing.extend(wrong);
        }
    }
}

/// One try at working out a variant. What it finds is kept only if its assumptions about recursive structs hold.
struct Attempt<'a> {
    variants: &'a Variants,
    state: &'a mut State,
    /// The recursive structs that are known to change.
    changing: &'a FxHashSet<Key>,
    found: FxHashMap<Key, Type>,
    /// The recursive structs whose members are yet to be looked at, each with its variant.
    declared: Vec<(Key, Type)>,
}

/// The identifier, members and decorations of a struct.
type Parts = (String, Vec<Member>, Attr);

impl Attempt<'_> {
    fn variant(&mut self, ty: Type, mode: Mode, depth: u32) -> Result<Type, Fault> {
        let cx = &self.variants.cx;
        if let Some(&variant) = self.state.known.get(&(ty, mode)).or_else(|| self.found.get(&(ty, mode))) {
            return Ok(variant);
        }
        if depth > MAX_DEPTH {
            return Err(Fault::too_deep());
        }
        let variant = if let Some(element) = types::array_element(cx, ty) {
            self.array(ty, element, mode, depth + 1)?
        } else if let Mode::Descriptors(style) = mode {
            self.variant(ty, Mode::Laid { style, block: true }, depth)?
        } else if let Some(pointer) = PointerType::of(cx, ty) {
            let mode = self.variants.mode(pointer.storage_class(), pointer.pointee(), false);
            let strided = match (mode, types::stride(cx, ty)) {
                (Mode::Laid { style, .. }, given @ Some(_)) => {
                    types::with_stride(cx, ty, Some(self.stride(pointer.pointee(), style, given)?))
                }
                _ => ty,
            };
            types::with_element(cx, strided, self.variant(pointer.pointee(), mode, depth + 1)?)
        } else if let Some((inputs, results)) = ty.as_function(cx) {
            let mut each = |list: &[Type]| Result::from_iter(list.iter().map(|&ty| self.variant(ty, mode, depth + 1)));
            let (inputs, results): (Vec<Type>, Vec<Type>) = (each(inputs)?, each(results)?);
            cx.function_type(&inputs, &results)
        } else if StructType::of(cx, ty).is_none() {
            ty
        } else if matches!(ty.kind(cx), TypeKind::Dialect(parametric) if parametric.is_declared()) {
            let variant = if self.changing.contains(&(ty, mode)) { StructType::declare(cx) } else { ty };
            self.declared.push(((ty, mode), variant));
            variant
        } else {
            let parts = self.changed_parts(ty, mode, depth + 1)?;
            parts.map_or(ty, |(identifier, members, decorations)| {
                StructType::get(cx, &identifier, &members, decorations)
            })
        };
        self.found.insert((ty, mode), variant);
        Ok(variant)
    }

    /// Completes the new recursive structs. Gives those that were taken to stay, but change.
    fn define_declared(&mut self) -> Result<Vec<Key>, Fault> {
        let mut wrong = Vec::new();
        while let Some(((ty, mode), variant)) = self.declared.pop() {
            match self.changed_parts(ty, mode, 0)? {
                Some(_) if variant == ty => wrong.push((ty, mode)),
                Some((identifier, members, decorations)) => {
                    StructType::define(&self.variants.cx, variant, &identifier, &members, decorations);
                }
                None => {}
            }
        }
        Ok(wrong)
    }

    fn stride(&mut self, element: Type, style: Style, given: Option<u32>) -> Result<u32, Fault> {
        match style.kept(given) {
            Some(given) => self.state.ruler.check_stride(element, style, given).map(|()| given),
            None => self.state.ruler.array_stride(element, style),
        }
    }

    fn array(&mut self, array: Type, element: Type, mode: Mode, depth: u32) -> Result<Type, Fault> {
        let cx = &self.variants.cx;
        let given = types::stride(cx, array);
        let (stride, inner) = match mode {
            Mode::Keep => (given, mode),
            Mode::Strip | Mode::Descriptors(_) => (None, mode),
            Mode::Laid { style, .. } => (Some(self.stride(element, style, given)?), Mode::Laid { style, block: false }),
        };
        Ok(types::with_stride(cx, types::with_element(cx, array, self.variant(element, inner, depth)?), stride))
    }

    /// The parts of a struct's variant, unless they are the struct's own.
    fn changed_parts(&mut self, ty: Type, mode: Mode, depth: u32) -> Result<Option<Parts>, Fault> {
        let cx = &self.variants.cx;
        let Some(structure) = StructType::of(cx, ty) else { return Ok(None) };
        let placements = match mode {
            Mode::Laid { style, .. } => self.state.ruler.place(structure, style)?,
            _ => Vec::new(),
        };
        let mut members = Vec::with_capacity(structure.members().len());
        for (index, old) in structure.members().enumerate() {
            let (mut member, mode) = match placements.get(index) {
                Some(placement) => (placed(cx, old, placement), Mode::Laid { style: placement.style, block: false }),
                None if mode == Mode::Strip => (unplaced(cx, old), mode),
                None => (old, mode),
            };
            member.ty = self.variant(old.ty, mode, depth).map_err(|fault| fault.within(cx, index, old))?;
            members.push(member);
        }
        let mut decorations = match mode {
            Mode::Laid { block: true, .. } if !structure.is_block(cx) => {
                structure.decorations().with(cx, Decoration::Block.key(), Attr::UNIT)
            }
            Mode::Laid { block: false, .. } | Mode::Strip => {
                without(cx, structure.decorations(), &[Decoration::Block, Decoration::BufferBlock])
            }
            _ => structure.decorations(),
        };
        if decorations == structure.decorations() && structure.members().eq(members.iter().copied()) {
            return Ok(None);
        }
        let mut identifier = structure.identifier(cx).to_owned();
        if !identifier.is_empty() {
            identifier += &mode.suffix();
            decorations = decorations.with(cx, keys::NAME, structure.name(cx).map(|name| cx.string_attr(name)));
        }
        Ok(Some((identifier, members, decorations)))
    }
}

fn without(cx: &Context, dictionary: Attr, decorations: &[Decoration]) -> Attr {
    decorations.iter().fold(dictionary, |dictionary, decoration| dictionary.with(cx, decoration.key(), None))
}

fn unplaced(cx: &Context, mut member: Member) -> Member {
    let layout = [Decoration::Offset, Decoration::MatrixStride, Decoration::RowMajor, Decoration::ColMajor];
    member.decorations = without(cx, member.decorations, &layout);
    member
}

fn placed(cx: &Context, member: Member, &Placement { offset, style }: &Placement) -> Member {
    match style.matrix_stride {
        Some(stride) => {
            let order = if style.row_major { Decoration::RowMajor } else { Decoration::ColMajor };
            let strided = member.at(cx, offset).with(cx, Decoration::MatrixStride, attrs::word(cx, stride));
            strided.with(cx, order, Attr::UNIT)
        }
        None if member.offset(cx).is_some() => member.at(cx, offset),
        // A `RowMajor` on a member that is a struct has been moved to the matrices inside it.
        None => unplaced(cx, member).at(cx, offset),
    }
}
