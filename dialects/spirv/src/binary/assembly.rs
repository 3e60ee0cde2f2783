//! SPIR-V assembly, in the syntax of SPIRV-Tools. What `spirv-as` has no name for is written as raw words, `!0x10`.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::num::{Float, FloatKind};
use spirula::{Error, Module, Result};

use crate::StorageClass;
use crate::binary::{self, Fault, HEADER_WORDS, Inst, Item, Words};
use crate::grammar::{self, Count, EnumKind, Operand, OperandKind, ResultKind, Set, opcode};

/// The column at which opcodes start.
const INDENT: usize = 15;

/// Writes what [`write`](crate::write) does as assembly, which `spirv-as` turns into the same module.
pub fn write_assembly(module: &Module) -> Result<String> {
    disassemble(&crate::write(module)?).map_err(Error::internal)
}

/// The assembly of a binary, given as words in the host's byte order.
pub fn disassemble(words: &[u32]) -> Result<String> {
    print(words).map_err(Error::new)
}

fn print(words: &[u32]) -> Result<String, Fault> {
    let (version, bound) = binary::header(words)?;
    let mut printer =
        Printer { out: format!("; SPIR-V\n; Version: {version}\n; Bound: {bound}\n"), ..Printer::default() };
    let mut instructions = Vec::new();
    let mut offset = HEADER_WORDS;
    while offset < words.len() {
        let inst = Inst::at(words, offset)?;
        printer.note(inst)?;
        instructions.push(inst);
        offset = inst.end;
    }
    instructions.into_iter().try_for_each(|inst| printer.instruction(inst))?;
    Ok(printer.out)
}

#[derive(Default)]
struct Printer<'a> {
    out: String,
    definitions: FxHashMap<u32, Inst<'a>>,
    names: FxHashMap<u32, String>,
    taken: FxHashSet<String>,
    /// Whether this instruction has had a raw word, after which `spirv-as` knows only numbers and ids.
    is_raw: bool,
}

impl<'a> Printer<'a> {
    /// Names an id after its `OpName`, or a simple type after what it is.
    fn note(&mut self, inst: Inst<'a>) -> Result<(), Fault> {
        self.definitions.insert(inst.id, inst);
        let (id, name) = match (inst.row.opcode, inst.operands.0) {
            (opcode::Name, [target, text @ ..]) => (*target, Words(text).string()?),
            (opcode::TypeVoid, _) => (inst.id, "void".into()),
            (opcode::TypeBool, _) => (inst.id, "bool".into()),
            (opcode::TypeInt, [width, signed]) => (inst.id, format!("{}{width}", if *signed == 0 { 'u' } else { 'i' })),
            (opcode::TypeFloat, [width]) => (inst.id, format!("f{width}")),
            (opcode::TypeVector, [lane, lanes]) if let Some(lane) = self.names.get(lane) => {
                (inst.id, format!("{lane}x{lanes}"))
            }
            (opcode::TypePointer, [class, pointee])
                if let Some(name) = self.names.get(pointee).filter(|n| n.len() < 64) =>
            {
                (inst.id, format!("ptr_{}_{name}", StorageClass(*class)))
            }
            _ => return Ok(()),
        };
        if !name.is_empty() && !self.names.contains_key(&id) {
            let mut name: String = name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
            while name.bytes().all(|byte| byte.is_ascii_digit()) || !self.taken.insert(name.clone()) {
                _ = write!(name, "_{id}");
            }
            self.names.insert(id, name);
        }
        Ok(())
    }

    fn id(&self, id: u32) -> String {
        self.names.get(&id).map_or_else(|| format!("%{id}"), |name| format!("%{name}"))
    }

    fn put(&mut self, token: impl std::fmt::Display) {
        _ = write!(self.out, " {token}");
    }

    fn raw(&mut self, words: &[u32]) {
        self.is_raw = true;
        words.iter().for_each(|word| self.put(format_args!("!{word:#x}")));
    }

    fn definition(&self, id: u32) -> Result<Inst<'a>, Fault> {
        self.definitions.get(&id).copied().ok_or_else(|| format!("%{id} is not defined"))
    }

    fn instruction(&mut self, inst: Inst) -> Result<(), Fault> {
        let result = if inst.row.result == ResultKind::Nothing { String::new() } else { self.id(inst.id) + " = " };
        _ = write!(self.out, "{result:>INDENT$}{}", inst.row.khronos_name);
        self.is_raw = false;
        if inst.row.result == ResultKind::Typed {
            self.put(self.id(inst.ty));
        }
        let mut words = inst.operands;
        match inst.row.opcode {
            opcode::Constant | opcode::SpecConstant => self.number(inst.ty, &mut words)?,
            opcode::Switch => {
                let ty = self.definition(*words.0.first().ok_or("a switch has no selector")?)?.ty;
                self.operands(&inst.row.operands[..2], &mut words)?;
                while !words.is_empty() {
                    self.number(ty, &mut words)?;
                    self.put(self.id(words.word()?));
                }
            }
            opcode::SpecConstantOp => {
                let row = Set::Core.instruction(words.word()?).ok_or("an operation is not in the grammar")?;
                self.put(&row.khronos_name["Op".len()..]);
                self.operands(row.operands, &mut words)?;
            }
            opcode::ExtInst | opcode::ExtInstWithForwardRefsKHR => self.extended(&mut words)?,
            // Where a memory access is not optional, `spirv-as` takes no more than one bit by name.
            _ if let Some(mask) = inst.row.operands.iter().position(is_required_access) => {
                self.operands(&inst.row.operands[..mask], &mut words)?;
                self.is_raw = words.0.first().is_some_and(|bits| bits.count_ones() > 1);
                self.operands(&inst.row.operands[mask..], &mut words)?;
            }
            _ => self.operands(inst.row.operands, &mut words)?,
        }
        self.raw(words.rest());
        self.out.push('\n');
        Ok(())
    }

    fn extended(&mut self, words: &mut Words) -> Result<(), Fault> {
        let (import, number) = (words.word()?, words.word()?);
        let name = self.definition(import)?.operands.string()?;
        self.put(self.id(import));
        let set = Set::named(&name);
        match set.and_then(|set| set.instruction(number)) {
            Some(row) => self.put(row.khronos_name),
            None if grammar::is_non_semantic(&name) => self.put(number),
            None => self.raw(&[number]),
        }
        let grammar = binary::extended_operands(&name, number);
        // Our tables have the enums of these sets as plain numbers, where `spirv-as` wants names.
        let has_enums = matches!(set, Some(Set::DebugInfo | Set::OpenClDebugInfo));
        words.operands(grammar, &mut |item| {
            match item {
                Item::Integer(word) if has_enums && !self.is_raw => self.raw(&[word]),
                other => self.item(other)?,
            }
            Ok(())
        })
    }

    fn operands(&mut self, grammar: &[Operand], words: &mut Words) -> Result<(), Fault> {
        words.operands(grammar, &mut |item| self.item(item))
    }

    fn item(&mut self, item: Item) -> Result<(), Fault> {
        match item {
            Item::Id(id) => self.put(self.id(id)),
            Item::Integer(word) => self.put(word),
            Item::Float(bits) => self.float(FloatKind::F32, &[bits]),
            Item::Enum(kind, value) => {
                let mut name = String::new();
                _ = kind.write(value, &mut name);
                if self.is_raw || name.parse::<u32>().is_ok() { self.raw(&[value]) } else { self.put(name) }
            }
            Item::String(bytes) => match String::from_utf8(bytes) {
                Ok(text) => self.put(format_args!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))),
                Err(error) => {
                    let mut words = Vec::new();
                    binary::push_string(&mut words, error.as_bytes())?;
                    self.raw(&words);
                }
            },
        }
        Ok(())
    }

    /// A literal of the type `ty`.
    fn number(&mut self, ty: u32, words: &mut Words) -> Result<(), Fault> {
        let ty = self.definition(ty)?;
        let words = words.take(ty.operands.0.first().ok_or("a literal has no width")?.div_ceil(32) as usize)?;
        match (ty.row.opcode, ty.operands.0, words) {
            _ if self.is_raw => self.raw(words),
            (opcode::TypeInt, [_, 0], [_] | [_, _]) => self.put(join(words)),
            (opcode::TypeInt, _, &[word]) => self.put(word as i32),
            (opcode::TypeInt, _, [_, _]) => self.put(join(words) as i64),
            (opcode::TypeFloat, [16], _) => self.float(FloatKind::F16, words),
            (opcode::TypeFloat, [32], _) => self.float(FloatKind::F32, words),
            (opcode::TypeFloat, [64], _) => self.float(FloatKind::F64, words),
            _ => self.raw(words),
        }
        Ok(())
    }

    fn float(&mut self, kind: FloatKind, words: &[u32]) {
        let float = Float::from_bits(kind, join(words).into());
        match kind {
            _ if self.is_raw || !float.is_normal() && join(words) != 0 => self.raw(words),
            FloatKind::F64 => self.put(format_args!("{:?}", float.to_f64())),
            _ => self.put(format_args!("{:?}", float.to_f64() as f32)),
        }
    }
}

fn is_required_access(operand: &Operand) -> bool {
    (operand.kind, operand.count) == (OperandKind::Enum(EnumKind::MemoryAccess), Count::One)
}

fn join(words: &[u32]) -> u64 {
    words.iter().rfold(0, |high, &word| high << 32 | u64::from(word))
}
