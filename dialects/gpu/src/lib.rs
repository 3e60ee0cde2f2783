//! MLIR's `gpu` dialect: kernels, their launches, the indices of an invocation, and what invocations do together.
//!
//! Its other ops, types and attributes pass through as unregistered ones.

mod function;
mod host;
mod ids;
mod launch;
mod launch_func;
mod mapping;
mod matrix;
mod subgroup;

use spirula::eval::AcrossSubgroup;
use spirula::text::{Enum, Parser, Printer};
use spirula::{Attr, Body, Context, Dialect, Mnemonic, OpDef, OpId, Param, ParametricDef, Traits, Type, TypeKind};

pub use launch::Launch;
pub use mapping::LoopMapping;
pub use matrix::{MatrixRole, MatrixType};

/// The keywords of `#gpu<dim x>`.
pub static DIMENSIONS: Enum = Enum::new(&[("x", 0), ("y", 1), ("z", 2)]);

/// The keywords of `#gpu.address_space<workgroup>`.
pub static ADDRESS_SPACES: Enum = Enum::new(&[("global", 1), ("workgroup", 2), ("private", 3)]);

/// The keywords of `#gpu<shuffle_mode xor>`.
pub(crate) static SHUFFLE_MODES: Enum = Enum::new(&[("xor", 0), ("down", 1), ("up", 2), ("idx", 3)]);

/// The keywords of `#gpu<all_reduce_op add>`.
pub(crate) static REDUCTIONS: Enum = Enum::new(&[
    ("add", 0),
    ("mul", 1),
    ("minui", 2),
    ("minsi", 3),
    ("minnumf", 4),
    ("maxui", 5),
    ("maxsi", 6),
    ("maxnumf", 7),
    ("and", 8),
    ("or", 9),
    ("xor", 10),
    ("minimumf", 11),
    ("maximumf", 12),
]);

/// The keywords of `#gpu<broadcast specific_lane>`.
static BROADCASTS: Enum = Enum::new(&[("first_active_lane", 0), ("specific_lane", 1)]);

const TOKEN: Mnemonic = Mnemonic::named("gpu.async.token");
const SELECT_OBJECT: Mnemonic = Mnemonic::named("gpu.select_object");

const BOUNDED: &str = "{upper_bound: index?} -> (result: index)";
const BOUNDED_FORMAT: &str = "(`upper_bound` $upper_bound^)? attr-dict `:` type($result)";
/// An op that all invocations of a subgroup run together, and that touches no memory.
const COLLECTIVE: Traits = Traits::NO_EFFECT.union(Traits::CONVERGENT);
const TERMINATOR_FORMAT: &str = "attr-dict (operands^ `:` type(operands))?";

spirula::ops! {
    fn definitions;
    /// Combines a value over the workgroup, by a named operation or by its region.
    ALL_REDUCE = "gpu.all_reduce":
        signature("(value: T) {op: #gpu.all_reduce_op?, uniform: unit?} -> (result: T) regions(body) where T: int | float")
        .format("$op $value (`uniform` $uniform^)? $body attr-dict `:` functional-type(operands, results)")
        .traits(Traits::ISOLATED).verify(subgroup::verify_all);
    /// Allocates memory on the device.
    ALLOC = "gpu.alloc":
        signature("(asyncDependencies: !gpu.async.token*, dynamicSizes: index*, symbolOperands: index*) {hostShared: unit?}
                   -> (memref: ranked_memref, asyncToken: !gpu.async.token?)")
        .syntax(host::parse_alloc, host::print_alloc).traits(Traits::ALLOCATES).verify(host::verify_alloc)
        .result_names(|_, _, index, name| name.push_str(if index == 0 { "memref" } else { "asyncToken" }));
    /// Waits for the whole workgroup, and makes its writes visible.
    BARRIER = "gpu.barrier": format("attr-dict");
    /// The size of the workgroup along a dimension.
    BLOCK_DIM = "gpu.block_dim": along_dimension().with(AcrossSubgroup(|group| ids::along(group, group.place().workgroup_size)));
    /// The workgroup's index along a dimension.
    BLOCK_ID = "gpu.block_id": along_dimension().with(AcrossSubgroup(|group| ids::along(group, group.place().workgroup)));
    /// The number of clusters along a dimension.
    CLUSTER_DIM = "gpu.cluster_dim": along_dimension();
    /// The cluster's index along a dimension.
    CLUSTER_ID = "gpu.cluster_id": along_dimension();
    /// Frees what `gpu.alloc` gave.
    DEALLOC = "gpu.dealloc":
        signature("(asyncDependencies: !gpu.async.token*, memref: ranked_memref) -> (asyncToken: !gpu.async.token?)")
        .syntax(host::parse_dealloc, host::print_dealloc).frees("memref");
    /// The workgroup memory whose size the launch gives.
    DYNAMIC_SHARED_MEMORY = "gpu.dynamic_shared_memory": signature("-> (resultMemref: ranked_memref)")
        .format("attr-dict `:` type($resultMemref)").traits(Traits::PURE).verify(function::verify_shared_memory);
    /// A function that runs on the device. After its arguments, its entry block has its workgroup and private buffers.
    FUNC = "gpu.func":
        signature("{function_type: function_type, arg_attrs: array?, res_attrs: array?, workgroup_attrib_attrs: array?,
                    private_attrib_attrs: array?, known_block_size: extents?, known_grid_size: extents?,
                    known_cluster_size: extents?} regions(body)")
        .syntax(function::parse, function::print).traits(Traits::FUNCTION | Traits::SYMBOL).inside(&[MODULE])
        .verify(function::verify);
    /// The invocation's index in the whole grid along a dimension.
    GLOBAL_ID = "gpu.global_id": along_dimension().with(AcrossSubgroup(|group| ids::along(group, group.place().global)));
    /// The number of workgroups along a dimension.
    GRID_DIM = "gpu.grid_dim": along_dimension().with(AcrossSubgroup(|group| ids::along(group, group.place().workgroup_count)));
    /// Lets the device reach memory of the host.
    HOST_REGISTER = "gpu.host_register": signature("(value: memref)").format("$value attr-dict `:` type($value)");
    /// Undoes `gpu.host_register`.
    HOST_UNREGISTER = "gpu.host_unregister": signature("(value: memref)").format("$value attr-dict `:` type($value)");
    /// The invocation's index in its subgroup.
    LANE_ID = "gpu.lane_id": signature(BOUNDED).format("(`upper_bound` $upper_bound^)? attr-dict").traits(Traits::PURE)
        .with(AcrossSubgroup(|group| ids::index(group, group.own())));
    /// Runs its region on a grid of workgroups. [`Launch`] tells the region's arguments apart.
    LAUNCH = "gpu.launch":
        signature("(asyncDependencies: !gpu.async.token*, gridSizeX: index, gridSizeY: index, gridSizeZ: index,
                    blockSizeX: index, blockSizeY: index, blockSizeZ: index, clusterSizeX: index?, clusterSizeY: index?,
                    clusterSizeZ: index?, dynamicSharedMemorySize: i32?)
                   {module: flat_symbol?, function: flat_symbol?} -> (asyncToken: !gpu.async.token?) regions(body)")
        .syntax(launch::parse, launch::print).traits(Traits::RECURSIVE_EFFECTS).verify(launch::verify);
    /// Runs a kernel on a grid of workgroups.
    LAUNCH_FUNC = "gpu.launch_func":
        signature("(asyncDependencies: !gpu.async.token*, gridSizeX: T, gridSizeY: T, gridSizeZ: T, blockSizeX: T,
                    blockSizeY: T, blockSizeZ: T, clusterSizeX: C?, clusterSizeY: C?, clusterSizeZ: C?,
                    dynamicSharedMemorySize: i32?, kernelOperands: any*, asyncObject: any?)
                   {kernel: symbol} -> (asyncToken: !gpu.async.token?) where T: index | i32 | i64, C: index | i32 | i64")
        .syntax(launch_func::parse, launch_func::print).verify(launch_func::verify);
    /// Copies one memref to another, on the host or on the device.
    MEMCPY = "gpu.memcpy":
        signature("(asyncDependencies: !gpu.async.token*, dst: ranked_memref, src: ranked_memref)
                   -> (asyncToken: !gpu.async.token?)")
        .syntax(host::parse_transfer, host::print_transfer).writes("dst").reads("src").verify(host::verify_memcpy);
    /// Fills a memref with one value.
    MEMSET = "gpu.memset":
        signature("(asyncDependencies: !gpu.async.token*, dst: ranked_memref, value: any) -> (asyncToken: !gpu.async.token?)")
        .syntax(host::parse_transfer, host::print_transfer).writes("dst").verify(host::verify_memset);
    /// A container of the code that runs on the device.
    MODULE = "gpu.module": signature("{sym_name: string, targets: array?, offloadingHandler: any?} regions(bodyRegion)")
        .format("symbol($sym_name) (`<` $offloadingHandler^ `>`)? ($targets^)? attr-dict-with-keyword $bodyRegion")
        .traits(Traits::SYMBOL_TABLE | Traits::SYMBOL | Traits::NO_TERMINATOR | Traits::SINGLE_BLOCK | Traits::GRAPH_REGION)
        .verify(function::verify_module);
    /// The number of subgroups in the workgroup.
    NUM_SUBGROUPS = "gpu.num_subgroups": signature(BOUNDED).format(BOUNDED_FORMAT).traits(Traits::PURE)
        .with(AcrossSubgroup(|group| ids::index(group, group.place().subgroup_count)));
    /// Prints numbers from the device, by a format as in C.
    PRINTF = "gpu.printf": signature("(args: any_int | index | float*) {format: string}")
        .format("$format attr-dict (`,` $args^ `:` type($args))?").traits(Traits::WRITES);
    /// Leaves a `gpu.func`.
    RETURN = "gpu.return": signature("(operands: any*)").format(TERMINATOR_FORMAT)
        .traits(Traits::TERMINATOR | Traits::YIELDS | Traits::PURE).inside(&[FUNC]).traits(Traits::RETURNS).verify(function::verify_return);
    /// The value of the invocation `offset` lanes on, around a ring of `width`, and whether this lane is in the first ring.
    ROTATE = "gpu.rotate": signature("(value: T) {offset: i32, width: i32} -> (rotateResult: T, valid: i1) where T: lanes")
        .format("$value `,` $offset `,` $width attr-dict `:` type($value)")
        .result_names(|_, _, index, name| name.push_str(if index == 0 { "rotateResult" } else { "valid" }))
        .traits(COLLECTIVE).verify(subgroup::verify_rotate).with(AcrossSubgroup(subgroup::rotate));
    /// Chooses the device for the ops that follow.
    SET_DEFAULT_DEVICE = "gpu.set_default_device": signature("(devIndex: i32)").format("attr-dict $devIndex");
    /// The value of another invocation of the subgroup, and whether that is among the first `width`.
    SHUFFLE = "gpu.shuffle":
        signature("(value: T, offset: i32, width: i32) {mode: #gpu.shuffle_mode} -> (shuffleResult: T, valid: i1) where T: lanes")
        .format("$mode $value `,` $offset `,` $width attr-dict `:` type($value)")
        .result_names(|_, _, index, name| name.push_str(if index == 0 { "shuffleResult" } else { "valid" }))
        .traits(COLLECTIVE).with(AcrossSubgroup(subgroup::shuffle));
    /// The value that one invocation of the subgroup has: the first that is active, or that of `lane`.
    SUBGROUP_BROADCAST = "gpu.subgroup_broadcast":
        signature("(src: T, lane: i32?) {broadcast_type: #gpu.broadcast} -> (result: T)")
        .format("$src `,` $broadcast_type ($lane^)? attr-dict `:` type($result)")
        .traits(COLLECTIVE).verify(subgroup::verify_broadcast).with(AcrossSubgroup(subgroup::broadcast));
    /// The subgroup's index in the workgroup.
    SUBGROUP_ID = "gpu.subgroup_id": signature(BOUNDED).format(BOUNDED_FORMAT).traits(Traits::PURE)
        .with(AcrossSubgroup(|group| ids::index(group, group.place().subgroup)));
    /// `opC + opA * opB`, of matrices that the subgroup holds together.
    SUBGROUP_MMA_COMPUTE = "gpu.subgroup_mma_compute":
        signature("(opA: mma_matrix, opB: mma_matrix, opC: T) {a_transpose: unit?, b_transpose: unit?} -> (res: T)
                   where T: mma_matrix")
        .format("$opA `,` $opB `,` $opC attr-dict `:` type($opA) `,` type($opB) `->` type($res)")
        .traits(COLLECTIVE).verify(matrix::verify_compute);
    /// A matrix that has one number everywhere.
    SUBGROUP_MMA_CONSTANT_MATRIX = "gpu.subgroup_mma_constant_matrix":
        signature("(value: mma_element(T)) -> (res: T) where T: mma_matrix")
        .format("$value attr-dict `:` type($res)").traits(Traits::PURE);
    /// Applies an operation to each element of some matrices.
    SUBGROUP_MMA_ELEMENTWISE = "gpu.subgroup_mma_elementwise":
        signature("(args: mma_matrix*) {opType: #gpu.mma_element_wise} -> (res: mma_matrix)")
        .format("$opType $args attr-dict `:` functional-type($args, $res)").traits(Traits::PURE);
    /// Loads a matrix whose rows, or with `transpose` columns, start `leadDimension` elements apart.
    SUBGROUP_MMA_LOAD_MATRIX = "gpu.subgroup_mma_load_matrix":
        signature("(srcMemref: mma_memory, indices: index*) {leadDimension: index, transpose: unit?} -> (res: mma_matrix)")
        .format("$srcMemref `[` $indices `]` attr-dict `:` type($srcMemref) `->` type($res)")
        .traits(Traits::CONVERGENT).reads("srcMemref").verify(matrix::verify_load);
    /// Stores a matrix whose rows, or with `transpose` columns, start `leadDimension` elements apart.
    SUBGROUP_MMA_STORE_MATRIX = "gpu.subgroup_mma_store_matrix":
        signature("(src: mma_matrix, dstMemref: mma_memory, indices: index*) {leadDimension: index, transpose: unit?}")
        .format("$src `,` $dstMemref `[` $indices `]` attr-dict `:` type($src) `,` type($dstMemref)")
        .traits(Traits::CONVERGENT).writes("dstMemref").verify(matrix::verify_store);
    /// Combines a value over the subgroup, or over each cluster of it.
    SUBGROUP_REDUCE = "gpu.subgroup_reduce":
        signature(r#"(value: T) {op: #gpu.all_reduce_op, uniform: unit?, cluster_size: i32?, cluster_stride: i32 = "1 : i32"}
                     -> (result: T) where T: lanes"#)
        .format("$op $value (`uniform` $uniform^)?
                 (`cluster` `(` `size` `=` $cluster_size^ (`,` `stride` `=` $cluster_stride^)? `)`)?
                 attr-dict `:` functional-type(operands, results)")
        .verify(subgroup::verify_subgroup).with(AcrossSubgroup(subgroup::reduce));
    /// The number of invocations in a subgroup.
    SUBGROUP_SIZE = "gpu.subgroup_size": signature(BOUNDED).format(BOUNDED_FORMAT).traits(Traits::PURE)
        .with(AcrossSubgroup(|group| ids::index(group, group.size())));
    /// Ends the region of a `gpu.launch`.
    TERMINATOR = "gpu.terminator": format("attr-dict").traits(Traits::TERMINATOR | Traits::PURE).inside(&[LAUNCH]);
    /// The invocation's index in its workgroup along a dimension.
    THREAD_ID = "gpu.thread_id": along_dimension().with(AcrossSubgroup(|group| ids::along(group, group.place().local)));
    /// Waits for queued ops, or with `async` gives a token that stands for them all.
    WAIT = "gpu.wait": signature("(asyncDependencies: !gpu.async.token*) -> (asyncToken: !gpu.async.token?)")
        .syntax(host::parse_wait, host::print_wait);
    /// Gives values to the op around it.
    YIELD = "gpu.yield": signature("(values: any*)").format(TERMINATOR_FORMAT)
        .traits(Traits::TERMINATOR | Traits::YIELDS | Traits::PURE);
}

/// The dialect, for [`Context::new`].
pub fn dialect() -> Dialect {
    Dialect::new("gpu")
        .lazy()
        .partial()
        .ops(definitions())
        .opens_index_width_if(|view, op| {
            matches!(view.kind(op), MODULE | FUNC | LAUNCH) || view.attr(op, function::KERNEL).is_some()
        })
        .types([ParametricDef::new("gpu.async.token").template(""), matrix::definition()])
        .attrs(mapping::definitions())
        .attrs([
            ParametricDef::new("gpu.address_space").template("<$enum>").cases(&ADDRESS_SPACES),
            ParametricDef::new("gpu.all_reduce_op").template(" $enum").cases(&REDUCTIONS),
            ParametricDef::new("gpu.broadcast").template(" $enum").cases(&BROADCASTS),
            ParametricDef::new("gpu.mma_element_wise").template(" $enum").cases(&matrix::OPERATIONS),
            ParametricDef::new("gpu.dim").template(" $enum").cases(&DIMENSIONS),
            ParametricDef::new("gpu.select_object").attr_syntax(parse_selection, print_selection),
            ParametricDef::new("gpu.shuffle_mode").template(" $enum").cases(&SHUFFLE_MODES),
        ])
        .type_constraint("lanes", "integer, float, or fixed-length 1-D vector of those", |cx, ty| match ty.kind(cx) {
            TypeKind::Vector { scalable, element, .. } => **scalable == [false] && element.bit_width(cx).is_some(),
            _ => ty.bit_width(cx).is_some(),
        })
        .type_constraint("mma_matrix", "MMAMatrix type", |cx, ty| MatrixType::of(cx, ty).is_some())
        .type_constraint(
            "mma_memory",
            "memref of i8, i32, f16, f32 or f64, or of 1-D vectors of those",
            matrix::is_matrix_memory,
        )
        .type_function("mma_element", |cx, ty| Some(MatrixType::of(cx, ty)?.element))
        .attr_constraint(
            "extents",
            "i32 dense array attribute with 3 elements",
            |cx, attr| matches!(attr.kind(cx), spirula::AttrKind::DenseArray(Type::I32, bytes) if bytes.len() == 12),
        )
}

trait AlongDimension {
    fn along_dimension(self) -> Self;
}

impl AlongDimension for OpDef {
    fn along_dimension(self) -> Self {
        self.signature("{dimension: #gpu.dim, upper_bound: index?} -> (result: index)")
            .format("$dimension (`upper_bound` $upper_bound^)? attr-dict")
            .result_names(name_after_dimension)
            .traits(Traits::PURE)
    }
}

fn name_after_dimension(body: &Body, op: OpId, _: usize, name: &mut String) {
    if let Some(dimension) = keyword(body.cx(), body.attr(op, "dimension"), "gpu.dim", &DIMENSIONS) {
        name.extend([body.def(op).name().trim_start_matches("gpu."), "_", dimension]);
    }
}

/// The keyword in `attr`, if it is the enum attribute `mnemonic`.
fn keyword(cx: &Context, attr: Option<Attr>, mnemonic: &str, cases: &Enum) -> Option<&'static str> {
    cases.keyword(attr?.params(cx, Mnemonic::named(mnemonic))?.first()?.as_int()?)
}

fn parse_selection(p: &mut Parser<'_>) -> spirula::Result<Attr> {
    let target =
        p.eat("<").then(|| p.attr().and_then(|target| p.expect(">").map(|()| Param::Attr(target)))).transpose()?;
    Ok(p.cx().dialect_attr(SELECT_OBJECT, target.as_slice()))
}

fn print_selection(p: &mut Printer<'_>, attr: Attr) {
    if let Some(&[Param::Attr(target)]) = attr.params(p.cx(), SELECT_OBJECT) {
        p.text("<").attr(target).text(">");
    }
}
