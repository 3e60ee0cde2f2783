//! `--gpu-isolate-kernels`: leaves of a file one `gpu.module`, with every kernel and nothing of the host.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::{Attr, AttrKind, Body, Error, Mapping, Name, NewOp, OpId, Point, Result, Rewriter, Type, builtin};
use spirula_gpu as gpu;
use spirula_memref as memref;
use spirula_spirv::{StorageClass, TargetEnv, keys};

use super::shared_memory::LAUNCHED_BYTES;
use super::{HOST_ONLY, KNOWN_BLOCK_SIZE, erase_unreachable_blocks, inline, is_kernel, own_target, stated_size};
use crate::build::constant_int;
use crate::memory::storage_class;

/// How each kernel, by its module's name and its own, is launched.
type Launches = FxHashMap<(Name, Name), Launched>;

/// What all launches of a kernel give it. A part is `None` unless it is one constant.
#[derive(Clone, Copy, Default)]
struct Launched {
    size: Option<[i64; 3]>,
    shared_bytes: Option<i64>,
}

/// The module that is being filled.
struct Gathered {
    body: Body,
    /// The first `gpu.module`, whose name and target the new module takes.
    first: Option<FirstModule>,
    names: Names,
}

#[derive(Clone, Copy)]
struct FirstModule {
    name: Name,
    target: Option<Attr>,
}

/// Where a `gpu.module` is in the file.
struct Origin<'a> {
    name: Name,
    /// Its name and those of the modules around it, as in `@outer::@kernels::`.
    path: &'a str,
    target: Option<Attr>,
    launches: &'a Launches,
}

/// The names in the whole file that an entry point may want.
#[derive(Default)]
struct Names {
    kernels: FxHashSet<Name>,
    modules: FxHashSet<Name>,
    module_count: usize,
}

impl Names {
    fn collect(&mut self, body: &Body) {
        for op in body.isolated_ops() {
            let name = body.symbol_name(op);
            if is_kernel(body, op) {
                self.kernels.extend(name);
            } else if let (builtin::MODULE | gpu::MODULE, Some(inner)) = (body.kind(op), body.inner(op)) {
                if body.kind(op) == gpu::MODULE {
                    self.modules.extend(name);
                    self.module_count += 1;
                }
                self.collect(inner);
            }
        }
    }
}

pub(crate) fn isolate_kernels(rw: &mut Rewriter) -> Result<()> {
    let mut gathered = Gathered { body: Body::new(rw.cx()), first: None, names: Names::default() };
    gathered.names.collect(rw);
    gathered.body.append_block(gathered.body.root(), &[]);
    gathered.add_modules(rw, "", None)?;
    let has_kernel = gathered.body.walk().any(|op| is_kernel(&gathered.body, op));
    let (Some(FirstModule { name, target }), Some(block), true) = (gathered.first, rw.entry(rw.root()), has_kernel)
    else {
        let loc = rw.owner().map_or(spirula::Loc::UNKNOWN, |(outer, op)| outer.loc(op));
        let why = "there is no kernel: a `gpu.func` marked `kernel` in a `gpu.module`; \
                   --gpu-kernel-outlining makes one of each `gpu.launch`";
        return Err(Error::at(rw.cx(), loc, why));
    };
    while let Some(op) = rw.last_op(block) {
        rw.erase(op);
    }
    let name = rw.cx().string_attr(rw.cx().str(name));
    let module = NewOp::new(gpu::MODULE).attr(keys::SYM_NAME, name).attr(TargetEnv::KEY, target);
    rw.at(Point::End(block)).build(module.inner(gathered.body));
    Ok(())
}

fn launches(host: &Body) -> Launches {
    let mut launches = Launches::default();
    for body in host.isolated_ops().into_iter().filter_map(|function| host.inner(function)) {
        for op in body.walk().filter(|&op| body.kind(op) == gpu::LAUNCH_FUNC) {
            let Some(AttrKind::Symbol(module, path)) = body.attr(op, "kernel").map(|name| name.kind(body.cx())) else {
                continue;
            };
            let sizes = ["blockSizeX", "blockSizeY", "blockSizeZ"].map(|axis| body.operand_group(op, axis).first());
            let sizes: Option<Vec<i64>> = sizes.into_iter().map(|size| constant_int(body, *size?)).collect();
            let size = sizes.and_then(|sizes| sizes.try_into().ok());
            let shared_bytes = body.operand_group(op, "dynamicSharedMemorySize").first();
            let shared_bytes = shared_bytes.and_then(|&bytes| constant_int(body, bytes)).filter(|&bytes| bytes >= 0);
            let kernel = (*module, path.last().copied().unwrap_or(*module));
            let known = launches.entry(kernel).or_insert(Launched { size, shared_bytes });
            known.size = size.filter(|_| known.size == size);
            known.shared_bytes = shared_bytes.filter(|_| known.shared_bytes == shared_bytes);
        }
    }
    launches
}

impl Gathered {
    /// `path` and `target` are those of the nested modules around the body.
    fn add_modules(&mut self, rw: &mut Rewriter, path: &str, target: Option<Attr>) -> Result<()> {
        let launches = launches(rw);
        for op in rw.isolated_ops() {
            let target = own_target(rw, op).or(target);
            let name = rw.symbol_name(op);
            let path = name.map_or(path.to_owned(), |name| format!("{path}@{}::", rw.cx().str(name)));
            if rw.kind(op) == builtin::MODULE {
                rw.enter(op, |inner| self.add_modules(inner, &path, target))?;
            } else if let (gpu::MODULE, Some(name)) = (rw.kind(op), name) {
                let first = self.first.get_or_insert(FirstModule { name, target });
                if first.target != target && rw.view().setting::<TargetEnv>().is_none() {
                    return Err(
                        rw.error(op, "has another target than the one before it; --target-env sets one for all")
                    );
                }
                let origin = Origin { name, path: &path, target, launches: &launches };
                rw.enter(op, |module| self.add_kernels(module, &origin))?;
            }
        }
        Ok(())
    }

    fn add_kernels(&mut self, module: &mut Rewriter, origin: &Origin) -> Result<()> {
        for function in module.isolated_ops() {
            module.enter(function, |body| erase_unreachable_blocks(body));
        }
        let cx = module.cx();
        let values = inline::function_values(module);
        let kernels: Vec<OpId> = module.walk().filter(|&op| is_kernel(module, op)).collect();
        module.enter_all(&kernels, |kernel| inline::inline_calls(kernel, &values))?;
        // What was a valid dimension or symbol in a function may be none where that is inlined.
        module.enter_all(&kernels, |kernel| spirula_loops::lower_affine(kernel, spirula_loops::Division::ByShifts))?;
        for body in kernels.iter().filter_map(|&kernel| module.inner(kernel)) {
            if let Some(launch) = body.walk().find(|&op| body.kind(op) == gpu::LAUNCH_FUNC) {
                return Err(body.error(launch, format_args!("cannot be lowered: {HOST_ONLY}")));
            }
        }
        fill_workgroup_globals(module, &kernels);
        let used: FxHashSet<Name> = kernels.iter().flat_map(|&kernel| module.referenced_symbols(kernel)).collect();
        let is_used = |op| module.symbol_name(op).is_some_and(|name| used.contains(&name));
        let globals: Vec<OpId> = module.walk().filter(|&op| is_used(op)).collect();
        if let Some(&other) = globals.iter().find(|&&op| module.kind(op) != memref::GLOBAL) {
            return Err(module.error(other, "is named by a kernel, which can take only a `memref.global` with it"));
        }
        let mut renamed = FxHashMap::default();
        for op in globals.into_iter().chain(kernels) {
            let Some(name) = module.symbol_name(op) else { continue };
            if let Some(kernel) = module.inner_mut(op) {
                rename_globals(kernel, &renamed);
                self.annotate_kernel(module, op, name, origin);
            }
            let new_name = self.free_name(module, op, name, origin.name);
            renamed.insert(cx.symbol_attr(name), cx.symbol_attr(new_name));
            module.set_attr(op, keys::SYM_NAME, cx.string_attr(cx.str(new_name)));
            let end = Point::End(self.body.entry(self.body.root()).expect("the new module has a block"));
            self.body.clone_op(Some(module), op, end, &mut Mapping::default());
        }
        Ok(())
    }

    /// Puts on a kernel what only its place in the file told.
    fn annotate_kernel(&self, module: &mut Rewriter, kernel: OpId, name: Name, origin: &Origin) {
        let cx = module.cx();
        let launched = origin.launches.get(&(origin.name, name)).copied().unwrap_or_default();
        if let Some(bytes) = launched.shared_bytes {
            module.set_attr(kernel, LAUNCHED_BYTES, cx.int_attr(Type::I64, bytes));
        }
        if let (None, Some(size)) = (stated_size(module, kernel), launched.size) {
            module.set_attr(kernel, KNOWN_BLOCK_SIZE, cx.int_array_attr(Type::I32, size));
        }
        if self.names.module_count > 1 {
            module.set_attr(kernel, keys::NAME, cx.string_attr(&format!("{}@{}", origin.path, cx.str(name))));
        }
        // `--target-env` lets the targets differ, and the resource limits of each still hold.
        if self.first.is_some_and(|first| first.target != origin.target) {
            module.set_attr(kernel, TargetEnv::KEY, origin.target);
        }
    }

    /// The name of a kernel or a global in the new module. The first kernel of each name keeps it. Outlined kernels
    /// often share a name, so a later one takes that of its module, unless some kernel has that name too.
    fn free_name(&self, module: &Body, op: OpId, name: Name, module_name: Name) -> Name {
        let cx = module.cx();
        let is_unused = |name: Name| self.body.symbol(name).is_none();
        let is_kernel = is_kernel(module, op);
        if is_kernel && is_unused(name) {
            return name;
        }
        if is_kernel && is_unused(module_name) && !self.names.kernels.contains(&module_name) {
            return module_name;
        }
        let separator = if is_kernel { "_" } else { "." };
        let mut stem = format!("{}{separator}{}", cx.str(module_name), cx.str(name));
        loop {
            let fresh = self.body.fresh_symbol(&stem);
            if !self.names.kernels.contains(&fresh) && !self.names.modules.contains(&fresh) {
                return fresh;
            }
            stem.push('_');
        }
    }
}

/// Workgroup memory starts undefined. So a global's value moves to a table, which each kernel first copies from.
fn fill_workgroup_globals(module: &mut Rewriter, kernels: &[OpId]) {
    let cx = module.cx();
    let mut tables = FxHashMap::default();
    for op in module.walk().filter(|&op| module.kind(op) == memref::GLOBAL).collect::<Vec<_>>() {
        if let (Some(name), Some(ty)) =
            (module.symbol_name(op), module.attr(op, keys::TYPE).and_then(|ty| ty.as_type(cx)))
            && storage_class(cx, ty) == Ok(StorageClass::Workgroup)
            && module.attr(op, "initial_value").is_some_and(|value| value != Attr::UNIT)
            && module.attr(op, "constant").is_none()
        {
            let table = module.fresh_symbol(&format!("{}.initial", cx.str(name)));
            let copy = NewOp::new(memref::GLOBAL).attrs(module.attrs(op)).attr("constant", Attr::UNIT);
            module.before(op).build(copy.attr(keys::SYM_NAME, cx.string_attr(cx.str(table))));
            module.set_attr(op, "initial_value", Attr::UNIT);
            tables.insert(name, (table, ty));
        }
    }
    for &kernel in kernels {
        for name in module.referenced_symbols(kernel) {
            let Some(&(table, ty)) = tables.get(&name) else { continue };
            module.enter(kernel, |rw| {
                let entry = rw.entry(rw.root()).expect("a kernel has a body");
                let address = |name| NewOp::new(memref::GET_GLOBAL).attr("name", cx.symbol_attr(name)).result(ty);
                let ends = [rw.at(Point::Start(entry)).value(address(table)), rw.value(address(name))];
                rw.build(NewOp::new(memref::COPY).operands(&ends));
                rw.build(NewOp::new(gpu::BARRIER));
            });
        }
    }
}

fn rename_globals(kernel: &mut Body, renamed: &FxHashMap<Attr, Attr>) {
    for op in kernel.walk().filter(|&op| kernel.kind(op) == memref::GET_GLOBAL).collect::<Vec<_>>() {
        if let Some(&name) = kernel.attr(op, "name").and_then(|name| renamed.get(&name)) {
            kernel.set_attr(op, "name", name);
        }
    }
}
