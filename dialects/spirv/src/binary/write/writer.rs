//! The state of the writer. The other files of the writer add its methods.

use std::ops::Deref;

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::{Attr, OpId, Type};

use super::attribute_keys::Keys;
use super::module_info::ModuleInfo;
use super::sections::{Section, Sections, push, seal};
use crate::MAX_DEPTH;
use crate::binary::{self, Fault};

/// The types that have been declared, or are being declared.
#[derive(Default)]
pub(super) struct TypeIds {
    pub ids: FxHashMap<Type, u32>,
    /// How many structs are being declared, one inside the other.
    pub open_structs: u32,
    /// The pointers that are declared forward, and not yet in full.
    pub forward: Vec<Type>,
    /// Whether a type holds a recursive struct.
    pub recursive: FxHashMap<Type, bool>,
}

/// What is known of one op of the module.
#[derive(Clone, Default)]
pub(super) struct Symbol {
    /// 0 until it is needed.
    pub id: u32,
    /// Whether its declaration has begun.
    pub is_begun: bool,
    /// Whether it is written after the functions.
    pub is_late: bool,
    /// Of a function, the variables and functions that it uses.
    pub uses: Vec<OpId>,
}

/// What has been checked of the structs in buffers.
#[derive(Default)]
pub(super) struct Buffers {
    /// The structs whose layout has been checked.
    pub checked: FxHashSet<Type>,
    /// The structs that lie inside others in a buffer.
    pub inner: FxHashSet<Type>,
    /// The ids of the structs that were given `Block`.
    pub given_block: FxHashSet<u32>,
    /// Those structs, each with a variable of it.
    pub blocks: Vec<(Type, OpId)>,
}

/// Declares all that is outside functions, and links the drafts of the functions.
pub(super) struct Writer<'a> {
    pub info: ModuleInfo<'a>,
    pub sections: Sections,
    /// The functions, which are most of a binary, as they will be in the file. The other sections are put around them.
    pub code: Vec<[u8; 4]>,
    pub last_id: u32,
    /// How many types, constants and symbols are being declared, one inside the other.
    pub depth: u32,
    pub types: TypeIds,
    pub constants: FxHashMap<(Attr, Type), u32>,
    /// The id of each type and constant by its opcode and operands, and by what else tells it from others.
    pub declared: FxHashMap<(Box<[u32]>, Attr), u32>,
    pub strings: FxHashMap<Attr, u32>,
    pub imports: FxHashMap<&'a str, u32>,
    /// Indexed by the ops of the module.
    pub symbols: Vec<Symbol>,
    /// The constants that depend on specialization.
    pub specialized: FxHashSet<u32>,
    pub keys: Keys,
    /// The `OpLine` in force among the globals.
    pub global_line: Option<Attr>,
    pub buffers: Buffers,
}

impl<'a> Deref for Writer<'a> {
    type Target = ModuleInfo<'a>;

    fn deref(&self) -> &ModuleInfo<'a> {
        &self.info
    }
}

impl<'a> Writer<'a> {
    pub(super) fn new(info: ModuleInfo<'a>) -> Self {
        Self {
            info,
            sections: Sections::default(),
            code: Vec::new(),
            last_id: 0,
            depth: 0,
            types: TypeIds::default(),
            constants: FxHashMap::default(),
            declared: FxHashMap::default(),
            strings: FxHashMap::default(),
            imports: FxHashMap::default(),
            symbols: vec![Symbol::default(); info.module.op_bound()],
            specialized: Default::default(),
            keys: Default::default(),
            global_line: None,
            buffers: Buffers::default(),
        }
    }

    #[inline]
    pub(super) fn fresh_id(&mut self) -> u32 {
        self.last_id += 1;
        self.last_id
    }

    pub(super) fn push(&mut self, section: Section, number: u16, operands: &[u32]) -> Result<(), Fault> {
        push(&mut self.sections[section], number, operands)
    }

    /// Adds an instruction whose last operand is a string.
    pub(super) fn push_text(
        &mut self,
        section: Section,
        number: u16,
        operands: &[u32],
        text: &[u8],
    ) -> Result<(), Fault> {
        let words = &mut self.sections[section];
        let start = words.len();
        push(words, number, operands)?;
        binary::push_string(words, text)?;
        seal(words, start, number)
    }

    /// Runs a step of a recursion whose depth the input decides.
    pub(super) fn nested<T>(&mut self, step: impl FnOnce(&mut Self) -> Result<T, Fault>) -> Result<T, Fault> {
        // A constant and its type each nest as deeply as the reader allows.
        if self.depth > 2 * MAX_DEPTH {
            return Err(format!("has a type or constant that contains itself, or nests more than {MAX_DEPTH} deep"));
        }
        self.depth += 1;
        let result = step(self);
        self.depth -= 1;
        result
    }
}
