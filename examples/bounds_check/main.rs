//! An instrumenting pass: every access to a buffer is made only if its indices are in bounds. Otherwise a store or an
//! atomic does nothing, and a load gives zero.
//!
//! This is `spirula-opt` with one more flag:
//!
//! ```sh
//! glslang -V examples/bounds_check/histogram.comp -o histogram.spv
//! cargo run --example bounds_check -- histogram.spv --check-bounds -o checked.spv
//! ```
//!
//! Two things have no bound that a shader can ask for, and stay unchecked: a buffer reference, and the index into an
//! array of buffers that has no length.

use spirula::{NewOp, OpId, Pass, PassDef, Point, Result, Rewriter, Type, Value};
use spirula_opt::Tool;
use spirula_opt::spirv::grammar::{self, Class};
use spirula_opt::spirv::{ArrayType, PointerType, RuntimeArrayType, SelectionControl, StorageClass, StructType};
use spirula_opt::spirv::{attrs, constant, keys, ops, types};

fn main() -> std::process::ExitCode {
    tool().main()
}

fn tool() -> Tool {
    let passes = || {
        let summary = "Skips each buffer access that is out of bounds";
        vec![PassDef::new("check-bounds", summary, |_, _| Ok(Pass::on_functions("check-bounds", instrument)))]
    };
    Tool::default().named("bounds_check").passes(passes)
}

fn instrument(rw: &mut Rewriter) -> Result<()> {
    let is_access = |&op: &OpId| {
        matches!(rw.kind(op), ops::LOAD | ops::STORE | ops::COPY_MEMORY)
            || grammar::instruction(rw.kind(op)).is_some_and(|row| row.class == Class::Atomic)
    };
    for access in rw.walk().filter(is_access).collect::<Vec<_>>() {
        for pointer in rw.operands(access).to_vec() {
            let class = types::storage_class(rw.cx(), rw.ty(pointer));
            if matches!(class, Some(StorageClass::StorageBuffer | StorageClass::Uniform | StorageClass::PushConstant)) {
                check(rw, access, pointer);
            }
        }
    }
    Ok(())
}

/// The pointer that a run of access chains starts from, and all their indices.
fn path(rw: &Rewriter, mut base: Value) -> (Value, Vec<Value>) {
    let is_chain =
        |&op: &OpId| matches!(rw.kind(op), ops::ACCESS_CHAIN | ops::IN_BOUNDS_ACCESS_CHAIN | ops::COPY_OBJECT);
    let mut indices = Vec::new();
    while let Some(chain) = rw.defining_op(base).filter(is_chain) {
        base = rw.operand(chain, 0);
        indices.extend(rw.operands(chain)[1..].iter().rev());
    }
    indices.reverse();
    (base, indices)
}

/// Guards `access` once for each index. Each guard lies inside the one before, which makes its own length safe to ask.
fn check(rw: &mut Rewriter, access: OpId, pointer: Value) -> Option<()> {
    let (cx, (base, indices)) = (rw.cx(), path(rw, pointer));
    let root = PointerType::of(cx, rw.ty(base))?;
    let (mut ty, mut outer) = (root.pointee(), None);
    for (depth, &index) in indices.iter().enumerate() {
        let known = constant::index(rw.view(), index);
        rw.before(access);
        let length = if StructType::of(cx, ty).is_some() {
            None
        } else if RuntimeArrayType::of(cx, ty).is_some() {
            outer.map(|(block, member)| {
                let chain = [&[base], &indices[..depth - 1]].concat();
                let block = rw.emit(ops::ACCESS_CHAIN, &chain, PointerType::get(cx, block, root.storage_class()));
                let length = NewOp::new(ops::ARRAY_LENGTH).attr("array_member", attrs::word(cx, member));
                rw.value(length.operands(&[block]).result(Type::I32))
            })
        } else {
            declared_length(rw, ty, known)
        };
        if let Some(length) = length {
            let in_bounds = is_below(rw, index, length);
            guard(rw, access, in_bounds);
        }
        outer = StructType::of(cx, ty).and(known).map(|member| (ty, member));
        ty = types::element(cx, ty, known.unwrap_or(0) as usize)?;
    }
    Some(())
}

/// The length of an array, matrix or vector, unless the index is known to be below it.
fn declared_length(rw: &mut Rewriter, ty: Type, index: Option<u32>) -> Option<Value> {
    let cx = rw.cx();
    if let Some(count) = types::element_count(cx, ty) {
        let is_safe = index.is_some_and(|index| (index as usize) < count);
        return (!is_safe).then(|| rw.value(constant::op(attrs::word(cx, count as u32), Type::I32)));
    }
    let symbol = ty.params(cx, ArrayType::MNEMONIC)?.get(1)?.as_attr()?;
    let length = rw.view().resolve(symbol).map(|(module, op)| module.attrs(op))?;
    let ty = length
        .get(cx, "default_value")
        .map_or_else(|| length.get(cx, keys::TYPE)?.as_type(cx), |value| value.ty(cx))?;
    Some(rw.value(NewOp::new(ops::REFERENCE_OF).attr(keys::SPEC_CONST, symbol).result(ty)))
}

/// Compares without sign, so that a negative index is out of bounds.
fn is_below(rw: &mut Rewriter, index: Value, length: Value) -> Value {
    let cx = rw.cx();
    let width = |rw: &Rewriter, value| rw.ty(value).int_width(cx).unwrap_or(32);
    let wide = width(rw, index).max(width(rw, length));
    let operands = [(index, ops::S_CONVERT), (length, ops::U_CONVERT)].map(|(value, widen)| {
        if width(rw, value) == wide { value } else { rw.emit(widen, &[value], cx.int_type(wide)) }
    });
    rw.emit(ops::U_LESS_THAN, &operands, Type::I1)
}

/// Moves `access` into a `spirv.mlir.selection`, whose result is zero unless `condition` holds.
fn guard(rw: &mut Rewriter, access: OpId, condition: Value) {
    let cx = rw.cx();
    let results: Vec<Value> = rw.results(access).collect();
    let types: Vec<Type> = results.iter().map(|&result| rw.ty(result)).collect();
    let zeros: Vec<Value> = types.iter().map(|&ty| rw.value(constant::op(constant::null(cx), ty))).collect();

    let region = rw.new_region();
    let [header, inside, merge] = [&[][..], &[], &types].map(|args| rw.append_block(region, args));
    let selection = NewOp::new(ops::SELECTION).attr("selection_control", SelectionControl::None.attr(cx));
    let selection = rw.build(selection.results(&types).region(region));
    for (&old, new) in results.iter().zip(rw.results(selection)) {
        rw.replace_uses(old, new);
    }
    let branch = NewOp::new(ops::BRANCH_CONDITIONAL).operands(&[condition]).edge(inside, &[]).edge(merge, &zeros);
    rw.at(Point::End(header)).build(branch);
    rw.move_op(access, Point::End(inside));
    rw.at(Point::End(inside)).build(NewOp::new(ops::BRANCH).edge(merge, &results));
    let exit = NewOp::new(ops::MERGE).operands(rw.args(merge));
    rw.at(Point::End(merge)).build(exit);
}

#[cfg(test)]
mod tests {
    use super::tool;

    #[test]
    fn only_indices_that_may_be_out_of_bounds_are_checked() -> spirula::Result<()> {
        let source = "
            !buffer = !spirv.ptr<!spirv.struct<(vector<2xi32> [0], !spirv.rtarray<i32, stride=4> [8])>, StorageBuffer>
            !word = !spirv.ptr<i32, StorageBuffer>
            spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {
              spirv.GlobalVariable @data bind(0, 0) : !buffer
              spirv.func @copy(%i: i32) \"None\" {
                %data = spirv.mlir.addressof @data : !buffer
                %zero = spirv.Constant 0 : i32
                %one = spirv.Constant 1 : i32
                %from = spirv.AccessChain %data[%one, %i] : !buffer, i32, i32 -> !word
                %to = spirv.AccessChain %data[%zero, %one] : !buffer, i32, i32 -> !word
                %value = spirv.Load \"StorageBuffer\" %from : i32
                spirv.Store \"StorageBuffer\" %to, %value : i32
                spirv.Return
              }
            }";
        let output = tool().compiler(["--check-bounds", "--emit=spvasm"])?.compile("copy.mlir", source.as_bytes())?;
        let output = String::from_utf8_lossy(&output);
        let wanted = ["OpArrayLength", "OpULessThan", "OpBranchConditional", "OpLoad", "OpPhi", "OpStore"];
        let found: Vec<&str> = output.split_whitespace().filter(|word| wanted.contains(word)).collect();
        assert_eq!(found, wanted);
        Ok(())
    }

    #[test]
    #[ignore = "needs glslang, spirv-val and Vulkan"]
    fn a_histogram_ignores_what_is_out_of_bounds() -> spirula::Result<()> {
        let shader = spirula_tests::glslang(include_str!("histogram.comp"), "comp", "vulkan1.1", &[]);
        let checked = tool().compiler(["--check-bounds", "--emit=spirv"])?.compile("histogram.spv", &shader)?;
        spirula_tests::assert_valid(&checked, "vulkan1.1");
        // Unchecked, bin 4 would add to `total` and read the weight 7777. The fifth sample does not exist, so it is 0.
        let weights: [u32; 12] = [1, 10, 0, 0, 100, 1000, 0, 0, 7777, 7777, 0, 0];
        let dispatch = spirula_vulkan::Dispatch::new(&checked).storage(0, &[5_u32, 3, 4, 1, 3]);
        let outputs = dispatch.storage(1, &[0_u32; 5]).uniform(2, &weights).run().expect("a device");
        assert_eq!(outputs.read::<u32>(1), [1, 1, 0, 2, 2011]);
        Ok(())
    }
}
