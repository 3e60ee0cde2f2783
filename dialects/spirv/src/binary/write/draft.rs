//! The words of some functions before their ids are known, so that any thread can write them.
//!
//! A draft numbers its ids from 0, and lists what it needs of the module where it first needs it. Linking goes through
//! both in that order, so the ids are those that one pass over all the functions would have handed out.
//! Invariant: a word with its top bit set stands for an id, and any other for itself.

use rustc_hash::FxHashMap;
use spirula::{Attr, Context, Error, Loc, Name, OpId, OpKind, Result, Type};

use super::annotations::Annotated;
use super::sections::{Section, first_word};
use super::writer::Writer;
use crate::binary::Fault;
use crate::grammar::{Instruction, opcode};

const ID_BIT: u32 = 1 << 31;

/// An id of a draft. Those that it gives to its own instructions rise, as they will in the binary.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Id(u32);

impl Id {
    pub(super) const NONE: Id = Id(0);
}

/// What only the writer of the whole module can do.
pub(super) enum Request {
    Type(Type),
    Constant(Attr, Type),
    /// A constant by its type, its opcode and its operands, which are words of the draft.
    Encoded(Type, u16, Box<[u32]>),
    Reference(Attr),
    Symbol(OpId),
    /// The symbol of a function whose code begins, with its annotations.
    Function(OpId),
    Import(Name),
    File(Name),
    /// The names and decorations in a dictionary, but for the operands of this instruction.
    Annotate(Id, Attr, Option<&'static Instruction>),
    Names(Id, Attr),
    /// The first word of a copy, of this length, between these types.
    Copy(usize, [Id; 2]),
    /// A literal that would pass for an id.
    Literal(u32),
}

/// What a fault is blamed on.
#[derive(Clone, Copy)]
pub(super) enum Culprit {
    Op(OpKind, Loc),
    Block(Loc),
    Value(Loc),
}

impl Culprit {
    #[cold]
    pub(super) fn error(self, cx: &Context, fault: Fault) -> Error {
        match self {
            Self::Op(kind, loc) if let Some(def) = cx.op_def(kind) => {
                Error::at(cx, loc, format_args!("'{}' op {fault}", def.name()))
            }
            Self::Block(loc) => Error::at(cx, loc, format_args!("this block {fault}")),
            Self::Op(_, loc) | Self::Value(loc) => Error::at(cx, loc, fault),
        }
    }
}

pub(super) struct Draft {
    section: Section,
    words: Vec<u32>,
    id_count: u32,
    /// Each with the id that stands for its answer.
    requests: Vec<(Id, Request, Culprit)>,
    types: FxHashMap<Type, Id>,
    /// What is being written.
    pub culprit: Culprit,
    /// For each function, the variables and functions of the module that it uses.
    pub uses: Vec<(OpId, Vec<OpId>)>,
    /// Why it ends early. A fault in one of its requests comes before this.
    pub outcome: Result<()>,
}

impl Draft {
    pub(super) fn new(section: Section, room: usize) -> Self {
        let (requests, types, uses) = Default::default();
        let (words, culprit) = (Vec::with_capacity(room), Culprit::Value(Loc::UNKNOWN));
        Self { section, words, id_count: 0, requests, types, culprit, uses, outcome: Ok(()) }
    }

    #[inline(always)]
    pub(super) fn fresh_id(&mut self) -> Id {
        self.id_count += 1;
        Id(ID_BIT | (self.id_count - 1))
    }

    pub(super) fn ask(&mut self, request: Request) -> Id {
        let id = self.fresh_id();
        self.requests.push((id, request, self.culprit));
        id
    }

    #[inline(always)]
    pub(super) fn ty(&mut self, ty: Type) -> Id {
        match self.types.get(&ty) {
            Some(&id) => id,
            None => self.new_type(ty),
        }
    }

    #[cold]
    fn new_type(&mut self, ty: Type) -> Id {
        let id = self.ask(Request::Type(ty));
        self.types.insert(ty, id);
        id
    }

    /// The place of the next word.
    #[inline(always)]
    pub(super) fn end(&self) -> usize {
        self.words.len()
    }

    #[inline(always)]
    pub(super) fn id(&mut self, id: Id) {
        self.words.push(id.0);
    }

    pub(super) fn set_id(&mut self, place: usize, id: Id) {
        self.words[place] = id.0;
    }

    #[inline]
    pub(super) fn literal(&mut self, word: u32) {
        let word = self.escaped(word);
        self.words.push(word);
    }

    #[inline(always)]
    fn escaped(&mut self, word: u32) -> u32 {
        if word & ID_BIT == 0 { word } else { self.ask(Request::Literal(word)).0 }
    }

    /// Starts an instruction, and returns its place.
    #[inline(always)]
    pub(super) fn open(&mut self) -> usize {
        self.words.push(0);
        self.words.len() - 1
    }

    /// Ends the instruction at `start`.
    #[inline(always)]
    pub(super) fn seal(&mut self, start: usize, number: u16) -> Result<(), Fault> {
        self.words[start] = self.escaped(first_word(self.words.len() - start, number)?);
        Ok(())
    }

    /// Adds an instruction whose operands are all ids.
    #[inline]
    pub(super) fn push(&mut self, number: u16, operands: &[Id]) -> Result<(), Fault> {
        let start = self.open();
        self.words.extend(operands.iter().map(|id| id.0));
        self.seal(start, number)
    }

    /// Takes back the words from `start` on, as the operands of a constant.
    pub(super) fn constant_from(&mut self, start: usize, ty: Type, number: u16) -> Id {
        let operands = self.words.split_off(start).into();
        self.ask(Request::Encoded(ty, number, operands))
    }
}

#[inline(always)]
fn resolve(ids: &[u32], word: u32) -> u32 {
    // A literal reads some id too, which is quicker than a branch that cannot be predicted.
    let id = ids[word.saturating_sub(ID_BIT) as usize];
    std::hint::select_unpredictable(word >= ID_BIT, id, word)
}

impl Writer<'_> {
    /// Gives a draft its ids, and adds it to its section.
    pub(super) fn link(&mut self, draft: Draft) -> Result<()> {
        let mut ids = Vec::with_capacity(draft.id_count as usize);
        for (id, request, culprit) in draft.requests {
            self.hand_out(&mut ids, id.0 ^ ID_BIT);
            ids.push(self.answer(request, &ids).map_err(|fault| culprit.error(self.cx, fault))?);
        }
        draft.outcome?;
        self.hand_out(&mut ids, draft.id_count);
        let words = draft.words.iter().map(|&word| resolve(&ids, word));
        match draft.section {
            Section::Functions => self.code.extend(words.map(u32::to_le_bytes)),
            other => self.sections[other].extend(words),
        }
        for (function, uses) in draft.uses {
            self.symbols[function.index()].uses = uses;
        }
        Ok(())
    }

    /// Adds fresh ids until there are `count`.
    fn hand_out(&mut self, ids: &mut Vec<u32>, count: u32) {
        let first = self.last_id + 1;
        self.last_id += count - ids.len() as u32;
        ids.extend(first..self.last_id + 1);
    }

    fn answer(&mut self, request: Request, ids: &[u32]) -> Result<u32, Fault> {
        let target = |id: Id| Annotated::Id(resolve(ids, id.0));
        match request {
            Request::Type(ty) => self.ty(ty),
            Request::Constant(value, ty) => self.constant(value, ty),
            Request::Encoded(ty, number, words) => {
                self.unique_constant(ty, (number, words.iter().map(|&word| resolve(ids, word)).collect()))
            }
            Request::Reference(reference) => self.reference(reference),
            Request::Symbol(op) => self.symbol(op),
            Request::Function(op) => {
                let (cx, module, id) = (self.cx, self.module, self.id_of(op));
                let name = module.symbol_name(op).map_or("", |name| cx.str(name));
                self.annotate_symbol(id, name, module.attrs(op)).map(|()| id)
            }
            Request::Import(set) => self.import(self.cx.str(set)),
            Request::File(name) => self.file(name),
            Request::Annotate(id, dictionary, row) => self.annotate(target(id), dictionary, row).map(|()| 0),
            Request::Names(id, names) => self.names(target(id), names).map(|()| 0),
            Request::Copy(count, types) => {
                // Two types of the IR may be one in SPIR-V, and `OpCopyLogical` needs two.
                let [to, from] = types.map(|ty| resolve(ids, ty.0));
                first_word(count, if to == from { opcode::CopyObject } else { opcode::CopyLogical })
            }
            Request::Literal(word) => Ok(word),
        }
    }
}
