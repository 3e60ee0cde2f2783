//! Reads SPIR-V assembly, in the syntax of SPIRV-Tools: it is assembled, and the words are read as any binary is.

mod numbers;
mod tokens;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use spirula::num::FloatKind;
use spirula::{Attr, Context, Error, ErrorKind, Loc, Module, Result, Type};

use self::numbers::NumberType;
use self::tokens::{Token, starts_instruction, tokenize};
use super::read::{float_kind, read_placed_words};
use super::{Fault, HEADER_WORDS, Inst, MAGIC};
use crate::Version;
use crate::grammar::rows::{ALIASES, DEBUG_INFO_ENUMERANTS, OPEN_CL_DEBUG_INFO_ENUMERANTS, OTHER_SETS};
use crate::grammar::{self, Count, EnumKind, FixedMap, Instruction, Operand, OperandKind, ResultKind, Set, opcode};

/// Reads assembly as `spirv-as` does. `file` is what locations and errors call it.
///
/// The module has the version of a comment `; Version: 1.3` before the first instruction, or else `version`. Like the
/// result of [`read`](crate::read), it is not verified.
///
/// ```
/// use spirula_spirv::Version;
///
/// let cx = spirula::Context::new([spirula_spirv::dialect()]);
/// let text = "OpCapability Shader  OpCapability Linkage  OpMemoryModel Logical GLSL450";
/// spirula_spirv::read_assembly(&cx, text, "empty.spvasm", Version::V1_3)?.verify()?;
/// # Ok::<(), spirula::Error>(())
/// ```
pub fn read_assembly(cx: &Context, text: &str, file: &str, version: Version) -> Result<Module> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let tokens = tokenize(text);
    let mut assembler = Assembler {
        rest: &tokens,
        words: vec![MAGIC, stated_version(text).unwrap_or(version.word()), 0, 0, 0],
        places: vec![[1, 1]; HEADER_WORDS],
        ..Assembler::default()
    };
    let module = match assembler.module() {
        Ok(()) => read_placed_words(cx, &assembler.words, file, assembler.places),
        Err(fault) => Err(Error::at(cx, Loc::file(cx, cx.name(file), assembler.place[0], assembler.place[1]), fault)),
    };
    module.map_err(|error| error.classify(ErrorKind::Syntax))
}

/// Reads a number of the type `ty` as assembly spells it, such as `-0x10`, `017` or `0x1.8p+1`. An integer may be in the
/// signed or the unsigned range of its width.
pub fn read_literal(cx: &Context, text: &str, ty: Type) -> Option<Attr> {
    let number_type = match ty.float_kind(cx) {
        Some(kind) => NumberType::Float(kind),
        None => NumberType::Int { width: ty.int_width(cx)?, is_signed: text.starts_with('-') },
    };
    crate::constant::from_bytes(cx, ty, &number_type.parse(text)?.to_le_bytes())
}

fn stated_version(text: &str) -> Option<u32> {
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let mut comments = lines.map_while(|line| line.strip_prefix(';'));
    let minor = comments.find_map(|comment| comment.trim_start().strip_prefix("Version: 1."))?;
    Some(Version::V1_0.word() | u32::from(minor.parse::<u8>().ok()?) << 8)
}

fn core_instruction(name: &str) -> Result<&'static Instruction, Fault> {
    static BY_NAME: LazyLock<FixedMap<&str, u16>> = LazyLock::new(|| {
        let rows = Set::Core.instructions().iter().map(|row| (row.khronos_name, row.opcode));
        rows.chain(ALIASES.iter().copied()).collect()
    });
    let row = BY_NAME.get(name).and_then(|number| Set::Core.instruction(number.into()));
    row.ok_or_else(|| format!("`{name}` is no instruction of our grammar"))
}

/// The number of an instruction of the extended set that is imported as `set`.
fn extended_instruction(set: &str, name: &str) -> Option<u32> {
    if let Some(row) = Set::named(set).and_then(|set| set.instructions().iter().find(|row| row.khronos_name == name)) {
        return Some(row.opcode.into());
    }
    let listed = OTHER_SETS.iter().find(|(start, _)| set.starts_with(start)).map_or("", |(_, listed)| listed);
    let number = listed.split(' ').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
    number.unwrap_or(name).parse().ok()
}

#[derive(Default)]
struct Assembler<'a> {
    rest: &'a [Token<'a>],
    /// The place of the last token that was taken, which a fault is blamed on.
    place: [u32; 2],
    words: Vec<u32>,
    /// For each word, the place of its instruction.
    places: Vec<[u32; 2]>,
    ids: FxHashMap<&'a str, u32>,
    /// By id less one, the token that first names it and whether it is defined.
    named: Vec<(Token<'a>, bool)>,
    /// The types that are numbers, and the values of those types.
    numbers: FxHashMap<u32, NumberType>,
    imports: FxHashMap<u32, String>,
    /// The names that this instruction's integers may go by.
    enumerants: &'static [(&'static str, u32)],
    /// Whether this instruction has had a raw word, `!7`, after which the grammar no longer applies.
    is_raw: bool,
}

impl<'a> Assembler<'a> {
    fn module(&mut self) -> Result<(), Fault> {
        while let Some(first) = self.rest.first() {
            self.instruction()?;
            self.places.resize(self.words.len(), first.place);
        }
        self.words[3] = self.named.len() as u32 + 1;
        match self.named.iter().find(|(_, is_defined)| !is_defined) {
            Some((token, _)) => {
                self.place = token.place;
                Err(format!("{} is never defined", token.text))
            }
            None => Ok(()),
        }
    }

    fn take(&mut self) -> Result<Token<'a>, Fault> {
        let token = *self.rest.split_off_first().ok_or("the text ends inside an instruction")?;
        self.place = token.place;
        Ok(token)
    }

    fn has_operand(&self) -> bool {
        !starts_instruction(self.rest)
    }

    fn take_operand(&mut self, what: &str) -> Result<Token<'a>, Fault> {
        if self.has_operand() { self.take() } else { Err(format!("the operand `{what}` is missing")) }
    }

    fn id(&mut self, token: Token<'a>) -> Result<u32, Fault> {
        let name = token.id().ok_or_else(|| format!("expected an id such as %1, but found `{}`", token.text))?;
        Ok(*self.ids.entry(name).or_insert_with(|| {
            self.named.push((token, false));
            self.named.len() as u32
        }))
    }

    fn instruction(&mut self) -> Result<(), Fault> {
        (self.is_raw, self.enumerants) = (false, &[]);
        let start = self.words.len();
        let result = if self.rest.get(1).is_some_and(|token| token.text == "=") { Some(self.take()?) } else { None };
        if result.is_some() {
            self.take()?;
        } else if self.rest[0].text.starts_with('!') {
            self.loose_operands()?;
            self.note_definitions(start);
            return Ok(());
        }
        let name = self.take()?;
        let row = core_instruction(name.text)?;
        if result.is_some() == (row.result == ResultKind::Nothing) {
            let why = if result.is_some() { "has no result" } else { "needs a result, as in `%id = ...`" };
            return Err(format!("{} {why}", name.text));
        }
        self.words.push(row.opcode.into());
        if row.result == ResultKind::Typed {
            self.operand(OperandKind::Type, "result type")?;
        }
        if let Some(result) = result {
            let id = self.id(result)?;
            if self.named[id as usize - 1].1 {
                self.place = result.place;
                return Err(format!("{} is defined twice", result.text));
            }
            self.words.push(id);
        }
        self.all_operands(row, start)?;
        // A raw word after the last operand starts an instruction that is all raw.
        if self.has_operand() && !self.rest[0].text.starts_with('!') {
            return Err(format!("`{}` follows the last operand of {}", self.take()?.text, name.text));
        }
        let count = u16::try_from(self.words.len() - start).map_err(|_| "an instruction has at most 65,535 words")?;
        self.words[start] |= u32::from(count) << 16;
        self.note_definitions(start);
        Ok(())
    }

    /// Remembers what later literals and names depend on, of the instructions from `offset` on.
    fn note_definitions(&mut self, mut offset: usize) {
        while let Ok(inst) = Inst::at(&self.words, offset) {
            offset = inst.end;
            if let Some((_, is_defined)) = self.named.get_mut((inst.id as usize).wrapping_sub(1)) {
                *is_defined = true;
            }
            let number = match (inst.row.opcode, inst.operands.0) {
                (opcode::TypeInt, &[width, signed]) => Some(NumberType::Int { width, is_signed: signed != 0 }),
                (opcode::TypeFloat, &[width, ref rest @ ..]) => {
                    float_kind(width, rest.first().copied()).ok().map(NumberType::Float)
                }
                (opcode::ExtInstImport, _) => {
                    self.imports.insert(inst.id, { inst.operands }.string().unwrap_or_default());
                    None
                }
                _ => self.numbers.get(&inst.ty).copied(),
            };
            self.numbers.extend(number.map(|number| (inst.id, number)));
        }
    }

    /// Reads what follows the result of the instruction that starts at the word `start`.
    fn all_operands(&mut self, row: &Instruction, start: usize) -> Result<(), Fault> {
        let number_type = |this: &Self| {
            let known = this.numbers.get(&this.words[start + 1]).copied();
            known.or(this.is_raw.then_some(NumberType::WORD)).ok_or("this is of no integer or float type that we have")
        };
        match row.opcode {
            opcode::Constant | opcode::SpecConstant => self.typed_number(number_type(self)?),
            opcode::Switch => {
                self.operands(&row.operands[..2])?;
                while self.has_operand() {
                    self.typed_number(number_type(self)?)?;
                    self.operand(OperandKind::Id, "target")?;
                }
                Ok(())
            }
            opcode::SpecConstantOp => {
                let inner = core_instruction(&format!("Op{}", self.take_operand("opcode")?.text))?;
                self.words.push(inner.opcode.into());
                self.operands(inner.operands)
            }
            opcode::ExtInst | opcode::ExtInstWithForwardRefsKHR => self.extended(),
            _ => self.operands(row.operands),
        }
    }

    fn extended(&mut self) -> Result<(), Fault> {
        self.operand(OperandKind::Id, "set")?;
        if self.raw_operands()? {
            return Ok(());
        }
        let set = self.words.last().and_then(|import| self.imports.get(import));
        let set = set.ok_or("this is no imported set of instructions")?.clone();
        let name = self.take_operand("instruction")?.text;
        let number = extended_instruction(&set, name).ok_or_else(|| format!("{set} has no instruction `{name}`"))?;
        self.words.push(number);
        self.enumerants = match Set::named(&set) {
            Some(Set::DebugInfo) => DEBUG_INFO_ENUMERANTS,
            Some(Set::OpenClDebugInfo) => OPEN_CL_DEBUG_INFO_ENUMERANTS,
            _ => &[],
        };
        self.operands(super::extended_operands(&set, number))?;
        // Our tables do not have the parameters of these sets' enumerants.
        if self.enumerants.is_empty() { Ok(()) } else { self.loose_operands() }
    }

    fn operands(&mut self, grammar: &[Operand]) -> Result<(), Fault> {
        for operand in grammar {
            if operand.count == Count::One || self.has_operand() {
                self.operand(operand.kind, operand.name)?;
            }
            while operand.count == Count::Many && self.has_operand() {
                self.operand(operand.kind, operand.name)?;
            }
        }
        Ok(())
    }

    /// If the instruction has had a raw word or has one next, reads all the rest of it and gives true.
    fn raw_operands(&mut self) -> Result<bool, Fault> {
        self.is_raw |= self.rest.first().is_some_and(|token| token.text.starts_with('!'));
        if self.is_raw {
            self.loose_operands()?;
        }
        Ok(self.is_raw)
    }

    fn operand(&mut self, kind: OperandKind, what: &str) -> Result<(), Fault> {
        if self.raw_operands()? {
            return Ok(());
        }
        let token = self.take_operand(what)?;
        match kind {
            OperandKind::Id | OperandKind::Type | OperandKind::EnumId(_) => {
                self.id(token).map(|id| self.words.push(id))
            }
            OperandKind::Enum(kind) => self.enumerant(kind, token.text),
            OperandKind::Integer => match self.named_integer(token.text) {
                Some(word) => {
                    self.words.push(word);
                    Ok(())
                }
                None => self.number(NumberType::WORD, token.text),
            },
            OperandKind::Float => self.number(NumberType::Float(FloatKind::F32), token.text),
            OperandKind::String => self.string(token),
            OperandKind::Words => self.loose_operand(token),
        }
    }

    fn named_integer(&self, text: &str) -> Option<u32> {
        let value = |name| Some(self.enumerants.iter().find(|(known, _)| *known == name)?.1);
        text.split('|').try_fold(0, |mask, name| Some(mask | value(name)?))
    }

    fn enumerant(&mut self, kind: EnumKind, text: &str) -> Result<(), Fault> {
        let table = kind.table();
        let mut value = 0;
        for name in text.splitn(if table.is_mask { usize::MAX } else { 1 }, '|') {
            value |= table.named(name).ok_or_else(|| format!("`{name}` is no {}", table.name))?.value;
        }
        self.words.push(value);
        grammar::parameters(kind, value).try_for_each(|parameter| self.operands(std::slice::from_ref(parameter)))
    }

    fn string(&mut self, token: Token) -> Result<(), Fault> {
        let bytes = token.string().ok_or("expected a string, with a quote at each end")?;
        super::push_string(&mut self.words, &bytes)
    }

    fn typed_number(&mut self, ty: NumberType) -> Result<(), Fault> {
        if self.raw_operands()? {
            return Ok(());
        }
        let token = self.take_operand("value")?;
        self.number(ty, token.text)
    }

    fn number(&mut self, ty: NumberType, text: &str) -> Result<(), Fault> {
        let bits = ty.parse(text).ok_or_else(|| match ty {
            NumberType::Int { width, is_signed: true } => format!("`{text}` is no signed integer of {width} bits"),
            NumberType::Int { width, .. } => format!("`{text}` is no unsigned integer of {width} bits"),
            NumberType::Float(kind) => format!("`{text}` is no number of the type {}", kind.name()),
        })?;
        self.words.extend((0..ty.word_count()).map(|index| (bits >> (32 * index)) as u32));
        Ok(())
    }

    fn loose_operands(&mut self) -> Result<(), Fault> {
        while self.has_operand() {
            let token = self.take()?;
            self.loose_operand(token)?;
        }
        Ok(())
    }

    /// Reads an operand that the grammar says nothing of, by how it looks.
    fn loose_operand(&mut self, token: Token<'a>) -> Result<(), Fault> {
        let text = token.text;
        match text.as_bytes()[0] {
            b'%' => self.id(token).map(|id| self.words.push(id)),
            b'"' => self.string(token),
            b'!' => self.number(NumberType::WORD, &text[1..]),
            _ if text.contains('.') => self.number(NumberType::Float(FloatKind::F32), text),
            first => self.number(NumberType::Int { width: 32, is_signed: first == b'-' }, text),
        }
    }
}
