//! `--opencl-lower-constants`: moves the module's constant data to `Private` variables, or to one storage buffer.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::{Body, ErrorKind, Name, OpId, Result, Rewriter, Type};
use spirula_spirv::{ArrayType, Decoration, ExecutionModel, PointerType, StorageClass, keys, ops};

use crate::Options;
use crate::build::{address_of, bitcast, offset_by};
use crate::data::{Data, expand_constant_addresses};
use crate::module::{
    Kernel, bound, declare, global_type, global_variable, last_set, ops_of, stated_alignment, symbol_of,
};
use crate::reflection::{Fact, Reflection};
use crate::sizes::Sizes;

/// The most bytes that an `OpString` can spell in hexadecimal.
const MAX_BUFFER_BYTES: usize = (0xffff - 3) * 2;

/// Where a constant is now: a variable, the type of its address, and an offset in it.
type Home = (Name, Type, i64);

struct Table {
    name: Name,
    op: OpId,
    data: Data,
}

pub(crate) fn lower(module: &mut Rewriter, options: &Options) -> Result<()> {
    let kernels = Kernel::all(module, ExecutionModel::Kernel)?;
    let cx = module.cx();
    let sizes = Sizes::new(module);
    for kernel in &kernels {
        module.enter(kernel.function, |rw| expand_constant_addresses(rw, &sizes));
    }
    let tables = used_tables(module, &sizes, &kernels)?;
    // An address is known only once a kernel's pointers are lowered, so the host cannot upload one.
    let links = tables.iter().flat_map(|table| table.data.addresses.iter().map(|(_, to)| [table.name, to.variable]));
    let linked: FxHashSet<Name> = links.flatten().collect();
    let (uploaded, private): (Vec<_>, Vec<_>) =
        tables.into_iter().partition(|table| options.constants_in_storage_buffer && !linked.contains(&table.name));

    let mut homes = gather_in_buffer(module, &sizes, &uploaded, options)?;
    for table in private {
        let content = global_type(module, table.op).expect("a table is a variable").pointee();
        let ty = PointerType::get(cx, content, StorageClass::Private);
        module.set_attr(table.op, keys::TYPE, cx.type_attr(ty));
        homes.insert(table.name, (table.name, ty, 0));
    }
    for kernel in &kernels {
        module.enter(kernel.function, |rw| follow(rw, &homes));
    }
    Ok(())
}

fn addressed(body: &Body, op: OpId) -> Option<Name> {
    body.attr(op, keys::VARIABLE)?.as_symbol(body.cx())
}

/// The constant variables that the kernels name, and those that these point to.
fn used_tables(module: &Body, sizes: &Sizes, kernels: &[Kernel]) -> Result<Vec<Table>> {
    let cx = module.cx();
    let mut seen = FxHashSet::default();
    let mut tables = Vec::new();
    for kernel in kernels {
        let Some(body) = module.inner(kernel.function) else { continue };
        let mut pending: Vec<Name> =
            ops_of(body, ops::ADDRESS_OF).iter().rev().filter_map(|&op| addressed(body, op)).collect();
        while let Some(name) = pending.pop() {
            let Some(op) = module.symbol(name).filter(|_| seen.insert(name)) else { continue };
            let refuse = |why| kernel.refuse(module, op, format_args!("`{}` {why}", symbol_of(module, op)));
            match global_type(module, op).map(PointerType::storage_class) {
                Some(StorageClass::UniformConstant) if module.attr(op, "binding").is_none() => {}
                Some(StorageClass::CrossWorkgroup) if Decoration::Constant.is_in(cx, module.attrs(op)) => {}
                Some(StorageClass::CrossWorkgroup) => {
                    return Err(refuse("is a writable program-scope variable, which spirula does not lower"));
                }
                _ => continue,
            }
            let data = Data::of(module, sizes, op).map_err(refuse)?;
            pending.extend(data.addresses.iter().map(|(_, address)| address.variable));
            tables.push(Table { name, op, data });
        }
    }
    Ok(tables)
}

fn gather_in_buffer(
    module: &mut Rewriter,
    sizes: &Sizes,
    tables: &[Table],
    options: &Options,
) -> Result<FxHashMap<Name, Home>> {
    let Some(first) = tables.first() else { return Ok(FxHashMap::default()) };
    let cx = module.cx();
    let mut bytes = Vec::new();
    let mut offsets = Vec::new();
    for table in tables {
        let natural =
            global_type(module, table.op).and_then(|ty| sizes.layout(ty.pointee())).map(|layout| layout.alignment);
        let alignment = stated_alignment(cx, module.attrs(table.op)).max(natural).unwrap_or(1).clamp(16, 128);
        offsets.push(bytes.len().next_multiple_of(alignment as usize));
        bytes.resize(offsets[offsets.len() - 1], 0);
        bytes.extend(&table.data.bytes);
        if bytes.len() > MAX_BUFFER_BYTES {
            return Err(module
                .error(
                    table.op,
                    format_args!(
                        "takes the constants past {MAX_BUFFER_BYTES} bytes, the most that reflection can carry"
                    ),
                )
                .classify(ErrorKind::Limit));
        }
    }
    bytes.resize(bytes.len().next_multiple_of(4), 0);

    let place = [last_set(module).unwrap_or(0) + 1, 0];
    let (variable, ty) =
        global_variable(cx, ArrayType::get(cx, Type::I8, bytes.len() as u32), StorageClass::StorageBuffer);
    let buffer = declare(module, first.op, "constants", bound(cx, variable, place));
    let mut hexadecimal = String::with_capacity(bytes.len() * 2);
    bytes.iter().for_each(|byte| _ = write!(hexadecimal, "{byte:02x}"));
    Reflection::new(options).add(
        module,
        Fact::ConstantDataStorageBuffer,
        &[],
        &place,
        Some(cx.string_attr(&hexadecimal)),
    );
    Ok(tables.iter().zip(offsets).map(|(table, offset)| (table.name, (buffer, ty, offset as i64))).collect())
}

fn follow(rw: &mut Rewriter, homes: &FxHashMap<Name, Home>) {
    for op in ops_of(rw, ops::ADDRESS_OF) {
        let Some(&(variable, ty, offset)) = addressed(rw, op).and_then(|name| homes.get(&name)) else { continue };
        let old_type = rw.ty(rw.result(op, 0));
        let start = address_of(rw.before(op), variable, ty);
        let moved = if offset == 0 { start } else { offset_by(rw, start, offset, Type::I8) };
        let pointer = bitcast(rw, moved, old_type);
        rw.replace(op, &[pointer]);
    }
}
