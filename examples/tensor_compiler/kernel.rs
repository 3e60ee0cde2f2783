//! The first half of `--nn-to-gpu`: gives each function the signature of a kernel. `store.rules` does the rest.
//!
//! The kernel has a buffer for each argument, and a last one for the result.

use spirula::{Attr, Body, Context, NewOp, OpId, Pass, Point, Result, Rewriter, Type, TypeKind, Value, text};
use spirula_opt::{func, gpu, spirv};

use crate::nn;

/// The rows and columns of a workgroup.
pub(crate) const TILE: u32 = 8;

pub(crate) fn pass() -> Pass {
    Pass::on_root("nn-kernel-signatures", |rw| {
        let cx = rw.cx();
        let mut kernels = Body::new(cx);
        let block = kernels.append_block(kernels.root(), &[]);
        for function in rw.isolated_ops() {
            if rw.kind(function) == func::FUNC {
                kernels.create(Point::End(block), kernel_of(rw, function)?);
                rw.erase(function);
            }
        }
        rw.build(NewOp::new(gpu::MODULE).attr("sym_name", cx.string_attr("kernels")).inner(kernels));
        Ok(())
    })
}

fn buffer_type(cx: &Context, matrix: Type) -> Option<Type> {
    let shape = Some(nn::size(cx, matrix)?.into());
    Some(cx.ty(TypeKind::MemRef { shape, element: Type::F32, layout: None, space: None }))
}

fn kernel_of(rw: &mut Rewriter, function: OpId) -> Result<NewOp> {
    let cx = rw.cx();
    let signature = rw.attr(function, "function_type").and_then(|ty| ty.as_type(cx)?.as_function(cx));
    let buffers = signature.filter(|(_, results)| results.len() == 1).and_then(|(inputs, results)| {
        inputs.iter().chain(results).map(|&matrix| buffer_type(cx, matrix)).collect::<Option<Vec<_>>>()
    });
    let is_straight = rw.inner(function).is_some_and(|body| body.blocks(body.root()).count() == 1);
    let Some(buffers) = buffers.filter(|_| is_straight) else {
        return Err(rw.error(function, "must be one block that takes matrices and returns one"));
    };
    rw.enter(function, |rw| use_buffers(rw, &buffers));
    let abi = text::parse_attr(cx, &format!("#spirv.entry_point_abi<workgroup_size = [{TILE}, {TILE}, 1]>"))?;
    Ok(NewOp::new(gpu::FUNC)
        .loc(rw.loc(function))
        .attr("sym_name", rw.attr(function, "sym_name"))
        .attr("function_type", cx.type_attr(cx.function_type(&buffers, &[])))
        .attr("gpu.kernel", Attr::UNIT)
        .attr(spirv::abi::ENTRY_POINT_KEY, abi)
        .inner(rw.take_inner(function).expect("a function has a body")))
}

/// Reads the arguments from buffers, and stores in place of returning.
fn use_buffers(rw: &mut Rewriter, buffers: &[Type]) {
    let entry = rw.entry(rw.root()).expect("the function has a block");
    let (arguments, loc) = (rw.args(entry).to_vec(), spirula::Loc::UNKNOWN);
    let parameters: Vec<Value> = buffers.iter().map(|&ty| rw.add_arg(entry, ty, loc)).collect();
    rw.at(Point::Start(entry));
    for (&argument, &buffer) in arguments.iter().zip(&parameters) {
        let ty = rw.ty(argument);
        let matrix = rw.emit(nn::READ, &[buffer], ty);
        rw.replace_uses(argument, matrix);
    }
    rw.retain_args(entry, |index| index >= arguments.len());

    let exit = rw.terminator(entry).expect("the function returns");
    let result = rw.operand(exit, 0);
    rw.before(exit).build(NewOp::new(nn::WRITE).operands(&[result, parameters[arguments.len()]]));
    rw.build(NewOp::new(gpu::RETURN));
    rw.erase(exit);
}
