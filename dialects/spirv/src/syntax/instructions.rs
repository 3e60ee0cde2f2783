//! Reads and writes an op of a function in its [form](super::forms).

use smallvec::{SmallVec, smallvec};
use spirula::text::{Operand, Parser, Printer};
use spirula::{Attr, Context, NewOp, OpId, Result, Type, Value, View};

use super::forms::{Form, Piece, form};
use super::{as_i32, enums, parse_call, parse_word, row_of};
use crate::grammar::{Count, EnumKind, Instruction, OperandKind, ResultKind};
use crate::{PointerType, StorageClass, keys, ops, types, verify};

const IMAGE_OPERANDS: &str = "image_operands";
const ALIGNMENT: &str = "alignment";

/// The types of an op's operands and result. `none` stands for one that the form does not show, or for no result.
#[derive(PartialEq)]
struct Types {
    operands: SmallVec<[Type; 4]>,
    result: Type,
}

impl Types {
    /// Works out the types that are not shown. Only `CompositeExtract` needs its `indices` for that.
    fn complete(&mut self, cx: &Context, row: &Instruction, indices: Option<Attr>) -> Result<(), String> {
        if self.result == Type::NONE && (row.result == ResultKind::Typed || row.kind == ops::MLIR_DECORATE) {
            self.result = verify::result_type(cx, row.kind, &self.operands, indices)?;
        }
        for slot in 0..self.operands.len() {
            if self.operands[slot] == Type::NONE {
                let ty = verify::operand_type(cx, row.kind, slot, &self.operands, self.result);
                self.operands[slot] =
                    ty.ok_or_else(|| format!("the type of operand #{slot} does not follow from these"))?;
            }
        }
        Ok(())
    }
}

/// The names and kinds of the instruction's enums that occur this often, other than image operands.
fn enums_of(row: &Instruction, count: Count) -> impl Iterator<Item = (&'static str, EnumKind)> {
    row.operands.iter().filter(move |operand| operand.count == count).filter_map(|operand| match operand.kind {
        OperandKind::Enum(kind) | OperandKind::EnumId(kind) if operand.name != IMAGE_OPERANDS => {
            Some((operand.name, kind))
        }
        _ => None,
    })
}

fn alignment_of(mask: &str) -> &'static str {
    keys::memory_parameters(mask)[0].1
}

impl Form {
    fn pieces(self) -> impl Iterator<Item = Piece> + Clone {
        self.head.iter().chain(self.types).copied()
    }

    /// Whether no type is left to be worked out.
    fn shows_all(self) -> bool {
        self.head.last() == Some(&Piece::AllTypes) || self.types == [Piece::FunctionType]
    }
}

/// What has been read of an op.
struct Reading<'a> {
    row: &'static Instruction,
    operands: SmallVec<[Option<Operand<'a>>; 4]>,
    classes: SmallVec<[(usize, StorageClass); 2]>,
    types: Types,
    named: SmallVec<[(&'static str, Attr); 4]>,
    dict: Attr,
}

pub(super) fn parse(p: &mut Parser<'_>, op: NewOp) -> Result<NewOp> {
    let (cx, row) = (p.cx(), row_of(p.op_def()));
    if row.kind == ops::INTEL_SUBGROUP_BLOCK_WRITE && p.at("%") {
        return parse_block_write(p, op);
    }
    let form = form(row);
    let types = Types { operands: smallvec![], result: Type::NONE };
    let mut read =
        Reading { row, operands: smallvec![], classes: smallvec![], types, named: smallvec![], dict: Attr::EMPTY_DICT };
    form.head.iter().try_for_each(|&piece| read.piece(p, piece))?;
    let (start, mut shows_all) = (p.pos(), form.shows_all());
    if !form.types.is_empty() {
        p.expect(":")?;
        shows_all = p.at("(");
        let pieces = if shows_all { &[Piece::FunctionType] } else { form.types };
        pieces.iter().try_for_each(|&piece| read.piece(p, piece))?;
    }
    if !form.head.contains(&Piece::Dict) {
        read.dict = p.attr_dict()?;
    }
    if !shows_all {
        let indices = read.named.first().map(|&(_, first)| first);
        read.types.complete(cx, row, indices).map_err(|why| p.error_at(start, why))?;
    }
    let mut op = read.named.iter().fold(op.attrs(read.dict), |op, &(name, value)| op.attr(name, value));
    for (operand, &ty) in read.operands.iter().flatten().zip(&read.types.operands) {
        op = op.operands(&[p.resolve(*operand, ty)?]);
    }
    Ok(if read.types.result == Type::NONE { op } else { op.result(read.types.result) })
}

/// MLIR prints this op without the storage class that it reads, so the pointer's type comes from its definition.
fn parse_block_write(p: &mut Parser<'_>, op: NewOp) -> Result<NewOp> {
    let (start, pointer) = (p.pos(), p.operand()?);
    let pointer = p.defined_value(pointer).ok_or_else(|| p.error_at(start, "expected the pointer's storage class"))?;
    p.expect(",")?;
    let (value, ty) = (p.operand()?, p.colon_type()?);
    let value = p.resolve(value, ty)?;
    super::with_dict(p, op.operands(&[pointer, value]))
}

impl<'a> Reading<'a> {
    fn operand(&mut self, p: &mut Parser<'a>, slot: usize) -> Result<()> {
        if slot >= self.operands.len() {
            self.operands.resize(slot + 1, None);
            self.types.operands.resize(slot + 1, Type::NONE);
        }
        self.operands[slot] = Some(p.operand()?);
        Ok(())
    }

    fn set_type(&mut self, p: &mut Parser<'a>, slot: usize) -> Result<()> {
        let (start, ty) = (p.pos(), p.ty()?);
        *self.types.operands.get_mut(slot).ok_or_else(|| p.error_at(start, "there are more types than operands"))? = ty;
        Ok(())
    }

    fn piece(&mut self, p: &mut Parser<'a>, piece: Piece) -> Result<()> {
        match piece {
            Piece::Text(text) => expect(p, text)?,
            Piece::Operand(slot) => self.operand(p, slot)?,
            Piece::Operands(mut slot, mut before) => {
                while eat_before(p, before, "%") {
                    self.operand(p, slot)?;
                    (slot, before) = (slot + 1, ",");
                }
            }
            Piece::ClusterSize(slot, before) if eat_before(p, before, "cluster_size") => {
                parse_call(p, "cluster_size", |p| self.operand(p, slot))?;
            }
            Piece::StorageClass(slot) => {
                self.classes.push((slot, StorageClass(enums::parse(p, EnumKind::StorageClass)?)))
            }
            Piece::Attribute(name) => self.named.push((name, p.attr()?)),
            Piece::Enums(first, others) => {
                for (index, (name, kind)) in enums_of(self.row, Count::One).enumerate() {
                    expect(p, if index == 0 { first } else { others })?;
                    self.named.push((name, enums::parse_bracketed(p, kind)?));
                }
            }
            Piece::OptionalEnum => {
                if let Some((name, kind)) = enums_of(self.row, Count::Optional).next()
                    && (eat_before(p, ",", "<") || eat_before(p, ",", "#"))
                {
                    self.named.push((name, enums::parse_bracketed(p, kind)?));
                    self.alignment(p, ALIGNMENT)?;
                }
            }
            Piece::ImageOperands if p.eat("[") => {
                self.named.push((IMAGE_OPERANDS, enums::parse_attr(p, EnumKind::ImageOperands)?));
                p.expect("]")?;
            }
            Piece::OptionalComma => _ = p.eat(","),
            Piece::MemoryAccess(mask) if p.eat("[") => {
                self.named.push((mask, enums::parse_attr(p, EnumKind::MemoryAccess)?));
                self.alignment(p, alignment_of(mask))?;
                p.expect("]")?;
            }
            Piece::Dict => self.dict = p.attr_dict()?,
            Piece::ClusterSize(..) | Piece::ImageOperands | Piece::MemoryAccess(..) => {}
            _ => self.type_piece(p, piece)?,
        }
        Ok(())
    }

    fn alignment(&mut self, p: &mut Parser<'a>, name: &'static str) -> Result<()> {
        if p.eat(",") {
            self.named.push((name, parse_word(p)?));
        }
        Ok(())
    }

    fn type_piece(&mut self, p: &mut Parser<'a>, piece: Piece) -> Result<()> {
        let count = self.operands.len();
        match piece {
            Piece::TypeOf(slot) => self.set_type(p, slot)?,
            Piece::TypesFrom(first, before) => {
                for slot in first..count {
                    expect(p, if slot == first { before } else { "," })?;
                    self.set_type(p, slot)?;
                }
            }
            Piece::Pointee => {
                let pointee = p.ty()?;
                for &(slot, class) in &self.classes {
                    self.types.operands[slot] = PointerType::get(p.cx(), pointee, class);
                }
            }
            Piece::Result => self.types.result = p.ty()?,
            Piece::AllTypes if count == 0 && !p.at(":") => {}
            Piece::AllTypes => {
                p.expect(":")?;
                self.type_piece(p, Piece::TypesFrom(0, ""))?;
                if count == 0 || p.eat("->") {
                    self.types.result = p.ty()?;
                }
            }
            _ => {
                let (start, (operands, results)) = (p.pos(), p.function_type()?);
                if operands.len() != count || results.len() > 1 {
                    return Err(
                        p.error_at(start, format_args!("expected {count} operand types and at most one result type"))
                    );
                }
                self.types =
                    Types { operands: operands.into(), result: results.first().copied().unwrap_or(Type::NONE) };
            }
        }
        Ok(())
    }
}

/// Reads the token in a form's text, if it has one.
#[inline]
fn expect(p: &mut Parser<'_>, text: &str) -> Result<()> {
    match text.trim_ascii() {
        "" => Ok(()),
        token => p.expect(token),
    }
}

/// Reads the token in a form's text only if `next` follows it.
#[inline]
fn eat_before(p: &mut Parser<'_>, text: &str, next: &str) -> bool {
    let (start, token) = (p.pos(), text.trim_ascii());
    let is_next = (token.is_empty() || p.eat(token)) && p.at(next);
    if !is_next {
        p.reset(start);
    }
    is_next
}

/// An op that is being written.
struct Writing<'a> {
    cx: &'a Context,
    row: &'static Instruction,
    operands: &'a [Value],
    types: Types,
    attrs: Attr,
    /// The attributes that pieces other than the dictionary show.
    shown: SmallVec<[&'static str; 4]>,
    /// How many operands have been written.
    written: usize,
}

pub(super) fn print(p: &mut Printer<'_>, view: View<'_>, op: OpId) -> Option<()> {
    let (row, operands) = (row_of(view.def(op)), view.body().operands(op));
    let mut form = form(row);
    let result = view.results(op).next().map(|value| view.ty(value));
    let types = Types {
        operands: operands.iter().map(|&value| view.ty(value)).collect(),
        result: result.unwrap_or(Type::NONE),
    };
    if result == Some(Type::NONE) || types.operands.contains(&Type::NONE) {
        return None;
    }
    let mut op_text =
        Writing { cx: view.cx(), row, operands, types, attrs: view.attrs(op), shown: smallvec![], written: 0 };
    if !form.shows_all() && !op_text.is_settled_by(form) {
        form.types = form.types.first().map(|_| &[Piece::FunctionType])?;
    } else if row.kind == ops::INTEL_SUBGROUP_BLOCK_WRITE && is_written_before(view, operands[0], op) {
        form.head = &[Piece::Operands(0, " ")];
    }
    if op_text.attrs != Attr::EMPTY_DICT {
        form.head.iter().for_each(|&piece| op_text.note_attributes(piece));
    }
    form.head.iter().try_for_each(|&piece| op_text.piece(p, piece))?;
    if !form.types.is_empty() {
        p.text(" : ");
        form.types.iter().try_for_each(|&piece| op_text.piece(p, piece))?;
    }
    if !form.head.contains(&Piece::Dict) {
        op_text.piece(p, Piece::Dict)?;
    }
    (op_text.written == operands.len()).then_some(())
}

/// Whether a value that dominates `op` is sure to come before it in the text.
fn is_written_before(view: View<'_>, value: Value, op: OpId) -> bool {
    let block = view.defining_block(value);
    block == view.parent_block(op) || block == view.entry(view.root())
}

impl Writing<'_> {
    /// Whether a reader of this form arrives at the op's types.
    fn is_settled_by(&self, form: Form) -> bool {
        let (cx, actual) = (self.cx, &self.types.operands);
        let mut read = Types { operands: smallvec![Type::NONE; actual.len()], result: Type::NONE };
        let pointee = |ty: Type| match ty.params(cx, PointerType::MNEMONIC) {
            Some(&[pointee, _]) => pointee.as_type().filter(|pointee| pointee.as_function(cx).is_none()),
            _ => None,
        };
        for piece in form.pieces() {
            let slots = match piece {
                Piece::TypeOf(slot) => slot..slot + 1,
                Piece::TypesFrom(first, _) => first..actual.len(),
                Piece::StorageClass(slot) if pointee(actual[slot]).is_some_and(|ty| Some(ty) == pointee(actual[0])) => {
                    slot..slot + 1
                }
                Piece::Result => {
                    read.result = self.types.result;
                    continue;
                }
                _ => continue,
            };
            slots.filter(|&slot| slot < actual.len()).for_each(|slot| read.operands[slot] = actual[slot]);
        }
        // A function type would be taken for the whole signature.
        let first = actual.first().filter(|_| form.types != [Piece::Result]).unwrap_or(&self.types.result);
        first.as_function(cx).is_none()
            && read.complete(cx, self.row, self.attr("indices")).is_ok()
            && read == self.types
    }

    fn attr(&self, name: &str) -> Option<Attr> {
        self.attrs.get(self.cx, name)
    }

    fn note_attributes(&mut self, piece: Piece) {
        match piece {
            Piece::Attribute(name) => self.shown.push(name),
            Piece::Enums(..) => self.shown.extend(enums_of(self.row, Count::One).map(|(name, _)| name)),
            Piece::OptionalEnum => {
                if let Some((name, _)) = enums_of(self.row, Count::Optional).find(|(name, _)| self.attr(name).is_some())
                {
                    self.shown.extend([name, ALIGNMENT]);
                }
            }
            Piece::ImageOperands => self.shown.push(IMAGE_OPERANDS),
            Piece::MemoryAccess(mask) if self.attr(mask).is_some() => self.shown.extend([mask, alignment_of(mask)]),
            _ => {}
        }
    }

    fn operands(
        &mut self,
        p: &mut Printer<'_>,
        slots: std::ops::Range<usize>,
        [before, after]: [&str; 2],
    ) -> Option<()> {
        if !slots.is_empty() {
            self.written += slots.len();
            p.text(before).values(self.operands.get(slots)?).text(after);
        }
        Some(())
    }

    fn alignment(&self, p: &mut Printer<'_>, name: &str) -> Option<()> {
        if let Some(alignment) = self.attr(name) {
            p.text(", ").integer(as_i32(self.cx, alignment)?);
        }
        Some(())
    }

    fn piece(&mut self, p: &mut Printer<'_>, piece: Piece) -> Option<()> {
        let count = self.operands.len();
        match piece {
            Piece::Text(text) => _ = p.text(text),
            Piece::Operand(slot) => self.operands(p, slot..slot + 1, ["", ""])?,
            Piece::Operands(first, before) => self.operands(p, first..count, [before, ""])?,
            Piece::ClusterSize(slot, before) if slot < count => {
                self.operands(p.text(before), slot..slot + 1, ["cluster_size(", ")"])?
            }
            Piece::StorageClass(slot) => {
                enums::print(
                    p.text("\""),
                    EnumKind::StorageClass,
                    types::storage_class(self.cx, self.types.operands[slot])?.0,
                );
                p.text("\" ");
            }
            Piece::Attribute(name) => _ = p.attr(self.attr(name)?),
            Piece::Enums(first, others) => {
                for (index, (name, kind)) in enums_of(self.row, Count::One).enumerate() {
                    let attr = self.attr(name).filter(|&attr| enums::fits_brackets(self.cx, attr))?;
                    enums::print_bracketed(p.text(if index == 0 { first } else { others }), kind, attr);
                }
            }
            Piece::OptionalEnum => {
                if let Some((attr, kind)) =
                    enums_of(self.row, Count::Optional).find_map(|(name, kind)| Some((self.attr(name)?, kind)))
                {
                    enums::print_attr(p, kind, attr, [", <", ">"])?;
                    self.alignment(p, ALIGNMENT)?;
                }
            }
            Piece::ImageOperands if let Some(mask) = self.attr(IMAGE_OPERANDS) => {
                enums::print_attr(p, EnumKind::ImageOperands, mask, ["[\"", "\"]"])?;
            }
            Piece::OptionalComma => _ = p.text(", "),
            Piece::MemoryAccess(name) if let Some(mask) = self.attr(name) => {
                enums::print_attr(p, EnumKind::MemoryAccess, mask, [" [\"", "\""])?;
                self.alignment(p, alignment_of(name))?;
                p.text("]");
            }
            Piece::Dict => _ = p.attr_dict(self.attrs, &self.shown),
            Piece::ClusterSize(..) | Piece::ImageOperands | Piece::MemoryAccess(..) => {}
            _ => self.type_piece(p, piece)?,
        }
        Some(())
    }

    fn type_piece(&self, p: &mut Printer<'_>, piece: Piece) -> Option<()> {
        let Types { operands, result } = &self.types;
        let results = if *result == Type::NONE { &[] } else { std::slice::from_ref(result) };
        match piece {
            Piece::TypeOf(slot) => p.ty(*operands.get(slot)?),
            Piece::TypesFrom(first, _) if first >= operands.len() => p,
            Piece::TypesFrom(first, before) => p.text(before).types(operands[first..].iter().copied()),
            Piece::Pointee => p.ty(PointerType::of(self.cx, operands[0])?.pointee()),
            Piece::Result => p.ty(*results.first()?),
            Piece::AllTypes => match (&operands[..], results) {
                ([], []) => p,
                (only, []) | ([], only) => p.text(" : ").types(only.iter().copied()),
                _ => p.text(" : ").types(operands.iter().copied()).text(" -> ").ty(*result),
            },
            _ => p.function_type(operands, results),
        };
        Some(())
    }
}
