//! Builds a compute shader from Rust, with no text, and prints it as SPIR-V assembly. In GLSL it would be:
//!
//! ```glsl
//! layout(binding = 0) buffer Data { float values[]; } data;
//! void main() { data.values[gl_GlobalInvocationID.x] *= 2.5; }
//! ```

use spirula::{Attr, Body, Context, Module, NewOp, Point, Result, Rewriter, Type};
use spirula_opt::spirv::{self, StorageClass, attrs, constant, keys, ops, types};
use spirula_opt::spirv::{AddressingModel, Capability, ExecutionMode, ExecutionModel, FunctionControl, MemoryModel};
use spirula_opt::spirv::{Member, PointerType, Requirements, RuntimeArrayType, StructType, Version};

fn main() -> Result<()> {
    print!("{}", spirv::write_assembly(&build(&Context::new([spirv::dialect()]))?)?);
    Ok(())
}

fn build(cx: &Context) -> Result<Module> {
    // Asking for a type twice gives the same handle, and the writer declares each once.
    let values = types::with_stride(cx, RuntimeArrayType::get(cx, Type::F32), Some(4));
    let block = StructType::get(cx, "Data", &[Member::new(values).at(cx, 0).named(cx, "values")], Attr::EMPTY_DICT);
    let data = PointerType::get(cx, block, StorageClass::StorageBuffer);
    let id = PointerType::get(cx, cx.vector_type(&[3], Type::I32), StorageClass::Input);

    let symbol = |name| cx.symbol_attr(cx.name(name));
    let define = |kind, name| NewOp::new(kind).attr(keys::SYM_NAME, cx.string_attr(name));
    let variable = |name, ty| define(ops::GLOBAL_VARIABLE, name).attr(keys::TYPE, cx.type_attr(ty));
    let globals = [
        variable("data", data).attr("descriptor_set", attrs::word(cx, 0)).attr("binding", attrs::word(cx, 0)),
        variable("id", id).attr("built_in", cx.string_attr("GlobalInvocationId")),
        define(ops::FUNC, "main")
            .attr(keys::FUNCTION_TYPE, cx.type_attr(cx.function_type(&[], &[])))
            .attr("function_control", FunctionControl::None.attr(cx))
            .inner(body(cx, |rw| scale(rw, data, id))),
        // The writer adds the variables that the interface must list.
        NewOp::new(ops::ENTRY_POINT)
            .attr(keys::FN, symbol("main"))
            .attr("execution_model", ExecutionModel::GLCompute.attr(cx))
            .attr("interface", cx.array_attr(&[])),
        NewOp::new(ops::EXECUTION_MODE)
            .attr(keys::FN, symbol("main"))
            .attr("execution_mode", ExecutionMode::LocalSize.attr(cx))
            .attr("values", attrs::words(cx, &[1, 1, 1])),
    ];
    let shader = NewOp::new(ops::MODULE)
        .attr("addressing_model", AddressingModel::Logical.attr(cx))
        .attr("memory_model", MemoryModel::GLSL450.attr(cx))
        .attr(keys::VCE_TRIPLE, Requirements::new(Version::V1_3, &[Capability::Shader], &[]).attr(cx))
        .inner(body(cx, |rw| globals.into_iter().for_each(|op| _ = rw.build(op))));

    let mut module = Module::new(cx);
    module.edit(|rw| rw.build(shader));
    module.verify()?;
    Ok(module)
}

/// A body of one block.
fn body(cx: &Context, fill: impl FnOnce(&mut Rewriter)) -> Body {
    let mut body = Body::new(cx);
    let block = body.append_block(body.root(), &[]);
    fill(Rewriter::new(cx, &mut body).at(Point::End(block)));
    body
}

fn scale(rw: &mut Rewriter, data: Type, id: Type) {
    let cx = rw.cx();
    let address = |name, ty| NewOp::new(ops::ADDRESS_OF).attr(keys::VARIABLE, cx.symbol_attr(cx.name(name))).result(ty);
    let (data, id) = (rw.value(address("data", data)), rw.value(address("id", id)));
    let zero = rw.value(constant::op(cx.int_attr(Type::I32, 0), Type::I32));
    let factor = rw.value(constant::op(constant::float(cx, Type::F32, 2.5).expect("a float type"), Type::F32));

    let x = rw.emit(ops::ACCESS_CHAIN, &[id, zero], PointerType::get(cx, Type::I32, StorageClass::Input));
    let x = rw.emit(ops::LOAD, &[x], Type::I32);
    let slot =
        rw.emit(ops::ACCESS_CHAIN, &[data, zero, x], PointerType::get(cx, Type::F32, StorageClass::StorageBuffer));
    let value = rw.emit(ops::LOAD, &[slot], Type::F32);
    let scaled = rw.emit(ops::F_MUL, &[value, factor], Type::F32);
    rw.build(NewOp::new(ops::STORE).operands(&[slot, scaled]));
    rw.build(NewOp::new(ops::RETURN));
}

#[test]
fn the_writer_completes_the_module() -> Result<()> {
    let assembly = spirv::write_assembly(&build(&Context::new([spirv::dialect()]))?)?;
    for expected in ["OpEntryPoint GLCompute %main \"main\" %id\n", "OpDecorate %Data Block", "OpConstant %f32 2.5"] {
        assert_eq!(assembly.matches(expected).count(), 1, "{expected} in\n{assembly}");
    }
    Ok(())
}

#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn the_shader_scales_its_buffer() -> Result<()> {
    let binary = spirv::write_bytes(&build(&Context::new([spirv::dialect()]))?)?;
    spirula_tests::assert_valid(&binary, "vulkan1.1");
    let run = spirula_vulkan::Dispatch::new(&binary).groups([3, 1, 1]).storage(0, &[2.0_f32, -4.0, 1.0, 7.0]).run();
    assert_eq!(run.expect("a device").read::<f32>(0), [5.0, -10.0, 2.5, 7.0]);
    Ok(())
}
