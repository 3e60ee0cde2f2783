//! Constant data as bytes, and the addresses that constants hold.

use spirula::{Attr, AttrKind, Body, Name, OpId, Param, Rewriter, Type};
use spirula_spirv::{PointerType, attrs, constant, grammar, keys, ops, types};

use crate::build::{address_of, attr_as_int, bitcast, offset_by, resize};
use crate::module::{named_by, ops_of};
use crate::sizes::Sizes;

/// The most bytes that one constant may have.
const MAX_BYTES: u64 = 1 << 26;
/// How many casts and access chains one constant address may be made of.
const MAX_STEPS: usize = 64;

/// A place in a global variable.
#[derive(Clone, Copy)]
pub(crate) struct Address {
    pub variable: Name,
    pub offset: i64,
}

/// The contents of a variable. Where it holds an address, its bytes are zero.
#[derive(Clone, Default)]
pub(crate) struct Data {
    pub bytes: Vec<u8>,
    pub addresses: Vec<(usize, Address)>,
}

impl Data {
    /// What a global variable holds at first, or why that is not known.
    pub(crate) fn of(module: &Body, sizes: &Sizes, global: OpId) -> Result<Data, &'static str> {
        let cx = module.cx();
        let initializer = module.attr(global, "initializer").ok_or("has no initializer")?;
        let content = crate::module::global_type(module, global).ok_or("is no variable")?.pointee();
        let size = sizes.size(content).filter(|&size| size <= MAX_BYTES).ok_or("is over 64 MiB, or has no size")?;
        let mut data = Data { bytes: vec![0; size as usize], addresses: Vec::new() };
        let value = constant::dereference(cx, initializer).map_or(initializer, |(value, _)| value);
        data.write(module, sizes, value, content, 0).ok_or("has an initializer that is neither data nor an address")?;
        Ok(data)
    }

    fn write(&mut self, module: &Body, sizes: &Sizes, mut value: Attr, ty: Type, at: usize) -> Option<()> {
        let cx = module.cx();
        if let Some(symbol) = value.as_symbol(cx) {
            let op = module.symbol(symbol)?;
            value = match module.kind(op) {
                ops::GLOBAL_CONSTANT => module.attr(op, keys::VALUE)?,
                ops::SPEC_CONSTANT_COMPOSITE => module.attr(op, "constituents")?,
                _ if sizes.size(ty) != sizes.size(sizes.address) => return None,
                _ => {
                    return constant_address(module, sizes, op)
                        .map(|address| self.addresses.extend(address.map(|a| (at, a))));
                }
            };
        }
        let mut bytes = Vec::new();
        match value.kind(cx) {
            AttrKind::Int(number, _) => number.write_le_bytes(&mut bytes),
            AttrKind::Float(number, _) => {
                bytes.extend(&number.bits().to_le_bytes()[..number.kind().width().div_ceil(8) as usize])
            }
            _ if value == constant::null(cx) || value == constant::undef(cx) || sizes.size(ty)? == 0 => {}
            _ => {
                for index in 0..types::element_count(cx, ty)? {
                    let (part, offset) = sizes.element(ty, index as i64)?;
                    let element = constant::element(cx, value, ty, index)?;
                    let element = constant::dereference(cx, element).map_or(element, |(value, _)| value);
                    self.write(module, sizes, element, part, at + offset as usize)?;
                }
            }
        }
        self.bytes.get_mut(at..at + bytes.len())?.copy_from_slice(&bytes);
        Some(())
    }
}

/// The address that a global variable or a `spirv.SpecConstantOp` stands for. The inner `None` is null.
fn constant_address(module: &Body, sizes: &Sizes, mut op: OpId) -> Option<Option<Address>> {
    let cx = module.cx();
    let type_of = |op| module.attr(op, keys::TYPE)?.as_type(cx);
    let mut offset = 0_i64;
    for _ in 0..MAX_STEPS {
        if module.kind(op) == ops::GLOBAL_VARIABLE {
            return Some(Some(Address { variable: module.symbol_name(op)?, offset }));
        }
        let &[Param::Int(opcode)] = module.attr(op, "opcode")?.params(cx, attrs::OPCODE)? else { return None };
        let (&base, indices) = module.attr(op, keys::ARGUMENTS)?.as_array(cx)?.split_first()?;
        let Some(source) = base.as_symbol(cx).and_then(|name| module.symbol(name)) else {
            return (attr_as_int(cx, constant::dereference(cx, base)?.0)? == 0 && offset == 0 && indices.is_empty())
                .then_some(None);
        };
        let number = |&index: &Attr| attr_as_int(cx, constant::dereference(cx, index)?.0);
        let mut indices = indices.iter().map(number).collect::<Option<Vec<i64>>>()?;
        match grammar::Set::Core.instruction(opcode as u32)?.kind {
            ops::BITCAST | ops::PTR_CAST_TO_GENERIC | ops::GENERIC_CAST_TO_PTR | ops::CONVERT_PTR_TO_U => {}
            kind @ (ops::PTR_ACCESS_CHAIN
            | ops::IN_BOUNDS_PTR_ACCESS_CHAIN
            | ops::ACCESS_CHAIN
            | ops::IN_BOUNDS_ACCESS_CHAIN) => {
                let mut ty = PointerType::of(cx, type_of(source)?)?.pointee();
                if matches!(kind, ops::PTR_ACCESS_CHAIN | ops::IN_BOUNDS_PTR_ACCESS_CHAIN) && !indices.is_empty() {
                    offset = offset.wrapping_add(indices.remove(0).wrapping_mul(sizes.size(ty)? as i64));
                }
                // clang writes a byte offset as if it were the index of an element.
                if PointerType::of(cx, type_of(op)?)?.pointee() == Type::I8 {
                    offset = offset.wrapping_add(indices.pop().unwrap_or(0));
                }
                for index in indices {
                    let (element, at) = sizes.element(ty, index)?;
                    (ty, offset) = (element, offset.wrapping_add(at));
                }
            }
            _ => return None,
        }
        op = source;
    }
    None
}

/// Makes instructions of the constant addresses that a function refers to.
pub(crate) fn expand_constant_addresses(rw: &mut Rewriter, sizes: &Sizes) {
    let cx = rw.cx();
    for op in ops_of(rw, ops::REFERENCE_OF) {
        let resolved = named_by(rw.view(), op, keys::SPEC_CONST).and_then(|(module, named)| {
            let Some(address) = constant_address(module, sizes, named)? else { return Some(None) };
            Some(Some((address, module.attr(module.symbol(address.variable)?, keys::TYPE)?.as_type(cx)?)))
        });
        let (Some(resolved), ty) = (resolved, rw.ty(rw.result(op, 0))) else { continue };
        rw.before(op);
        let value = match resolved {
            None => crate::build::null(rw, ty),
            Some((address, variable_type)) => {
                let variable = address_of(rw, address.variable, variable_type);
                let pointer = offset_by(rw, variable, address.offset, Type::I8);
                if ty.int_width(cx).is_some() {
                    let number = rw.emit(ops::CONVERT_PTR_TO_U, &[pointer], sizes.address);
                    resize(rw, number, ty)
                } else {
                    bitcast(rw, pointer, ty)
                }
            }
        };
        rw.replace(op, &[value]);
    }
}
