//! `--emit=layout`: what a host program needs to know to fill a module's buffers, as JSON.

mod mlir_kernels;
mod opencl_kernels;

use rustc_hash::FxHashMap;
use serde_json::{Map, Value as Json, json};
use spirula::{Attr, Body, Context, Error, Module, OpId, Result, Signedness, Type, TypeKind};
use spirula_spirv::{Decoration, MatrixType, PointerType, StorageClass, StructType, keys, ops, types};

use crate::measure::{MAX_DEPTH, Ruler, array_element, innermost};
use crate::variants::ruler_for;

/// Rises only if a field changes its meaning. New fields may appear at any time.
const FORMAT_VERSION: u32 = 1;

/// Nested structs are spelled out at each use, so a small module could ask for more than any host wants.
const MAX_MEMBERS: usize = 1 << 18;

/// The layout of every buffer of every `spirv.module` in `module`. `docs/layout.md` describes the fields.
pub fn report(module: &Module) -> Result<String> {
    let mut report = Report { cx: module.cx(), pointees: Vec::new(), indices: FxHashMap::default(), members: 0 };
    let (mut buffers, mut pointees, mut kernels) = (Vec::new(), Vec::new(), Vec::new());
    let modules = spirula_spirv::modules(module.body());
    for body in modules.iter().filter_map(|&(outer, op)| outer.inner(op)) {
        let first_buffer = buffers.len();
        report.describe_module(body, &mut buffers, &mut pointees)?;
        let reflected = opencl_kernels::describe_kernels(body);
        if reflected.is_empty() {
            kernels.extend(mlir_kernels::describe_kernels(body, &buffers[first_buffer..]));
        }
        kernels.extend(reflected);
    }
    if modules.is_empty() {
        return Err(Error::new("there is no `spirv.module` whose layout could be reported"));
    }
    Ok(format!(
        "{:#}\n",
        json!({"version": FORMAT_VERSION, "buffers": buffers, "pointees": pointees, "kernels": kernels})
    ))
}

type Object = Map<String, Json>;

struct Report<'a> {
    cx: &'a Context,
    /// What PhysicalStorageBuffer pointers point to, in the order in which they were met.
    pointees: Vec<Type>,
    indices: FxHashMap<Type, usize>,
    members: usize,
}

const UNLAID: &str = "has a part without a layout; run --decorate-spirv-composite-type-layout first";

fn set(object: &mut Object, key: &str, value: Option<impl Into<Json>>) {
    object.extend(value.map(|value| (key.to_owned(), value.into())));
}

impl Report<'_> {
    fn describe_module(&mut self, body: &Body, buffers: &mut Vec<Object>, pointees: &mut Vec<Object>) -> Result<()> {
        let (cx, ruler) = (self.cx, ruler_for(body));
        for op in body.walk() {
            if let Some((class, content)) = buffer_content(body, op) {
                buffers
                    .push(self.describe_buffer(body, op, class, content, &ruler).map_err(|why| body.error(op, why))?);
            }
            for inner in body.inner(op).into_iter() {
                let casts = inner.walk().filter(|&op| matches!(inner.kind(op), ops::CONVERT_U_TO_PTR | ops::BITCAST));
                casts.for_each(|cast| _ = self.pointee_index(inner.ty(inner.result(cast, 0))));
            }
        }
        while let Some(&pointee) = self.pointees.get(pointees.len()) {
            let refuse = |why| Error::new(format_args!("the pointee '{}' {why}", cx.display(pointee)));
            pointees.push(self.describe(pointee, Attr::EMPTY_DICT, &ruler, 0).map_err(refuse)?.0);
        }
        Ok(())
    }

    fn describe_buffer(
        &mut self,
        body: &Body,
        op: OpId,
        class: StorageClass,
        content: Type,
        ruler: &Ruler,
    ) -> Result<Object, &'static str> {
        let (cx, attrs, mut buffer) = (self.cx, body.attrs(op), Object::new());
        let symbol = body.symbol_name(op).map(|name| cx.str(name)).filter(|symbol| !keys::is_anonymous(symbol));
        set(&mut buffer, "name", Some(attrs.get(cx, keys::NAME).and_then(|name| name.as_str(cx)).or(symbol)));
        set(&mut buffer, "storage_class", Some(class.to_string()));
        set(&mut buffer, "set", Some(Decoration::DescriptorSet.word_in(cx, attrs)));
        set(&mut buffer, "binding", Some(Decoration::Binding.word_in(cx, attrs)));
        let block = Some(innermost(cx, content)).filter(|&ty| StructType::of(cx, ty).is_some()).unwrap_or(content);
        let arrays = std::iter::successors(Some(content), |&ty| array_element(cx, ty)).take_while(|&ty| ty != block);
        let counts = Vec::from_iter(arrays.map(|array| ruler.length(array)));
        set(&mut buffer, "descriptors", Some(counts).filter(|counts| !counts.is_empty()));
        let is_storage = Decoration::BufferBlock.is_in(cx, types::decorations(cx, block));
        set(&mut buffer, "buffer_block", is_storage.then_some(true));
        buffer.extend(self.describe(block, Attr::EMPTY_DICT, ruler, 0)?.0);
        Ok(buffer)
    }

    fn pointee_index(&mut self, pointer: Type) -> Option<usize> {
        let pointer = PointerType::of(self.cx, pointer)?;
        let pointee = (pointer.storage_class() == StorageClass::PhysicalStorageBuffer).then(|| pointer.pointee())?;
        Some(*self.indices.entry(pointee).or_insert_with(|| {
            self.pointees.push(pointee);
            self.pointees.len() - 1
        }))
    }

    /// The fields that describe a type, and its size. `member` holds the decorations of the member that has the type.
    fn describe(&mut self, ty: Type, member: Attr, ruler: &Ruler, depth: u32) -> Result<(Object, u64), &'static str> {
        let (cx, mut object, element) = (self.cx, Object::new(), innermost(self.cx, ty));
        self.members += 1;
        if depth > MAX_DEPTH || self.members > MAX_MEMBERS {
            return Err("has too many members to report");
        }
        let (mut size, mut members) = (8, None);
        if let Some(structure) = StructType::of(cx, element) {
            set(&mut object, "type", Some("struct"));
            set(&mut object, "struct", structure.name(cx));
            let described = self.describe_members(structure, ruler, depth)?;
            (members, size) = (Some(described.0), described.1);
        } else if types::storage_class(cx, element).is_some() {
            set(&mut object, "type", Some("pointer"));
            set(&mut object, "pointee", self.pointee_index(element));
        } else {
            size = describe_numbers(cx, element, member, &mut object).ok_or(UNLAID)?;
        }
        let arrays = std::iter::successors(Some(ty), |&ty| array_element(cx, ty)).take_while(|&ty| ty != element);
        let arrays = arrays.map(|array| Some((ruler.length(array), types::stride(cx, array)?)));
        let arrays: Vec<(Option<u64>, u32)> = arrays.collect::<Option<_>>().ok_or(UNLAID)?;
        if let Some(&(length, stride)) = arrays.first() {
            size = length.unwrap_or(0).saturating_mul(stride.into());
            let arrays = arrays.iter().map(|(length, stride)| json!({"length": length, "stride": stride}));
            set(&mut object, "arrays", Some(Vec::from_iter(arrays)));
        }
        set(&mut object, "size", Some(size));
        set(&mut object, "members", members);
        Ok((object, size))
    }

    fn describe_members(
        &mut self,
        structure: StructType,
        ruler: &Ruler,
        depth: u32,
    ) -> Result<(Vec<Object>, u64), &'static str> {
        let (cx, mut members, mut end) = (self.cx, Vec::new(), 0);
        for member in structure.members() {
            let (offset, mut object) = (member.offset(cx).ok_or(UNLAID)?, Object::new());
            let (fields, size) = self.describe(member.ty, member.decorations, ruler, depth + 1)?;
            set(&mut object, "name", Some(member.name(cx)));
            set(&mut object, "offset", Some(offset));
            object.extend(fields);
            members.push(object);
            end = size.saturating_add(offset.into()).max(end);
        }
        Ok((members, end))
    }
}

/// The storage class and content of a variable that a host fills.
fn buffer_content(body: &Body, op: OpId) -> Option<(StorageClass, Type)> {
    let (cx, ty) = (body.cx(), body.attr(op, keys::TYPE)?.as_type(body.cx())?);
    let content = match body.kind(op) {
        ops::GLOBAL_VARIABLE => PointerType::of(cx, ty)?.pointee(),
        ops::GLOBAL_UNTYPED_VARIABLE_KHR => body.attr(op, keys::ARGUMENTS)?.as_array(cx)?.get(1)?.as_type(cx)?,
        _ => return None,
    };
    let buffers = [
        StorageClass::StorageBuffer,
        StorageClass::Uniform,
        StorageClass::PushConstant,
        StorageClass::ShaderRecordBufferKHR,
    ];
    types::storage_class(cx, ty).filter(|class| buffers.contains(class)).zip(Some(content))
}

/// Describes a scalar, vector or matrix, and gives its size.
fn describe_numbers(cx: &Context, ty: Type, member: Attr, object: &mut Object) -> Option<u64> {
    let matrix = MatrixType::of(cx, ty);
    let vector = matrix.map_or(ty, MatrixType::column);
    let (scalar, rows) = (vector.element(cx), types::element_count(cx, vector));
    let width = scalar.bit_width(cx).filter(|width| width % 8 == 0)?;
    let name = match scalar.kind(cx) {
        TypeKind::Int(_, Signedness::Signed) => format!("i{width}"),
        TypeKind::Int(..) => format!("u{width}"),
        _ => cx.display(scalar).to_string(),
    };
    set(object, "type", Some(name));
    set(object, "rows", rows);
    let Some(matrix) = matrix else { return Some(u64::from(width / 8) * rows.unwrap_or(1) as u64) };
    let (stride, row_major) = (Decoration::MatrixStride.word_in(cx, member)?, Decoration::RowMajor.is_in(cx, member));
    set(object, "columns", Some(matrix.columns()));
    set(object, "matrix_stride", Some(stride));
    set(object, "row_major", Some(row_major));
    Some(u64::from(stride) * u64::from(if row_major { matrix.rows() } else { matrix.columns() }))
}
