//! The syntax of the dialect's types other than structs: `<parameters, stride=4, {decorations}>`.

use smallvec::{SmallVec, smallvec};
use spirula::text::{Enum, Parser, Printer};
use spirula::{Attr, Context, DYNAMIC, Mnemonic, Param, ParametricDef, Result, Type};

use super::{as_i32, enums, parse_argument, structs};
use crate::grammar::{self, Count, EnumKind, Instruction, OperandKind, Place, Set};
use crate::types::{TENSOR, id_param, split_decorations};
use crate::{ArrayType, CooperativeMatrixType, ImageType, MatrixType, PointerType, StructType, attrs, verify};

/// How one parameter is written.
#[derive(Clone, Copy)]
enum Slot {
    Type,
    /// A number, a string, a type or a reference.
    Any,
    /// An enum attribute.
    Enum(EnumKind),
    /// A number that stands for an enumerant, or a reference.
    EnumId(EnumKind),
    /// A number that has MLIR's keywords.
    Keyword(&'static Enum),
}

static DEPTH: Enum = Enum::new(&[("NoDepth", 0), ("IsDepth", 1), ("DepthUnknown", 2)]);
static ARRAYED: Enum = Enum::new(&[("NonArrayed", 0), ("Arrayed", 1)]);
static SAMPLING: Enum = Enum::new(&[("SingleSampled", 0), ("MultiSampled", 1)]);
static SAMPLER: Enum = Enum::new(&[("SamplerUnknown", 0), ("NeedSampler", 1), ("NoSampler", 2)]);

/// The parameters of a type, in their order.
struct Layout {
    slots: SmallVec<[Slot; 8]>,
    /// How many must be there.
    required: usize,
    /// Whether the last may be repeated.
    repeats: bool,
    /// Which are written first, as dimensions of the element type, and what follows each of those.
    dimensions: (&'static [usize], &'static str),
}

impl Layout {
    fn of(row: &Instruction) -> Self {
        let fixed = |slots: &[Slot], dimensions| Self {
            slots: slots.into(),
            required: slots.len(),
            repeats: false,
            dimensions,
        };
        let scope = Slot::EnumId(EnumKind::Scope);
        let usage = Slot::EnumId(EnumKind::CooperativeMatrixUse);
        match Mnemonic::named(row.name) {
            PointerType::MNEMONIC => return fixed(&[Slot::Type, Slot::Enum(EnumKind::StorageClass)], (&[], "")),
            ArrayType::MNEMONIC | MatrixType::MNEMONIC => return fixed(&[Slot::Type, Slot::Any], (&[1], " x ")),
            CooperativeMatrixType::MNEMONIC => {
                return fixed(&[Slot::Type, scope, Slot::Any, Slot::Any, usage], (&[2, 3], "x"));
            }
            _ => {}
        }
        let slot = |operand: &grammar::Operand| match (operand.kind, operand.name) {
            (OperandKind::Enum(kind), _) => Slot::Enum(kind),
            (OperandKind::EnumId(kind), _) => Slot::EnumId(kind),
            (_, "depth") => Slot::Keyword(&DEPTH),
            (_, "arrayed") => Slot::Keyword(&ARRAYED),
            (_, "ms") => Slot::Keyword(&SAMPLING),
            (_, "sampled") => Slot::Keyword(&SAMPLER),
            _ if operand.is_type() => Slot::Type,
            _ => Slot::Any,
        };
        Self {
            slots: row.operands.iter().map(slot).collect(),
            required: row.operands.iter().filter(|operand| operand.count == Count::One).count(),
            repeats: row.operands.last().is_some_and(|last| last.count == Count::Many),
            dimensions: (&[], ""),
        }
    }

    fn slot(&self, index: usize) -> Option<Slot> {
        self.slots.get(index).or(self.slots.last().filter(|_| self.repeats)).copied()
    }
}

pub(super) fn definitions() -> impl Iterator<Item = ParametricDef> {
    use grammar::opcode::{TypeBool, TypeFloat, TypeFunction, TypeInt, TypeVector, TypeVoid};
    let rows = Set::Core.instructions().iter().filter(|row| row.place == Place::Type);
    let rows =
        rows.filter(|row| ![TypeVoid, TypeBool, TypeInt, TypeFloat, TypeVector, TypeFunction].contains(&row.opcode));
    let definitions = rows.map(|row| {
        let def = ParametricDef::new(row.name).type_syntax(|p| parse(p, row), |p, ty| print(p, row, ty));
        match Mnemonic::named(row.name) {
            StructType::MNEMONIC => {
                ParametricDef::new(row.name).type_syntax(structs::parse, structs::print).alias(structs::alias)
            }
            PointerType::MNEMONIC => def.enum_params(const { &[(1, Mnemonic::named("spirv.storage_class"))] }),
            ImageType::MNEMONIC => def.enum_params(
                const { &[(1, Mnemonic::named("spirv.dim")), (6, Mnemonic::named("spirv.image_format"))] },
            ),
            CooperativeMatrixType::MNEMONIC => def.shaped(matrix_shape),
            _ => def,
        }
    });
    definitions
        .chain([ParametricDef::new("spirv.arm.tensor").type_syntax(parse_tensor, print_tensor).shaped(tensor_shape)])
}

fn parse(p: &mut Parser<'_>, row: &Instruction) -> Result<Type> {
    let start = p.pos();
    let layout = Layout::of(row);
    let mut params: SmallVec<[Param; 8]> = smallvec![];
    if layout.required > 0 || p.at("<") {
        p.expect("<")?;
        let dimensions: SmallVec<[_; 2]> =
            layout.dimensions.0.iter().map(|_| parse_dimension(p)).collect::<Result<_>>()?;
        let mut dimensions = dimensions.into_iter();
        let mut is_first = true;
        while let Some(slot) = layout.slot(params.len()) {
            if layout.dimensions.0.contains(&params.len()) {
                params.extend(dimensions.next());
                continue;
            }
            let before = p.pos();
            if params.len() < layout.required && !is_first {
                p.expect(",")?;
            } else if params.len() >= layout.required && (!is_first && !p.eat(",") || at_decorations(p)) {
                p.reset(before);
                break;
            }
            params.push(parse_slot(p, slot)?);
            is_first = false;
        }
        if is_first || p.eat(",") {
            params.extend(parse_decorations(p)?);
        }
        p.expect(">")?;
    }
    checked(p, start, Mnemonic::named(row.name), &params)
}

fn checked(p: &Parser<'_>, start: usize, mnemonic: Mnemonic, params: &[Param]) -> Result<Type> {
    let ty = p.cx().dialect_type(mnemonic, params);
    verify::check_type(p.cx(), ty).map(|()| ty).map_err(|why| p.error_at(start, why))
}

fn print(p: &mut Printer<'_>, row: &Instruction, ty: Type) {
    let cx = p.cx();
    let layout = Layout::of(row);
    let all = ty.params(cx, Mnemonic::named(row.name)).unwrap_or_default();
    if all.is_empty() {
        return;
    }
    let ((params, decorations), (dimensions, times)) = (split_decorations(cx, all), layout.dimensions);
    p.text("<");
    for &dimension in dimensions.iter().filter_map(|&index| params.get(index)) {
        print_slot(p, Slot::Any, dimension);
        p.text(if dimension.as_int().is_some() { times } else { " x " });
    }
    let others = params.iter().enumerate().filter(|(index, _)| !dimensions.contains(index));
    p.separated(others, |p, (index, &param)| print_slot(p, layout.slot(index).unwrap_or(Slot::Any), param));
    print_decorations(p, decorations, if params.is_empty() { "" } else { ", " });
    p.text(">");
}

/// `4 x`, `@length x` or `4 : si32 x`
fn parse_dimension(p: &mut Parser<'_>) -> Result<Param> {
    let start = p.pos();
    if let Ok(Some(size)) = p.dimension() {
        let size = u32::try_from(size).map_err(|_| p.error_at(start, "expected a size of at most 32 bits"))?;
        return Ok(Param::Int(size.into()));
    }
    p.reset(start);
    if p.at_type() {
        return Err(p.error("expected a size, as in '4 x f32'"));
    }
    let size = id_param(p.cx(), parse_argument(p)?);
    p.expect("x").map(|()| size)
}

fn parse_slot(p: &mut Parser<'_>, slot: Slot) -> Result<Param> {
    Ok(match slot {
        Slot::Type => p.ty()?.into(),
        Slot::Enum(kind) => enums::parse_attr(p, kind)?.into(),
        _ if p.at("\"") => p.cx().name(&p.string()?).into(),
        Slot::EnumId(kind) if !(p.at_integer() || p.at("@") || p.at("#")) => Param::Int(enums::parse(p, kind)?.into()),
        Slot::Keyword(cases) if !p.at_integer() => {
            let start = p.pos();
            let keyword = p.keyword()?;
            Param::Int(
                cases.value(keyword).ok_or_else(|| p.error_at(start, format_args!("unknown keyword '{keyword}'")))?,
            )
        }
        _ => id_param(p.cx(), parse_argument(p)?),
    })
}

fn print_slot(p: &mut Printer<'_>, slot: Slot, param: Param) {
    match (slot, param) {
        (Slot::Enum(kind), Param::Attr(attr)) if enums::print_attr(p, kind, attr, ["", ""]).is_some() => {}
        (Slot::EnumId(kind), Param::Int(value)) => enums::print(p, kind, value as u32),
        (Slot::Keyword(cases), Param::Int(value)) if let Some(keyword) = cases.keyword(value) => _ = p.text(keyword),
        (_, Param::Type(ty)) => _ = p.ty(ty),
        (_, Param::Attr(attr)) => _ = p.attr(attr),
        (_, Param::Name(text)) => _ = p.string(p.cx().str(text)),
        _ => _ = p.integer(param.as_int().unwrap_or_default()),
    }
}

fn at_decorations(p: &Parser<'_>) -> bool {
    p.at("stride") || p.at("{")
}

/// `stride=4`, `{decorations}` or both.
fn parse_decorations(p: &mut Parser<'_>) -> Result<Option<Param>> {
    let mut stride = None;
    if p.eat("stride") {
        p.expect("=")?;
        let start = p.pos();
        let bytes = p.integer::<u32>()?;
        stride = Some(
            Some(bytes)
                .filter(|&bytes| bytes > 0)
                .ok_or_else(|| p.error_at(start, "ArrayStride must be greater than zero"))?,
        );
    }
    let mut dict = Attr::EMPTY_DICT;
    if stride.is_none() || p.eat(",") {
        dict = if p.at("{") {
            p.attr_dict()?
        } else {
            return Err(p.error("expected 'stride=' or a dictionary of decorations"));
        };
    }
    if let Some(stride) = stride {
        dict = dict.with(p.cx(), "array_stride", attrs::word(p.cx(), stride));
    }
    Ok((dict != Attr::EMPTY_DICT).then_some(dict.into()))
}

fn print_decorations(p: &mut Printer<'_>, mut dict: Attr, mut separator: &str) {
    let cx = p.cx();
    if let Some(stride) =
        dict.get(cx, "array_stride").and_then(|stride| as_i32(cx, stride)).filter(|&stride| stride != 0)
    {
        p.text(separator).text("stride=").integer(stride as u32);
        (dict, separator) = (dict.with(cx, "array_stride", None), ", ");
    }
    if dict != Attr::EMPTY_DICT {
        p.text(separator).attr(dict);
    }
}

fn matrix_shape(cx: &Context, ty: Type) -> Option<(Vec<i64>, Type)> {
    let matrix = CooperativeMatrixType::of(cx, ty)?;
    Some((vec![matrix.rows()?.into(), matrix.columns()?.into()], matrix.element()))
}

fn tensor_shape(cx: &Context, ty: Type) -> Option<(Vec<i64>, Type)> {
    let (element, sizes) = split_decorations(cx, ty.params(cx, TENSOR)?).0.split_first()?;
    let size = |size: &Param| size.as_int().map(|size| if size < 0 { DYNAMIC } else { size });
    Some((sizes.iter().map(size).collect::<Option<_>>()?, element.as_type()?))
}

/// `<2x3xi8>`, `<?x?xi8>` or `<*xi8>`
fn parse_tensor(p: &mut Parser<'_>) -> Result<Type> {
    let start = p.pos();
    let mut params = vec![Param::Int(0)];
    p.expect("<")?;
    let is_unranked = p.eat("*");
    if is_unranked {
        p.times()?;
    }
    while !is_unranked && let Some(size) = p.dimension()? {
        params.push(Param::Int(size.max(-1)));
    }
    if !is_unranked && params.len() == 1 {
        return Err(p.error("expected a dimension, or '*' for an unknown rank"));
    }
    params[0] = p.ty()?.into();
    if p.eat(",") {
        params.extend(parse_decorations(p)?);
    }
    p.expect(">")?;
    checked(p, start, TENSOR, &params)
}

fn print_tensor(p: &mut Printer<'_>, ty: Type) {
    let Some((sizes, element)) = tensor_shape(p.cx(), ty) else { return };
    p.text(if sizes.is_empty() { "<*x" } else { "<" });
    for size in sizes {
        if size == DYNAMIC { p.text("?") } else { p.integer(size) }.text("x");
    }
    let decorations = crate::types::decorations(p.cx(), ty);
    print_decorations(p.ty(element), decorations, ", ");
    p.text(">");
}
