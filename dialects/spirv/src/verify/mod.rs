//! The checks on ops that their signatures cannot state.
//! Invariant: whatever `spirv-val` accepts is accepted here.

pub(crate) mod invariants;

mod composites;
mod control;
mod globals;
mod images;
mod memory;
mod numbers;
pub(crate) mod shape;
mod types;

use std::fmt::Display;

use spirula::{Attr, Context, Error, OpDef, OpId, OpKind, Result, Type, Value, View};

pub use composites::logically_match;
use shape::Shape;
pub(crate) use types::{check_element, check_type};

use crate::grammar::{Class, Instruction, Place};
use crate::ops::constraints::{self, Constraint};
use crate::ops::*;

/// An operand by its index, or [`RESULT`].
type Slot = usize;
const RESULT: Slot = usize::MAX;

type Check = fn(&Typing<'_>) -> Result<()>;

/// Gives an op its verifier, and what its signature cannot say of its result.
pub(crate) fn attach(def: OpDef, row: &Instruction) -> OpDef {
    if row.place == Place::Module {
        return def.verify(globals::verify);
    }
    let def = match (row.kind, row.class) {
        (COMPOSITE_EXTRACT, _) => def.try_infer_result(composites::extracted_type),
        (VECTOR_SHUFFLE, _) => def.default_result(composites::shuffled_type),
        // In another dialect's function a conversion is under way, and the signature may be yet to change.
        (RETURN | RETURN_VALUE, _) => def.any_types_if(|view, _| {
            view.owner().is_some_and(|(outer, owner)| !matches!(outer.kind(owner), FUNC | ARM_GRAPH))
        }),
        // MLIR checks little of these ops' types, and its tests hold such ops outside any module.
        (_, Class::Image | Class::Group | Class::NonUniform) => def.any_types_if(|view, op| !is_in_module(view, op)),
        _ => def,
    };
    let def = match is_decided_by_types(row.kind) {
        Some(holds) => def.verifies_by_types_if(holds),
        None => def,
    };
    match (check(row.kind), check_beyond_mlir(row.kind)) {
        (None, None) => def,
        (Some(check), None) => def.verify(move |view, op| check(&Typing::new(view, op))),
        (always, Some(beyond_mlir)) => def.verify(move |view, op| {
            let typing = Typing::new(view, op);
            always.map_or(Ok(()), |check| check(&typing))?;
            beyond_mlir(&typing).or_else(|error| if is_in_module(view, op) { Err(error) } else { Ok(()) })
        }),
    }
}

/// For the commonest ops with checks, where those look at no more than attributes and types.
fn is_decided_by_types(kind: OpKind) -> Option<fn(View, OpId) -> bool> {
    Some(match kind {
        VARIABLE | LOAD | STORE | BRANCH_CONDITIONAL | SELECT | BITCAST | DOT => |_, _| true,
        COMPOSITE_CONSTRUCT | COMPOSITE_INSERT | VECTOR_SHUFFLE => |_, _| true,
        U_DIV | U_MOD | CONVERT_F_TO_U => is_in_module,
        // Any other value may name symbols.
        CONSTANT => |view, op| {
            view.attr(op, crate::keys::VALUE).and_then(|value| value.ty(view.cx())) == Some(view.ty(view.result(op, 0)))
        },
        // Only an index into a struct counts by its value.
        ACCESS_CHAIN => |view, op| {
            let mut indexed = crate::analysis::indexed_types(view, op);
            indexed.all(|(composite, _)| crate::StructType::of(view.cx(), composite).is_none())
        },
        _ => return None,
    })
}

fn is_in_module(view: View, op: OpId) -> bool {
    view.ancestors(op).any(|(outer, op)| outer.kind(op) == MODULE)
}

/// What must hold of an op besides its signature.
#[rustfmt::skip]
fn check(kind: OpKind) -> Option<Check> {
    Some(match kind {
        I_ADD_CARRY | I_SUB_BORROW | U_MUL_EXTENDED | S_MUL_EXTENDED | GL_MODF_STRUCT => numbers::pair_of_operand,
        GL_FREXP => numbers::exponent_pointer,
        GL_FREXP_STRUCT => numbers::fraction_and_exponent,
        DOT | GL_LENGTH | GL_DISTANCE | CL_LENGTH | CL_DISTANCE | CL_FAST_LENGTH | CL_FAST_DISTANCE => numbers::dot,
        S_DOT | U_DOT | SU_DOT | S_DOT_ACC_SAT | U_DOT_ACC_SAT | SU_DOT_ACC_SAT => numbers::integer_dot,
        MATRIX_TIMES_SCALAR => numbers::matrix_times_scalar,
        VECTOR_TIMES_MATRIX | MATRIX_TIMES_VECTOR | MATRIX_TIMES_MATRIX | OUTER_PRODUCT => numbers::product,
        TRANSPOSE => numbers::transpose,
        GL_DETERMINANT | GL_MATRIX_INVERSE => numbers::square,
        KHR_COOPERATIVE_MATRIX_MUL_ADD => numbers::cooperative_product,
        SELECT => numbers::select,
        U_CONVERT | S_CONVERT | F_CONVERT => numbers::changes_width,
        BITCAST => numbers::bitcast,

        VECTOR_SHUFFLE => composites::shuffle,
        COMPOSITE_CONSTRUCT => composites::construct,
        COMPOSITE_INSERT => composites::insert,
        COPY_LOGICAL => composites::copy_logical,
        CONSTANT => composites::constant,
        EXT_CONSTANT_COMPOSITE_REPLICATE => composites::replicated_constant,

        VARIABLE => memory::variable,
        LOAD | STORE | COPY_MEMORY | COPY_MEMORY_SIZED => memory::access,
        ACCESS_CHAIN | IN_BOUNDS_ACCESS_CHAIN | UNTYPED_ACCESS_CHAIN_KHR
        | UNTYPED_IN_BOUNDS_ACCESS_CHAIN_KHR => |op| memory::chain(op, 1),
        PTR_ACCESS_CHAIN | IN_BOUNDS_PTR_ACCESS_CHAIN | UNTYPED_PTR_ACCESS_CHAIN_KHR
        | UNTYPED_IN_BOUNDS_PTR_ACCESS_CHAIN_KHR => |op| memory::chain(op, 2),
        ARRAY_LENGTH => memory::array_length,
        PTR_CAST_TO_GENERIC | GENERIC_CAST_TO_PTR | GENERIC_CAST_TO_PTR_EXPLICIT => memory::generic_cast,

        BRANCH_CONDITIONAL => control::weights,
        SWITCH => control::cases,
        ARM_GRAPH_OUTPUTS => control::graph_outputs,
        EXT_INST => control::extended,
        SELECTION | LOOP => control::construct,
        MERGE | YIELD => control::leave_region,
        SPEC_CONSTANT_OPERATION => control::wrapper,
        ADDRESS_OF | REFERENCE_OF => control::reference,
        _ => return None,
    })
}

/// What the specification demands of an op and MLIR does not. It must hold only inside a `spirv.module`.
#[rustfmt::skip]
fn check_beyond_mlir(kind: OpKind) -> Option<Check> {
    Some(match kind {
        U_DIV | U_MOD => numbers::unsigned_division,
        U_CONVERT | CONVERT_F_TO_U | CONVERT_PTR_TO_U | U_DOT | U_DOT_ACC_SAT => |op| numbers::unsigned(op, &[RESULT]),
        I_ADD_CARRY | I_SUB_BORROW | U_MUL_EXTENDED | EXT_SET_MESH_OUTPUTS => |op| numbers::unsigned(op, &[0, 1]),
        EXT_EMIT_MESH_TASKS => |op| numbers::unsigned(op, &[0, 1, 2]),
        GL_CROSS => numbers::cross,

        IMAGE_SAMPLE_IMPLICIT_LOD | IMAGE_SAMPLE_EXPLICIT_LOD | IMAGE_SAMPLE_PROJ_IMPLICIT_LOD | IMAGE_SAMPLE_PROJ_EXPLICIT_LOD
        | IMAGE_SPARSE_SAMPLE_IMPLICIT_LOD | IMAGE_SPARSE_SAMPLE_EXPLICIT_LOD | IMAGE_SPARSE_SAMPLE_PROJ_IMPLICIT_LOD
        | IMAGE_SPARSE_SAMPLE_PROJ_EXPLICIT_LOD | IMAGE_GATHER | IMAGE_SPARSE_GATHER | IMAGE_DREF_GATHER
        | IMAGE_SPARSE_DREF_GATHER | IMAGE_FETCH | IMAGE_SPARSE_FETCH => |op| images::access(op, &constraints::TEXEL),
        IMAGE_SAMPLE_DREF_IMPLICIT_LOD | IMAGE_SAMPLE_DREF_EXPLICIT_LOD | IMAGE_SAMPLE_PROJ_DREF_IMPLICIT_LOD
        | IMAGE_SAMPLE_PROJ_DREF_EXPLICIT_LOD | IMAGE_SPARSE_SAMPLE_DREF_IMPLICIT_LOD | IMAGE_SPARSE_SAMPLE_DREF_EXPLICIT_LOD
        | IMAGE_SPARSE_SAMPLE_PROJ_DREF_IMPLICIT_LOD
        | IMAGE_SPARSE_SAMPLE_PROJ_DREF_EXPLICIT_LOD => |op| images::access(op, &constraints::NUMBER_SCALAR),
        IMAGE_READ | IMAGE_SPARSE_READ | IMAGE_WRITE => |op| images::access(op, &constraints::NUMBERS),
        IMAGE_QUERY_SIZE | IMAGE_QUERY_SIZE_LOD => images::size,
        _ => return None,
    })
}

/// An op whose types are being checked.
struct Typing<'a> {
    cx: &'a Context,
    view: View<'a>,
    op: OpId,
    operands: &'a [Value],
    /// `none` if it has no result.
    result: Type,
}

impl<'a> Typing<'a> {
    #[inline]
    fn new(view: View<'a>, op: OpId) -> Self {
        let result = view.results(op).next().map_or(Type::NONE, |value| view.ty(value));
        Self { cx: view.cx(), view, op, operands: view.body().operands(op), result }
    }

    #[inline]
    fn ty(&self, slot: Slot) -> Type {
        self.operands.get(slot).map_or(self.result, |&value| self.view.ty(value))
    }

    fn shape(&self, slot: Slot) -> Option<Shape> {
        Shape::of(self.cx, self.ty(slot))
    }

    fn attr(&self, name: &str) -> Option<Attr> {
        self.view.attr(self.op, name)
    }

    fn expect(&self, slot: Slot, constraint: &Constraint) -> Result<()> {
        if (constraint.check)(self.cx, self.ty(slot)) {
            Ok(())
        } else {
            Err(self.must_be(slot, constraint.description))
        }
    }

    #[inline]
    fn expect_type(&self, slot: Slot, ty: Type) -> Result<()> {
        if self.ty(slot) == ty { Ok(()) } else { Err(self.must_be(slot, format!("'{}'", self.cx.display(ty)))) }
    }

    #[inline]
    fn require(&self, holds: bool, message: &str) -> Result<()> {
        if holds { Ok(()) } else { Err(self.error(message)) }
    }

    #[cold]
    fn must_be(&self, slot: Slot, wanted: impl Display) -> Error {
        let subject = if slot == RESULT { "result".into() } else { format!("operand #{slot}") };
        self.error(format!("{subject} must be {wanted}, but got '{}'", self.cx.display(self.ty(slot))))
    }

    #[cold]
    fn error(&self, message: impl Display) -> Error {
        self.view.error(self.op, message)
    }
}
