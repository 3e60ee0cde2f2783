//! MLIR's attributes that describe a kernel's interface and a device's limits.
//!
//! One that is written as `<name = value, ...>` has one parameter, the dictionary of its fields. A field at its default
//! is left out.

use spirula::{Attr, Context, Mnemonic, Param};

use crate::StorageClass;

/// The key of [`ENTRY_POINT`] on a function.
pub const ENTRY_POINT_KEY: &str = "spirv.entry_point_abi";
/// `#spirv.entry_point_abi<workgroup_size = [8, 8, 1], subgroup_size = 32, target_width = 32>`
pub const ENTRY_POINT: Mnemonic = Mnemonic::named(ENTRY_POINT_KEY);
/// The key of [`INTERFACE_VARIABLE`] on a parameter.
pub const INTERFACE_VARIABLE_KEY: &str = "spirv.interface_var_abi";
/// `#spirv.interface_var_abi<(0, 1), StorageBuffer>`; see [`interface_variable`].
pub const INTERFACE_VARIABLE: Mnemonic = Mnemonic::named(INTERFACE_VARIABLE_KEY);

/// A field of `#spirv.entry_point_abi` or `#spirv.resource_limits`: an `i32`, or an array.
pub fn field(cx: &Context, attr: Attr, name: &str) -> Option<Attr> {
    let spirula::AttrKind::Dialect(parametric) = attr.kind(cx) else { return None };
    parametric.params().first()?.as_attr()?.get(cx, name)
}

/// The descriptor set, binding and storage class in a `#spirv.interface_var_abi`.
pub fn interface_variable(cx: &Context, attr: Attr) -> Option<(u32, u32, Option<StorageClass>)> {
    let &[Param::Int(set), Param::Int(binding), ref class @ ..] = attr.params(cx, INTERFACE_VARIABLE)? else {
        return None;
    };
    Some((set as u32, binding as u32, class.first().and_then(|class| StorageClass::of(cx, class.as_attr()?))))
}
