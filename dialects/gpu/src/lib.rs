//! MLIR's `gpu` dialect: kernels, their launches, the indices of an invocation, and what invocations do together.
//!
//! Its other ops, types and attributes pass through as unregistered ones.

mod function;
mod launch;
mod reduce;

use spirula::text::{Enum, Parser, Printer};
use spirula::{Attr, Body, Context, Dialect, Mnemonic, OpDef, OpId, Param, ParametricDef, Traits, Type, TypeKind};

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

const TOKEN: Mnemonic = Mnemonic::named("gpu.async.token");
const SELECT_OBJECT: Mnemonic = Mnemonic::named("gpu.select_object");

const BOUNDED: &str = "{upper_bound: index?} -> (result: index)";
const BOUNDED_FORMAT: &str = "(`upper_bound` $upper_bound^)? attr-dict `:` type($result)";
const TERMINATOR_FORMAT: &str = "attr-dict (operands^ `:` type(operands))?";

spirula::ops! {
    fn definitions;
    /// Combines a value over the workgroup, by a named operation or by its region.
    ALL_REDUCE = "gpu.all_reduce":
        signature("(value: T) {op: #gpu.all_reduce_op?, uniform: unit?} -> (result: T) regions(body) where T: int | float")
        .format("$op $value (`uniform` $uniform^)? $body attr-dict `:` functional-type(operands, results)")
        .traits(Traits::ISOLATED).verify(reduce::verify_all);
    /// Waits for the whole workgroup, and makes its writes visible.
    BARRIER = "gpu.barrier": format("attr-dict");
    /// The size of the workgroup along a dimension.
    BLOCK_DIM = "gpu.block_dim": along_dimension();
    /// The workgroup's index along a dimension.
    BLOCK_ID = "gpu.block_id": along_dimension();
    /// A function that runs on the device. After its arguments, its entry block has its workgroup and private buffers.
    FUNC = "gpu.func":
        signature("{function_type: function_type, arg_attrs: array?, res_attrs: array?, workgroup_attrib_attrs: array?,
                    private_attrib_attrs: array?, known_block_size: extents?, known_grid_size: extents?,
                    known_cluster_size: extents?} regions(body)")
        .syntax(function::parse, function::print).traits(Traits::FUNCTION | Traits::SYMBOL).inside(&[MODULE])
        .verify(function::verify);
    /// The invocation's index in the whole grid along a dimension.
    GLOBAL_ID = "gpu.global_id": along_dimension();
    /// The number of workgroups along a dimension.
    GRID_DIM = "gpu.grid_dim": along_dimension();
    /// The invocation's index in its subgroup.
    LANE_ID = "gpu.lane_id": signature(BOUNDED).format("(`upper_bound` $upper_bound^)? attr-dict").traits(Traits::PURE);
    /// Runs a kernel on a grid of workgroups.
    LAUNCH_FUNC = "gpu.launch_func":
        signature("(asyncDependencies: !gpu.async.token*, gridSizeX: T, gridSizeY: T, gridSizeZ: T, blockSizeX: T,
                    blockSizeY: T, blockSizeZ: T, clusterSizeX: C?, clusterSizeY: C?, clusterSizeZ: C?,
                    dynamicSharedMemorySize: i32?, kernelOperands: any*, asyncObject: any?)
                   {kernel: symbol} -> (asyncToken: !gpu.async.token?) where T: index | i32 | i64, C: index | i32 | i64")
        .syntax(launch::parse, launch::print).verify(launch::verify);
    /// A container of the code that runs on the device.
    MODULE = "gpu.module": signature("{sym_name: string, targets: array?, offloadingHandler: any?} regions(bodyRegion)")
        .format("symbol($sym_name) (`<` $offloadingHandler^ `>`)? ($targets^)? attr-dict-with-keyword $bodyRegion")
        .traits(Traits::SYMBOL_TABLE | Traits::SYMBOL | Traits::NO_TERMINATOR | Traits::SINGLE_BLOCK | Traits::GRAPH_REGION)
        .verify(function::verify_module);
    /// The number of subgroups in the workgroup.
    NUM_SUBGROUPS = "gpu.num_subgroups": signature(BOUNDED).format(BOUNDED_FORMAT).traits(Traits::PURE);
    /// Leaves a `gpu.func`.
    RETURN = "gpu.return": signature("(operands: any*)").format(TERMINATOR_FORMAT)
        .traits(Traits::TERMINATOR | Traits::YIELDS | Traits::PURE).inside(&[FUNC]).traits(Traits::RETURNS).verify(function::verify_return);
    /// The value of another invocation of the subgroup, and whether that is among the first `width`.
    SHUFFLE = "gpu.shuffle":
        signature("(value: T, offset: i32, width: i32) {mode: #gpu.shuffle_mode} -> (shuffleResult: T, valid: i1) where T: lanes")
        .format("$mode $value `,` $offset `,` $width attr-dict `:` type($value)")
        .result_names(|_, _, index, name| name.push_str(if index == 0 { "shuffleResult" } else { "valid" }))
        .traits(Traits::NO_EFFECT | Traits::CONVERGENT);
    /// The subgroup's index in the workgroup.
    SUBGROUP_ID = "gpu.subgroup_id": signature(BOUNDED).format(BOUNDED_FORMAT).traits(Traits::PURE);
    /// Combines a value over the subgroup, or over each cluster of it.
    SUBGROUP_REDUCE = "gpu.subgroup_reduce":
        signature(r#"(value: T) {op: #gpu.all_reduce_op, uniform: unit?, cluster_size: i32?, cluster_stride: i32 = "1 : i32"}
                     -> (result: T) where T: lanes"#)
        .format("$op $value (`uniform` $uniform^)?
                 (`cluster` `(` `size` `=` $cluster_size^ (`,` `stride` `=` $cluster_stride^)? `)`)?
                 attr-dict `:` functional-type(operands, results)")
        .verify(reduce::verify_subgroup);
    /// The number of invocations in a subgroup.
    SUBGROUP_SIZE = "gpu.subgroup_size": signature(BOUNDED).format(BOUNDED_FORMAT).traits(Traits::PURE);
    /// The invocation's index in its workgroup along a dimension.
    THREAD_ID = "gpu.thread_id": along_dimension();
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
        .types([ParametricDef::new("gpu.async.token").template("")])
        .attrs([
            ParametricDef::new("gpu.address_space").template("<$enum>").cases(&ADDRESS_SPACES),
            ParametricDef::new("gpu.all_reduce_op").template(" $enum").cases(&REDUCTIONS),
            ParametricDef::new("gpu.dim").template(" $enum").cases(&DIMENSIONS),
            ParametricDef::new("gpu.select_object").attr_syntax(parse_selection, print_selection),
            ParametricDef::new("gpu.shuffle_mode").template(" $enum").cases(&SHUFFLE_MODES),
        ])
        .type_constraint("lanes", "integer, float, or fixed-length 1-D vector of those", |cx, ty| match ty.kind(cx) {
            TypeKind::Vector { scalable, element, .. } => **scalable == [false] && element.bit_width(cx).is_some(),
            _ => ty.bit_width(cx).is_some(),
        })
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
