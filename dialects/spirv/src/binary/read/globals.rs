//! What module-level ids stand for: types, constants, strings and symbols. Each is worked out on first use.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use spirula::num::FloatKind;
use spirula::{Attr, AttrKind, Mnemonic, Name, Param, Type, TypeKind};

use super::meaning::{Global, Meaning};
use super::reader::{Entries, Reader};
use crate::binary::{self, Fault, Inst, Item, Words};
use crate::grammar::{Operand, OperandKind, Place, Set, opcode};
use crate::types::{self, Member, PointerType, StructType};
use crate::{FPEncoding, MAX_DEPTH, StorageClass, attrs, constant, keys, verify};

/// The widest integer that is read, as in LLVM.
const MAX_WIDTH: u32 = 1 << 23;
/// The most values in one constant. Parts can be shared, so a few words may stand for more than text can hold.
const MAX_CONSTANT_SIZE: u32 = 1 << 24;

pub(super) fn is_constant(number: u16) -> bool {
    matches!(
        number,
        opcode::ConstantTrue
            | opcode::ConstantFalse
            | opcode::Constant
            | opcode::ConstantComposite
            | opcode::ConstantCompositeReplicateEXT
            | opcode::ConstantNull
            | opcode::Undef
    )
}

impl<'a> Reader<'a> {
    pub(super) fn definition(&self, id: u32) -> Result<Inst<'a>, Fault> {
        match self.index.get(id).offset {
            0 => Err(format!("%{id} is not defined")),
            offset => Inst::at(self.words, offset as usize),
        }
    }

    /// Records what a module-level id means. Any thread that comes second has found the same.
    pub(super) fn bind(&self, id: u32, global: Global) {
        _ = self.index.globals[self.index.get(id).global as usize - 1].set(global);
    }

    /// What a module-level id means, if it has been read.
    #[inline]
    pub(super) fn known(&self, id: u32) -> Option<&'a Global> {
        self.index.globals.get((self.index.get(id).global as usize).wrapping_sub(1))?.get()
    }

    #[inline(always)]
    pub(super) fn meaning(&mut self, id: u32) -> Result<Meaning, Fault> {
        let global = match self.known(id) {
            Some(&global) => global,
            None => self.read_global(id)?,
        };
        self.deepest_part = self.deepest_part.max(global.depth);
        Ok(global.meaning)
    }

    #[cold]
    fn read_global(&mut self, id: u32) -> Result<Global, Fault> {
        if let Some(declared) = self.open_structs.get_mut(&id) {
            let ty = *declared.get_or_insert_with(|| StructType::declare(self.cx));
            return Ok(Global::leaf(Meaning::Type(ty)));
        }
        let inst = self.definition(id)?;
        let too_deep = || format!("%{id} contains itself, or nests more than {MAX_DEPTH} levels deep");
        if self.open_globals == MAX_DEPTH {
            return Err(self.past_limit(too_deep()));
        }
        let outer = (self.at, std::mem::take(&mut self.deepest_part));
        self.open_globals += 1;
        let mut operands = inst.operands;
        let offset = self.index.get(id).offset as usize;
        let misplaced = || Err(format!("%{id}, an {}, cannot be used here", inst.row.khronos_name));
        let meaning = match inst.row.opcode {
            _ if self.index.get(id).global == 0 => return misplaced(),
            opcode::String => Meaning::String(self.string_attr(operands.bytes()?)),
            opcode::ExtInstImport => {
                let name = operands.string()?;
                Meaning::Import(self.cx.name(&name), Set::named(&name))
            }
            opcode::GraphConstantARM => Meaning::GraphConstant,
            _ if inst.row.place == Place::Type => {
                self.at = offset;
                Meaning::Type(self.read_type(inst)?)
            }
            number if is_constant(number) => {
                self.at = offset;
                let ty = self.ty(inst.ty)?;
                Meaning::Constant(self.read_constant(inst, ty)?, ty)
            }
            _ => return misplaced(),
        };
        let depth = self.deepest_part + 1;
        if depth > MAX_DEPTH {
            return Err(self.past_limit(too_deep()));
        }
        self.open_globals -= 1;
        (self.at, self.deepest_part) = outer;
        let global = Global { meaning, depth, size: self.constant_size(inst)? };
        self.bind(id, global);
        Ok(global)
    }

    /// The size of a constant whose parts have been read; 1 for anything else.
    pub(super) fn constant_size(&mut self, inst: Inst) -> Result<u32, Fault> {
        if !matches!(
            inst.row.opcode,
            opcode::ConstantComposite | opcode::SpecConstantComposite | opcode::ConstantCompositeReplicateEXT
        ) {
            return Ok(1);
        }
        let sizes = self.constituents(inst)?.into_iter().filter_map(|id| self.known(id)).map(|part| part.size);
        let size = sizes.fold(0, u32::saturating_add);
        if size > MAX_CONSTANT_SIZE {
            return Err(
                self.past_limit(format!("the constant %{} holds more than {MAX_CONSTANT_SIZE} values", inst.id))
            );
        }
        Ok(size)
    }

    #[inline(always)]
    pub(super) fn ty(&mut self, id: u32) -> Result<Type, Fault> {
        #[cold]
        fn no_type(id: u32) -> Fault {
            format!("%{id} is not a type")
        }
        if let Meaning::Type(ty) = self.meaning(id)? { Ok(ty) } else { Err(no_type(id)) }
    }

    pub(super) fn symbol(&mut self, id: u32) -> Result<Attr, Fault> {
        let Meaning::Symbol(name) = self.meaning(id)? else { return Err(format!("%{id} is no function or variable")) };
        Ok(self.cx.symbol_attr(name))
    }

    /// The text of an `OpString`.
    pub(super) fn string(&mut self, id: u32) -> Result<Name, Fault> {
        let Meaning::String(text) = self.meaning(id)? else { return Err(format!("%{id} is not a string")) };
        Ok(match text.kind(self.cx) {
            AttrKind::String(name) => *name,
            _ => self.cx.name(&self.definition(id)?.operands.string()?),
        })
    }

    /// The name of an imported set, and its table.
    pub(super) fn import(&mut self, id: u32) -> Result<(Name, Option<Set>), Fault> {
        let Meaning::Import(name, set) = self.meaning(id)? else { return Err(format!("%{id} is not an imported set")) };
        Ok((name, set))
    }

    /// The attribute that refers to a module-level id.
    pub(super) fn reference(&mut self, id: u32) -> Result<Attr, Fault> {
        Ok(match self.meaning(id)? {
            Meaning::Type(ty) => self.cx.type_attr(ty),
            Meaning::Constant(value, ty) => constant::reference(self.cx, value, ty),
            Meaning::Symbol(name) => self.cx.symbol_attr(name),
            Meaning::String(text) => text,
            _ => return Err(format!("%{id} cannot be used here")),
        })
    }

    pub(super) fn string_attr(&self, bytes: Vec<u8>) -> Attr {
        match String::from_utf8(bytes) {
            Ok(text) => self.cx.string_attr(&text),
            Err(error) => self.cx.attr(AttrKind::Bytes(error.into_bytes().into())),
        }
    }

    /// The attribute of one operand; that of an id is a reference.
    pub(super) fn argument(&mut self, item: Item) -> Result<Attr, Fault> {
        Ok(match item {
            Item::Id(id) => self.reference(id)?,
            Item::Enum(kind, value) => kind.attr(self.cx, value),
            Item::Integer(word) => attrs::word(self.cx, word),
            Item::Float(bits) => constant::from_bytes(self.cx, Type::F32, &bits.to_le_bytes()).ok_or("a bad float")?,
            Item::String(bytes) => self.string_attr(bytes),
        })
    }

    /// The attributes of all the remaining operands.
    pub(super) fn arguments(&mut self, grammar: &[Operand], mut words: Words) -> Result<SmallVec<[Attr; 4]>, Fault> {
        let mut arguments = SmallVec::new();
        words.operands(grammar, &mut |item| self.argument(item).map(|argument| arguments.push(argument)))?;
        words.finish()?;
        Ok(arguments)
    }

    /// The operands of a struct or composite, with those of the instructions that continue it.
    pub(super) fn constituents(&self, inst: Inst) -> Result<Vec<u32>, Fault> {
        let (mut ids, mut end) = (inst.operands.0.to_vec(), inst.end);
        while end < self.words.len() && Some(self.words[end] as u16) == binary::continuation(inst.row.opcode) {
            let next = Inst::at(self.words, end)?;
            ids.extend(next.operands.0);
            end = next.end;
        }
        Ok(ids)
    }

    fn read_type(&mut self, inst: Inst) -> Result<Type, Fault> {
        let (cx, mut operands) = (self.cx, inst.operands);
        let ty = match inst.row.opcode {
            opcode::TypeStruct => return self.read_struct(inst),
            opcode::TypeVoid => Type::NONE,
            opcode::TypeBool => Type::I1,
            opcode::TypeInt => match (operands.word()?, operands.word()?) {
                (width @ 1..=MAX_WIDTH, signed @ 0..=1) => types::integer(cx, width, signed == 1),
                (width, signed) => return Err(format!("no integer has width {width} and signedness {signed}")),
            },
            opcode::TypeFloat => cx.ty(TypeKind::Float(float_kind(operands.word()?, operands.word().ok())?)),
            opcode::TypeVector => match (self.ty(operands.word()?)?, operands.word()?) {
                (element, lanes @ 1..)
                    if element.bit_width(cx).is_some() || types::storage_class(cx, element).is_some() =>
                {
                    cx.vector_type(&[lanes.into()], element)
                }
                _ => return Err("a vector has one or more scalars".into()),
            },
            opcode::TypeFunction => {
                let result = [self.ty(operands.word()?)?];
                let inputs = operands.rest().iter().map(|&id| self.ty(id)).collect::<Result<Vec<_>, _>>()?;
                cx.function_type(&inputs, if result == [Type::NONE] { &[] } else { &result })
            }
            opcode::TypePointer => {
                let class = StorageClass(operands.word()?);
                PointerType::get(cx, self.ty(operands.word()?)?, class)
            }
            number => {
                let params = self.type_params(inst.row.operands, &mut operands)?;
                let tensor = (number == opcode::TypeTensorARM).then(|| self.tensor(&params)).flatten();
                tensor.unwrap_or_else(|| cx.dialect_type(Mnemonic::named(inst.row.name), &params))
            }
        };
        operands.finish()?;
        verify::check_type(cx, ty)?;
        if !matches!(ty.kind(cx), TypeKind::Dialect(_)) || self.index.get(inst.id).notes == 0 {
            return Ok(ty);
        }
        let mut entries = Entries::new();
        self.annotate(inst.id, &mut entries, |_| false)?;
        Ok(types::with_decorations(cx, ty, cx.dict_attr(entries).with(cx, keys::NAME, None)))
    }

    fn type_params(&mut self, grammar: &[Operand], operands: &mut Words) -> Result<Vec<Param>, Fault> {
        let mut params = Vec::new();
        operands.operands(grammar, &mut |item| {
            params.push(match item {
                Item::Id(id) => types::id_param(self.cx, self.reference(id)?),
                Item::Integer(word) => Param::Int(word.into()),
                Item::String(text) => self.cx.name(&String::from_utf8_lossy(&text)).into(),
                other => self.argument(other)?.into(),
            });
            Ok(())
        })?;
        for (operand, param) in grammar.iter().zip(&params) {
            let is_type = matches!(param, Param::Type(_));
            if operand.is_type() && !is_type {
                return Err(format!("`{}` must be a type", operand.name));
            }
            if is_type && matches!(operand.kind, OperandKind::EnumId(_)) {
                return Err(format!("`{}` must be a constant, not a type", operand.name));
            }
        }
        Ok(params)
    }

    /// MLIR's form of a tensor, if it can say all that these operands do.
    fn tensor(&self, params: &[Param]) -> Option<Type> {
        let cx = self.cx;
        let dimensions: Vec<_> = match *params.get(1..)? {
            [] => Vec::new(),
            [Param::Int(rank @ 1..=64)] => vec![Param::Int(-1); rank as usize],
            [Param::Int(rank), Param::Attr(shape)] => {
                let (sizes, ty) = constant::dereference(cx, shape)?;
                let sizes = sizes.as_array(cx).filter(|_| ty == types::ArrayType::get(cx, Type::I32, rank as u32))?;
                sizes.iter().map(|size| size.as_int(cx).filter(|&n| n > 0).map(Param::Int)).collect::<Option<_>>()?
            }
            _ => return None,
        };
        Some(cx.dialect_type(types::TENSOR, &[&params[..1], &dimensions].concat()))
    }

    fn read_struct(&mut self, inst: Inst) -> Result<Type, Fault> {
        let cx = self.cx;
        let identifier = self.struct_names.claim(cx, self.name_of(inst.id)?.as_deref());
        self.open_structs.insert(inst.id, None);
        let mut members = Vec::new();
        for id in self.constituents(inst)? {
            if self.index.get(id).offset >= self.at as u32 && self.definition(id)?.row.opcode == opcode::TypeStruct {
                return Err(format!("the member type %{id} is not declared before this struct"));
            }
            let ty = self.ty(id)?;
            verify::check_element(cx, ty)?;
            members.push(Member::new(ty));
        }
        let mut decorations = Attr::EMPTY_DICT;
        for annotations in self.annotations(inst.id)?.chunk_by(|a, b| a.member == b.member) {
            let mut entries = Entries::new();
            self.push_entries(annotations, &mut entries, |_| false);
            if let Some(member) = annotations[0].member {
                let missing = || format!("member {member} is named or decorated, but does not exist");
                members.get_mut(member as usize).ok_or_else(missing)?.decorations = cx.dict_attr(entries);
            } else {
                self.drop_implied_name(identifier, &mut entries);
                decorations = cx.dict_attr(entries);
            }
        }
        // As in the text, every struct of a cycle is a declared type, not only the one that the cycle was entered at.
        let declared = self.open_structs.remove(&inst.id).flatten();
        Ok(match declared.or_else(|| self.reach_open_struct(&members).then(|| StructType::declare(cx))) {
            Some(declared) => {
                StructType::define(cx, declared, cx.str(identifier), &members, decorations);
                declared
            }
            _ => StructType::get(cx, cx.str(identifier), &members, decorations),
        })
    }

    /// Whether these members lead to a struct that is still being read.
    fn reach_open_struct(&mut self, members: &[Member]) -> bool {
        if self.open_structs.values().all(Option::is_none) {
            return false;
        }
        let (mut pending, mut seen) = (Vec::from_iter(members.iter().map(|member| member.ty)), FxHashSet::default());
        while let Some(ty) = pending.pop() {
            match ty.kind(self.cx) {
                _ if self.closed_types.contains(&ty) || !seen.insert(ty) => {}
                TypeKind::Dialect(parametric) if parametric.is_declared() && parametric.params().is_empty() => {
                    return true;
                }
                TypeKind::Dialect(parametric) => pending.extend(parametric.params().iter().filter_map(|p| p.as_type())),
                TypeKind::Function(inputs, results) => pending.extend(inputs.iter().chain(results)),
                _ => {}
            }
        }
        self.closed_types.extend(seen);
        false
    }

    /// The value of a constant, or the default of a scalar specialization constant.
    pub(super) fn read_constant(&mut self, inst: Inst, ty: Type) -> Result<Attr, Fault> {
        let (cx, mut operands) = (self.cx, inst.operands);
        let value = match inst.row.opcode {
            opcode::ConstantTrue | opcode::SpecConstantTrue if ty == Type::I1 => Attr::TRUE,
            opcode::ConstantFalse | opcode::SpecConstantFalse if ty == Type::I1 => Attr::FALSE,
            opcode::Constant | opcode::SpecConstant if ty != Type::I1 => self.number(ty, &mut operands)?,
            opcode::ConstantNull => constant::null(cx),
            opcode::Undef => constant::undef(cx),
            opcode::ConstantCompositeReplicateEXT => constant::replicate(cx, self.element(operands.word()?, ty, 0)?),
            opcode::ConstantComposite => {
                let ids = self.constituents(inst)?;
                if let Some(count) = types::element_count(cx, ty).filter(|&count| count != ids.len()) {
                    return Err(format!("its type has {count} elements, not {}", ids.len()));
                }
                let elements = ids.iter().enumerate().map(|(index, &id)| self.element(id, ty, index));
                return Ok(constant::composite(cx, ty, &elements.collect::<Result<Vec<_>, _>>()?));
            }
            _ => return Err(format!("its type cannot be {}", cx.display(ty))),
        };
        operands.finish()?;
        Ok(value)
    }

    /// A literal number of type `ty`.
    pub(super) fn number(&self, ty: Type, operands: &mut Words) -> Result<Attr, Fault> {
        let not_a_number = || format!("{} is not a type of number", self.cx.display(ty));
        let words = operands.take(ty.bit_width(self.cx).ok_or_else(not_a_number)?.div_ceil(32) as usize)?;
        let bytes: SmallVec<[u8; 8]> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        constant::from_bytes(self.cx, ty, &bytes).ok_or_else(not_a_number)
    }

    fn element(&mut self, id: u32, composite: Type, index: usize) -> Result<Attr, Fault> {
        match self.meaning(id)? {
            Meaning::Symbol(name) => Ok(self.cx.symbol_attr(name)),
            Meaning::Constant(value, ty) if types::element(self.cx, composite, index) == Some(ty) => Ok(value),
            _ => Err(format!("%{id} is not a constant of the type of element {index}")),
        }
    }
}

pub(crate) fn float_kind(width: u32, encoding: Option<u32>) -> Result<FloatKind, Fault> {
    let kind = match encoding {
        None => {
            [FloatKind::F16, FloatKind::F32, FloatKind::F64, FloatKind::F128].into_iter().find(|k| k.width() == width)
        }
        Some(number) if FPEncoding(number) == FPEncoding::MXInt8EXT => {
            return Err("we lack the fixed-point type MXInt8EXT".into());
        }
        Some(number) => types::FLOAT_ENCODINGS.iter().find(|pair| pair.1 == FPEncoding(number)).map(|pair| pair.0),
    };
    kind.filter(|kind| kind.width() == width).ok_or_else(|| format!("no float of {width} bits has this encoding"))
}
