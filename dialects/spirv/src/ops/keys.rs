//! The names of the attributes that the dialect's ops have. Those of decorations come from [`Decoration::key`].
//!
//! [`Decoration::key`]: crate::Decoration::key

/// The `OpName` of a result, member or parameter, or of a symbol that is not called by it.
pub const NAME: &str = "spirv.name";
/// The `OpLine` in force.
pub const LINE: &str = "spirv.line";
/// The `OpLine`s directly before an op, with `unit` for `OpNoLine`, if there are more than [`LINE`] accounts for.
pub const REPEATED_LINES: &str = "spirv.repeated_lines";
/// On a debug instruction at the end of a block, says that the binary has it after the terminator.
pub const AFTER_BLOCK: &str = "spirv.after_block";
/// On a terminator, the names of its block and of that block's arguments.
pub const BLOCK_NAMES: &str = "spirv.block_names";
/// The attributes that never change what an op means.
pub const DEBUG: [&str; 5] = [NAME, LINE, REPEATED_LINES, AFTER_BLOCK, BLOCK_NAMES];

/// While a pass [optimizes](spirula::Pass::optimizes), marks the ops that an `Invariant` output depends on, and the
/// functions of a module that has such an output. The pass must leave the marked ops as they are.
pub const FEEDS_INVARIANT: &str = "spirv.feeds_invariant";

/// The name of a symbol.
pub const SYM_NAME: &str = "sym_name";
/// The type of a module-level op's result.
pub const TYPE: &str = "type";
/// The value of a constant.
pub const VALUE: &str = "value";
/// The operands of a module-level instruction or of `spirv.ExtInst`.
pub const ARGUMENTS: &str = "arguments";
/// The module's version, capabilities and extensions.
pub const VCE_TRIPLE: &str = "vce_triple";
/// The symbol that `spirv.mlir.addressof` names.
pub const VARIABLE: &str = "variable";
/// The symbol that `spirv.mlir.referenceof` names.
pub const SPEC_CONST: &str = "spec_const";
/// The function that `spirv.FunctionCall` calls.
pub const CALLEE: &str = "callee";
/// The function of an entry point or execution mode.
pub const FN: &str = "fn";
/// The type of a function.
pub const FUNCTION_TYPE: &str = "function_type";
/// The names and decorations of a function's parameters.
pub const ARG_ATTRS: &str = "arg_attrs";

/// On a buffer variable, says that its struct is to be written without `Block`, as the binary had it.
pub(crate) const NO_BLOCK: &str = "spirv.no_block";

/// On `spirv.SizeOf`, says that the binary names the type of the operand in its place.
pub(crate) const OF_TYPE: &str = "of_type";

/// What is put before a decoration's key on a parameter, or where the op has an attribute of the same name.
pub(crate) const PREFIX: &str = "spirv.";

/// The attributes that hold the parameters of a memory access, by the name of its mask and in the order of their bits.
pub(crate) fn memory_parameters(mask: &str) -> [(crate::MemoryAccess, &'static str); 5] {
    use crate::MemoryAccess as Access;
    let pick = |plain, source| if mask.starts_with("source_") { source } else { plain };
    [
        (Access::Aligned, pick("alignment", "source_alignment")),
        (Access::MakePointerAvailable, pick("available_scope", "source_available_scope")),
        (Access::MakePointerVisible, pick("visible_scope", "source_visible_scope")),
        (Access::AliasScopeINTELMask, pick("alias_scope", "source_alias_scope")),
        (Access::NoAliasINTELMask, pick("no_alias", "source_no_alias")),
    ]
}

/// Whether a symbol or struct identifier stands for something that has no name, as `_12` and `_12.std430` do.
pub fn is_anonymous(identifier: &str) -> bool {
    let is_number = |digits: &str| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    identifier.is_empty() || identifier.strip_prefix('_').and_then(|rest| rest.split('.').next()).is_some_and(is_number)
}
