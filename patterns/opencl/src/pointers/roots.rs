//! Finds a kernel's *roots*: the variables that its pointers may point into.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use spirula::{Attr, Body, Context, Name, NewOp, OpId, Param, Result, Rewriter, Type, View};
use spirula_spirv::{ArrayType, Decoration, RuntimeArrayType, StorageClass, constant, keys, ops};

use crate::build::pointee;
use crate::data::Data;
use crate::module::{Kernel, global_type, named_by, ops_of};
use crate::sizes::Sizes;

#[derive(Clone, Copy)]
pub(super) enum Extent {
    Bytes(u64),
    /// This specialization constant's number of elements, of so many bytes each.
    Elements(Name, u64),
    /// As much as the host binds.
    Bound,
}

pub(super) struct Root {
    pub class: StorageClass,
    /// The type that it is declared with.
    pub content: Type,
    pub extent: Extent,
    /// The module's variable, or else the `spirv.Variable` of the function.
    pub global: Option<Name>,
    pub attrs: Attr,
    /// What a constant holds.
    pub data: Option<Rc<Data>>,
    /// Whether it is a buffer argument that the kernel compares with null or with another.
    pub is_located_by_host: bool,
}

impl Root {
    fn new(class: StorageClass, content: Type, extent: Extent, attrs: Attr) -> Self {
        Root { class, content, extent, global: None, attrs, data: None, is_located_by_host: false }
    }

    pub(super) fn is_buffer_argument(&self) -> bool {
        matches!(self.extent, Extent::Bound)
    }

    /// Whether the host may bind its memory to another argument too. Lowering the arguments marks all such buffers.
    pub(super) fn may_be_aliased(&self, cx: &Context) -> bool {
        Decoration::Aliased.is_in(cx, self.attrs)
    }

    /// Whether no other invocation can write to it.
    pub(super) fn is_unshared(&self) -> bool {
        !matches!(self.class, StorageClass::StorageBuffer | StorageClass::Workgroup)
    }

    /// Whether its contents come from the host, or go there.
    pub(super) fn is_external(&self) -> bool {
        matches!(self.class, StorageClass::StorageBuffer | StorageClass::Uniform | StorageClass::PushConstant)
    }

    pub(super) fn is_writable(&self) -> bool {
        matches!((self.class, self.extent), (StorageClass::Function | StorageClass::Workgroup, _) | (_, Extent::Bound))
    }

    /// Whether a pointer of an OpenCL address space can point here.
    pub(super) fn is_in(&self, space: StorageClass) -> bool {
        match space {
            StorageClass::Workgroup => self.class == space,
            StorageClass::Function => !matches!(
                (self.class, self.extent),
                (StorageClass::Workgroup | StorageClass::Private, _) | (_, Extent::Bound)
            ),
            StorageClass::CrossWorkgroup | StorageClass::UniformConstant => {
                matches!(self.class, StorageClass::StorageBuffer | StorageClass::Private)
            }
            _ => true,
        }
    }
}

#[derive(Default)]
pub(super) struct Roots {
    pub all: Vec<Root>,
    by_op: FxHashMap<OpId, usize>,
    by_name: FxHashMap<Name, usize>,
}

impl Roots {
    pub(super) fn find(view: View, kernel: &Kernel, sizes: &Sizes, globals: &mut Globals) -> Result<Self> {
        let mut roots = Roots::default();
        let module = view.symbol_table();
        for op in view.walk() {
            let refuse = |why: &str| kernel.refuse(&view, op, why);
            match view.kind(op) {
                ops::VARIABLE => {
                    let content = pointee(&view, view.result(op, 0));
                    let Some((content, size)) = content.and_then(|content| Some((content, sizes.size(content)?)))
                    else {
                        return Err(refuse("keeps an image, a sampler or the like in memory"));
                    };
                    roots.by_op.insert(op, roots.all.len());
                    roots.all.push(Root::new(StorageClass::Function, content, Extent::Bytes(size), view.attrs(op)));
                }
                ops::CONSTANT | ops::REFERENCE_OF if may_hide_address(&view, op) => {
                    return Err(refuse("is a constant that is made from addresses in a way that cannot be followed"));
                }
                ops::ADDRESS_OF => {
                    let global = named_by(view, op, keys::VARIABLE).map(|(_, global)| global);
                    let is_loaded = view.users(view.result(op, 0)).all(|user| view.kind(user) == ops::LOAD);
                    if !(is_loaded && global.is_some_and(|global| is_logical(&module, global))) {
                        let root = roots.add_global(&module, sizes, globals, global).map_err(refuse)?;
                        roots.by_op.insert(op, root);
                    }
                }
                _ => {}
            }
        }
        let mut next = 0;
        while let Some(root) = roots.all.get(next) {
            for (_, address) in &root.data.clone().unwrap_or_default().addresses {
                let added = roots.add_global(&module, sizes, globals, module.symbol(address.variable));
                added.map_err(|why| kernel.refuse(&module, kernel.function, why))?;
            }
            next += 1;
        }
        Ok(roots)
    }

    fn add_global(
        &mut self,
        module: &Body,
        sizes: &Sizes,
        globals: &mut Globals,
        global: Option<OpId>,
    ) -> Result<usize, &'static str> {
        let described =
            global.and_then(|global| Some((global, module.symbol_name(global)?, global_type(module, global)?)));
        let (global, name, ty) = described.ok_or("takes the address of something that is no variable")?;
        if let Some(&root) = self.by_name.get(&name) {
            return Ok(root);
        }
        let cx = module.cx();
        let class = ty.storage_class();
        let is_undefined =
            |given| constant::dereference(cx, given).is_some_and(|(value, _)| value == constant::undef(cx));
        let data = match class {
            StorageClass::Private => Some(match globals.data.get(&name) {
                Some(data) => data.clone(),
                None => globals.data.entry(name).or_insert(Rc::new(Data::of(module, sizes, global)?)).clone(),
            }),
            StorageClass::Workgroup if module.attr(global, "initializer").is_some_and(|given| !is_undefined(given)) => {
                return Err("names a `local` variable with an initializer, which OpenCL does not allow");
            }
            StorageClass::StorageBuffer
            | StorageClass::Uniform
            | StorageClass::PushConstant
            | StorageClass::Workgroup => None,
            _ => {
                return Err(
                    "names a variable that `--opencl-lower-builtins` or `--opencl-lower-constants` must lower first",
                );
            }
        };
        let extent = extent(module, sizes, ty.pointee()).ok_or("names a variable of no known size")?;
        self.by_name.insert(name, self.all.len());
        self.all.push(Root {
            global: Some(name),
            data,
            ..Root::new(class, ty.pointee(), extent, module.attrs(global))
        });
        Ok(self.all.len() - 1)
    }

    /// The root whose address an op gives.
    pub(super) fn at(&self, op: OpId) -> Option<usize> {
        self.by_op.get(&op).copied()
    }

    pub(super) fn named(&self, global: Name) -> usize {
        self.by_name[&global]
    }
}

/// Whether a constant refers to a variable. Those addresses that can be followed have become instructions by now.
fn may_hide_address(view: &View, op: OpId) -> bool {
    let is_plain = |name| {
        view.lookup(name).is_some_and(|(module, named)| {
            module.referenced_symbols(named).is_empty() && module.kind(named) != ops::GLOBAL_VARIABLE
        })
    };
    !view.referenced_symbols(op).into_iter().all(is_plain)
}

/// Whether a variable is a built-in, an image or a sampler, which are as Vulkan has them already.
fn is_logical(module: &Body, global: OpId) -> bool {
    let class = global_type(module, global).map(|ty| ty.storage_class());
    class == Some(StorageClass::Input)
        || class == Some(StorageClass::UniformConstant) && module.attr(global, "binding").is_some()
}

fn extent(module: &Body, sizes: &Sizes, content: Type) -> Option<Extent> {
    let cx = module.cx();
    if RuntimeArrayType::of(cx, content).is_some() {
        return Some(Extent::Bound);
    }
    match content.params(cx, ArrayType::MNEMONIC) {
        Some(&[Param::Type(element), Param::Attr(length), ..]) if let Some(length) = length.as_symbol(cx) => {
            Some(Extent::Elements(length, sizes.size(element)?))
        }
        _ => sizes.size(content).map(Extent::Bytes),
    }
}

/// The module's variables. Each kernel may give one another type, so the originals stay until all are lowered.
#[derive(Default)]
pub(super) struct Globals {
    data: FxHashMap<Name, Rc<Data>>,
    /// The variable that has been declared for each dictionary of attributes.
    by_attrs: FxHashMap<Attr, Name>,
    /// The first dictionary that was asked for each original. That one keeps the original's name.
    first: FxHashMap<Name, Attr>,
}

impl Globals {
    /// The variable that stands for `original` and has the dictionary `attrs`.
    pub(super) fn declare(&mut self, module: &mut Rewriter, kernel: &Kernel, original: Name, attrs: Attr) -> Name {
        *self.by_attrs.entry(attrs).or_insert_with(|| {
            if *self.first.entry(original).or_insert(attrs) == attrs {
                return original;
            }
            let wanted = module.cx().str(original);
            crate::module::declare(module, kernel.function, wanted, NewOp::new(ops::GLOBAL_VARIABLE).attrs(attrs))
        })
    }

    /// Gives the originals their new types. Those that no kernel accesses are left for `--symbol-dce`.
    pub(super) fn replace_originals(self, module: &mut Rewriter) {
        for op in ops_of(module, ops::GLOBAL_VARIABLE) {
            if let Some(&attrs) = module.symbol_name(op).and_then(|name| self.first.get(&name)) {
                module.set_attrs(op, attrs);
            }
        }
    }
}
