//! The conversion that ends the pass: it spells out the copies that the module's version lacks, and its target
//! confirms that nothing without a layout is left.

use spirula::convert::{Conversion, Target, TypeConverter};
use spirula::{Match, OpId, Pattern, Refusal, Rewriter, Type, View};
use spirula_legalize::convert_value;
use spirula_spirv::{PointerType, Version, keys, ops, types};

use crate::fault::Fault;
use crate::natives::{signature, variable_layout, variants};

pub(crate) fn conversion() -> Conversion {
    let target = Target::default()
        .legal_if(ops::GLOBAL_VARIABLE, check_variable)
        .legal_if(ops::GLOBAL_UNTYPED_VARIABLE_KHR, check_untyped_variable)
        .legal_if(ops::FUNC, check_function)
        .legal_if(ops::COPY_LOGICAL, check_copy)
        .legal(ops::ADDRESS_OF)
        .others_legal_if(check_results);
    let patterns = [Pattern::new("copy_members", ops::COPY_LOGICAL, copy_members)];
    Conversion::new(target, TypeConverter::new(|_, ty| Ok(ty)), patterns)
}

/// Refuses a type that is not its own variant. `what` names the thing that has the type.
fn require_laid_out(what: impl FnOnce() -> String, ty: Type, variant: Result<Type, Fault>) -> Match {
    match variant {
        Ok(variant) if variant == ty => Ok(()),
        Ok(_) => Err(format!("{} is left without a layout", what()).into()),
        Err(fault) => Err(format!("{} cannot be laid out: {fault}", what()).into()),
    }
}

fn symbol(view: View<'_>, op: OpId) -> &str {
    view.symbol_name(op).map_or("", |name| view.cx().str(name))
}

fn check_variable(view: View, op: OpId) -> Match {
    let Some(ty) = view.type_attr(op, keys::TYPE) else { return Ok(()) };
    let what = || format!("variable @{}", symbol(view, op));
    require_laid_out(what, ty, variable_layout(view, ty))?;
    let initializer = view.attr(op, "initializer").and_then(|reference| view.resolve(reference));
    let given = initializer.filter(|(body, constant)| body.kind(*constant) != ops::GLOBAL_VARIABLE);
    let given = given.and_then(|(_, constant)| view.type_attr(constant, keys::TYPE));
    match (given, PointerType::of(view.cx(), ty)) {
        (Some(given), Some(pointer)) if given != pointer.pointee() => {
            Err(format!("{} may have no layout, but the constant that initializes it has one", what()).into())
        }
        _ => Ok(()),
    }
}

fn check_untyped_variable(view: View, op: OpId) -> Match {
    let cx = view.cx();
    let content = view.attr(op, keys::ARGUMENTS).and_then(|arguments| arguments.as_array(cx)?.get(1)?.as_type(cx));
    let Some((class, content)) =
        view.type_attr(op, keys::TYPE).and_then(|ty| types::storage_class(cx, ty)).zip(content)
    else {
        return Ok(());
    };
    require_laid_out(|| format!("variable @{}", symbol(view, op)), content, variants(view).of_variable(class, content))
}

fn check_function(view: View, op: OpId) -> Match {
    let Some(ty) = signature(view, op) else { return Ok(()) };
    require_laid_out(|| format!("a parameter or the result of @{}", symbol(view, op)), ty, variants(view).of_value(ty))
}

/// An op that only passes on a type with no layout is not blamed for it.
fn check_results(view: View, op: OpId) -> Match {
    let check =
        |value| require_laid_out(|| "its result".into(), view.ty(value), variants(view).of_value(view.ty(value)));
    let Some(refusal) = view.results(op).find_map(|value| check(value).err()) else { return Ok(()) };
    let is_variable = |value| view.defining_op(value).is_some_and(|def| view.kind(def) == ops::ADDRESS_OF);
    if view.inputs(op).any(|value| is_variable(value) || check(value).is_err()) { Ok(()) } else { Err(refusal) }
}

fn refuse_pointer(view: View, op: OpId) -> Match {
    let cx = view.cx();
    let from = view.ty(view.operand(op, 0));
    let to = view.ty(view.result(op, 0));
    match PointerType::of(cx, from) {
        Some(_) => {
            Err(format!("pointers to two layouts meet here: '{}' and '{}'", cx.display(from), cx.display(to)).into())
        }
        None => Ok(()),
    }
}

fn check_copy(view: View, op: OpId) -> Match {
    refuse_pointer(view, op)?;
    if Version::usable(view) >= Version::V1_4 { Ok(()) } else { Err("it takes SPIR-V 1.4".into()) }
}

fn copy_members(rw: &mut Rewriter, op: OpId) -> Match {
    refuse_pointer(rw.view(), op).map_err(|_| "a pointer cannot be copied to another layout")?;
    let copy = convert_value(rw, rw.operand(op, 0), rw.ty(rw.result(op, 0))).map_err(Refusal::from)?;
    rw.replace(op, &[copy]);
    Ok(())
}
