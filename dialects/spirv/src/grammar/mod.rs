//! The SPIR-V grammar as static tables: instructions, their operands, enums, and what each needs of a target.
//!
//! ```
//! use spirula_spirv::{grammar, ops};
//!
//! let add = grammar::instruction(ops::I_ADD).unwrap();
//! assert_eq!((add.khronos_name, add.opcode, add.operands.len()), ("OpIAdd", 128, 2));
//! ```

pub(crate) mod enums;
pub(crate) mod rows;
pub(crate) mod vulkan;

mod fixed_map;
mod parameters;
mod schema;
#[cfg(feature = "spirv")]
mod spirv_crate;

use std::sync::LazyLock;

use spirula::{Mnemonic, OpKind};

pub(crate) use self::fixed_map::FixedMap;
pub(crate) use enums::EnumKind;
pub(crate) use parameters::{ANY_WORDS, mask_arguments, parameters, takes_ids};
pub(crate) use rows::opcode;
pub use schema::{
    Availability, Class, Count, EnumTable, Enumerant, Instruction, Operand, OperandKind, Place, ResultKind, Set,
};

impl Set {
    /// The set that `OpExtInstImport` imports by this name, if there is a table for it.
    pub fn named(name: &str) -> Option<Set> {
        let imported = [Set::Glsl, Set::OpenCl, Set::DebugInfo, Set::OpenClDebugInfo, Set::ShaderDebugInfo];
        imported.into_iter().find(|set| set.name() == name)
    }

    /// The name by which an extended set is imported; empty for the others.
    pub fn name(self) -> &'static str {
        match self {
            Set::Core | Set::Ir => "",
            Set::Glsl => "GLSL.std.450",
            Set::OpenCl => "OpenCL.std",
            Set::DebugInfo => "DebugInfo",
            Set::OpenClDebugInfo => "OpenCL.DebugInfo.100",
            Set::ShaderDebugInfo => "NonSemantic.Shader.DebugInfo.100",
        }
    }

    /// All its instructions, by rising opcode.
    #[inline]
    pub fn instructions(self) -> &'static [Instruction] {
        match self {
            Set::Core => &rows::CORE,
            Set::Glsl => &rows::GLSL,
            Set::OpenCl => &rows::OPEN_CL,
            Set::DebugInfo => &rows::DEBUG_INFO,
            Set::OpenClDebugInfo => &rows::OPEN_CL_DEBUG_INFO,
            Set::ShaderDebugInfo => &rows::SHADER_DEBUG_INFO,
            Set::Ir => &rows::IR,
        }
    }

    /// Its instruction of this number.
    #[inline]
    pub fn instruction(self, opcode: u32) -> Option<&'static Instruction> {
        let all = self.instructions();
        if self == Set::Core
            && let Some(&index) = rows::LOW_OPCODES.get(opcode as usize)
        {
            return all.get(usize::from(index));
        }
        all.binary_search_by_key(&opcode, |row| row.opcode.into()).ok().map(|index| &all[index])
    }
}

/// Whether the instructions of the extended set of this name can be removed without changing what a module does.
pub(crate) fn is_non_semantic(set: &str) -> bool {
    set.starts_with("NonSemantic.")
}

/// Every op of the dialect.
pub(crate) fn ops() -> impl Iterator<Item = &'static Instruction> {
    let rows = [Set::Ir, Set::Core, Set::Glsl, Set::OpenCl].into_iter().flat_map(Set::instructions);
    rows.filter(|row| matches!(row.place, Place::Function | Place::Module))
}

/// The row of an op of this dialect.
#[inline]
pub fn instruction(kind: OpKind) -> Option<&'static Instruction> {
    static BY_KIND: LazyLock<FixedMap<OpKind, &Instruction>> =
        LazyLock::new(|| ops().map(|row| (row.kind, row)).collect());
    BY_KIND.get(kind)
}

/// The row of a type of this dialect.
pub(crate) fn type_instruction(mnemonic: Mnemonic) -> Option<&'static Instruction> {
    static BY_MNEMONIC: LazyLock<FixedMap<Mnemonic, &Instruction>> = LazyLock::new(|| {
        rows::CORE.iter().filter(|row| row.place == Place::Type).map(|row| (Mnemonic::named(row.name), row)).collect()
    });
    BY_MNEMONIC.get(mnemonic)
}

/// The attribute name of each decoration, in the order of its table.
pub(crate) fn decoration_keys() -> &'static [&'static str] {
    rows::DECORATION_KEYS
}

impl EnumKind {
    /// Its names and values.
    #[inline]
    pub fn table(self) -> &'static EnumTable {
        &rows::ENUMS[self as usize]
    }

    /// The enum whose attribute has this mnemonic.
    pub(crate) fn of_mnemonic(mnemonic: Mnemonic) -> Option<EnumKind> {
        EnumKind::ALL.iter().copied().find(|kind| kind.table().mnemonic == mnemonic)
    }
}

impl EnumTable {
    /// The enumerant of exactly this value.
    pub(crate) fn get(&self, value: u32) -> Option<&'static Enumerant> {
        self.position(value).map(|index| &self.enumerants[index])
    }

    pub(crate) fn position(&self, value: u32) -> Option<usize> {
        self.enumerants.binary_search_by_key(&value, |enumerant| enumerant.value).ok()
    }

    /// The enumerant that goes by this name, in the grammar or in the text.
    pub fn named(&self, name: &str) -> Option<&'static Enumerant> {
        self.enumerants.iter().find(|case| case.name == name || case.spelling == name || case.aliases.contains(&name))
    }

    /// The known enumerants that `value` holds: one for an enum, and one for each bit of a mask, lowest first.
    pub(crate) fn parts(&self, value: u32) -> impl Iterator<Item = &'static Enumerant> + Clone + use<> {
        let is_mask = self.is_mask;
        let candidates = match self.position(value) {
            Some(index) => &self.enumerants[index..=index],
            None if is_mask => self.enumerants,
            None => &[],
        };
        candidates.iter().filter(move |case| !is_mask || case.value & value != 0)
    }
}
