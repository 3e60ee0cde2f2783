//! `--emit=rust` and `--emit=c`: the structs that a host fills a module's buffers with.
//!
//! Invariant: the fields of a struct, with its explicit padding, cover each of its bytes once. A compiler adds nothing.

mod c;
mod names;
mod rust;
mod shape;

use rustc_hash::FxHashMap;
use spirula::{Error, Module, Result};
use spirula_spirv::StorageClass;

use self::names::Namespace;
use self::shape::Shape;
use crate::reflect::{Element, Layout, Scalar, Struct, reflect};

/// Rust structs for the buffers and pointees of every `spirv.module` in `module`, which implement `bytemuck::Pod`.
pub fn rust_structs(module: &Module) -> Result<String> {
    Ok(rust::write(&Host::of(module, rust::is_reserved)?))
}

/// The same structs as [`rust_structs`] gives, as a header for C11 and C++11.
pub fn c_structs(module: &Module) -> Result<String> {
    Ok(c::write(&Host::of(module, c::is_reserved)?))
}

/// A type of the host: arrays, outermost first, of a scalar or of a struct.
#[derive(Clone, PartialEq, Eq, Hash)]
struct HostType {
    base: Base,
    lengths: Vec<u64>,
    size: u64,
    align: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Base {
    Scalar(Scalar),
    /// An index into [`Host::structs`].
    Struct(usize),
}

impl HostType {
    fn scalar(scalar: Scalar) -> Self {
        let size = scalar.size().into();
        Self { base: Base::Scalar(scalar), lengths: Vec::new(), size, align: size }
    }

    fn repeated(mut self, count: u64) -> Self {
        self.lengths.insert(0, count);
        Self { size: self.size * count, ..self }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Field {
    name: String,
    offset: u64,
    ty: HostType,
}

struct HostStruct {
    name: String,
    fields: Vec<Field>,
    size: u64,
    align: u64,
    /// Whether `align` is less than its fields would make it.
    is_packed: bool,
    /// The runtime array that follows it. Its type is that of one element, whose size is the stride.
    tail: Option<Field>,
    /// Which buffers hold it, in words.
    uses: Vec<String>,
}

/// The structs of a host, each after those that it holds.
struct Host {
    structs: Vec<HostStruct>,
    /// The names of the types.
    names: Namespace,
}

struct Builder<'a> {
    host: Host,
    /// By the name that it wanted, its fields and its tail, the index of each struct.
    known: FxHashMap<(String, Vec<Field>, Option<Field>), usize>,
    /// The strides of the arrays of each struct. It is given one of them as its size wherever there is room, so that
    /// one host struct serves inside and outside arrays.
    strides: FxHashMap<&'a Struct, Vec<u64>>,
}

impl Host {
    fn of(module: &Module, is_reserved: fn(&str) -> bool) -> Result<Self> {
        let reflection = reflect(module)?;
        let host = Self { structs: Vec::new(), names: Namespace::new(is_reserved) };
        let mut builder = Builder { host, known: FxHashMap::default(), strides: FxHashMap::default() };
        let layouts = reflection.buffers.iter().map(|buffer| &buffer.layout).chain(&reflection.pointees);
        builder.note_strides(layouts.collect());
        for buffer in &reflection.buffers {
            let used = match buffer.binding {
                Some(binding) => format!("The buffer at set {}, binding {binding}.", buffer.set.unwrap_or(0)),
                None => format!("A block of the storage class {}.", buffer.storage_class),
            };
            // A host that pushes a whole struct must not overrun the range.
            let is_exact = buffer.storage_class == StorageClass::PushConstant;
            builder.block(&buffer.layout, buffer.name.as_deref().unwrap_or(""), is_exact, used)?;
        }
        for pointee in reflection.pointees.iter().filter(|pointee| matches!(pointee.element, Element::Struct(_))) {
            builder.block(pointee, "Pointee", false, "What an address in a buffer points to.".into())?;
        }
        Ok(builder.host)
    }
}

/// What a field is made from: a name, an offset and a shape.
type Part<'a> = (String, u64, Shape<'a>);

fn parts(structure: &Struct) -> Vec<Part<'_>> {
    let parts = structure.members.iter().enumerate().map(|(index, member)| {
        let name = member.name.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| format!("member{index}"));
        (name, member.offset.into(), Shape::of(&member.layout))
    });
    parts.collect()
}

impl<'a> Builder<'a> {
    fn note_strides(&mut self, mut pending: Vec<&'a Layout>) {
        while let Some(layout) = pending.pop() {
            if let Element::Struct(structure) = &layout.element {
                if let Some(array) = layout.arrays.last() {
                    self.strides.entry(structure).or_default().push(array.stride.into());
                }
                pending.extend(structure.members.iter().map(|member| &member.layout));
            }
        }
    }

    /// Adds the struct of a whole buffer, which is called after its type, or else by `name`.
    fn block(&mut self, layout: &'a Layout, name: &str, is_exact: bool, used: String) -> Result<()> {
        let shape = Shape::of(layout);
        let size = if is_exact { shape.size() } else { shape.aligned_size() };
        let (own_name, parts) = match shape {
            Shape::Struct(structure) => (structure.name.as_deref().unwrap_or(""), parts(structure)),
            _ => ("", vec![("value".into(), 0, shape)]),
        };
        let name = [own_name, name].into_iter().find(|name| !name.is_empty()).unwrap_or("Block");
        let built = match size {
            ..=0xffff_ffff => self.structure(name, parts, size),
            _ => Err("it is larger than 4 GiB".into()),
        };
        let index = built.map_err(|why| Error::new(format_args!("no struct can be written for `{name}`: {why}")))?;
        self.host.structs[index].uses.push(used);
        Ok(())
    }

    /// The index of the struct that has these parts and this size. A runtime array ends it, whatever the size.
    fn structure(&mut self, name: &str, mut parts: Vec<Part<'a>>, mut size: u64) -> Result<usize, String> {
        parts.sort_by_key(|(_, offset, _)| *offset);
        let mut tail = None;
        if let Some((name, offset, Shape::Array { count: None, stride, element })) = parts.last() {
            tail = Some(Field { name: name.clone(), offset: *offset, ty: self.element(element, *stride)? });
            size = *offset;
            parts.pop();
        }
        let mut fields = Vec::new();
        for (index, (name, offset, shape)) in parts.iter().enumerate() {
            let end = parts.get(index + 1).map_or(size, |(_, next, _)| *next);
            self.add_fields(name, *offset, shape, end.min(size).saturating_sub(*offset), &mut fields)?;
        }
        let mut names = self.host.names.sibling();
        fields.iter_mut().chain(&mut tail).for_each(|field| field.name = names.claim(&field.name));
        let key = (name.to_owned(), padded(fields, size, &mut names), tail);
        if let Some(&index) = self.known.get(&key) {
            return Ok(index);
        }
        let fields = key.1.clone();
        let natural = fields.iter().map(|field| field.ty.align).max().unwrap_or(1);
        let fits = |&align: &u64| {
            size.is_multiple_of(align)
                && fields.iter().all(|field| field.offset.is_multiple_of(field.ty.align.min(align)))
        };
        let align = [natural, 4, 2].into_iter().filter(|&align| align <= natural).find(fits).unwrap_or(1);
        let (name, tail) = (self.host.names.claim(name), key.2.clone());
        let is_packed = align < natural;
        self.host.structs.push(HostStruct { name, fields, size, align, is_packed, tail, uses: Vec::new() });
        self.known.insert(key, self.host.structs.len() - 1);
        Ok(self.host.structs.len() - 1)
    }

    /// Adds the fields for a member that has `room` bytes before the next one. Where the next lies in the padding of
    /// an array's last element, that element becomes a field of its own.
    fn add_fields(
        &mut self,
        name: &str,
        offset: u64,
        shape: &Shape<'a>,
        room: u64,
        fields: &mut Vec<Field>,
    ) -> Result<(), String> {
        let overlap = || format!("member `{name}` overlaps what follows it");
        let ty = match shape {
            &Shape::Scalar(scalar) if u64::from(scalar.size()) <= room => HostType::scalar(scalar),
            Shape::Scalar(_) => return Err(overlap()),
            Shape::Struct(structure) => {
                let strides = self.strides.get(structure).into_iter().flatten().copied();
                let size = strides.filter(|&stride| stride <= room).min().unwrap_or(shape.aligned_size().min(room));
                self.element(shape, size)?
            }
            &Shape::Array { count: Some(count @ 1..), stride, ref element } => {
                if count.saturating_mul(stride) <= room {
                    self.element(element, stride)?.repeated(count)
                } else {
                    let start =
                        Some((count - 1).saturating_mul(stride)).filter(|&start| start < room).ok_or_else(overlap)?;
                    if count > 1 {
                        let ty = self.element(element, stride)?.repeated(count - 1);
                        fields.push(Field { name: name.into(), offset, ty });
                    }
                    return self.add_fields(&format!("{name}_last"), offset + start, element, room - start, fields);
                }
            }
            Shape::Array { .. } => return Err(format!("member `{name}` is an array of no known length")),
        };
        // C has no empty struct.
        if ty.size > 0 {
            fields.push(Field { name: name.into(), offset, ty });
        }
        Ok(())
    }

    /// A type of exactly `size` bytes that holds a shape. What is no struct and too small is wrapped in one.
    fn element(&mut self, shape: &Shape<'a>, size: u64) -> Result<HostType, String> {
        match *shape {
            _ if shape.size() != size => {}
            Shape::Scalar(scalar) => return Ok(HostType::scalar(scalar)),
            Shape::Array { count: Some(count @ 1..), stride, ref element } => {
                return Ok(self.element(element, stride)?.repeated(count));
            }
            _ => {}
        }
        let index = if let &Shape::Struct(structure) = shape {
            let name = structure.name.as_deref().filter(|name| !name.is_empty()).unwrap_or("Struct");
            self.structure(name, parts(structure), size)?
        } else {
            self.structure(&format!("{}Pad{size}", shape.name()), vec![("value".into(), 0, shape.clone())], size)?
        };
        let structure = &self.host.structs[index];
        if structure.tail.is_some() {
            return Err("a runtime array is not the last member of its block".into());
        }
        Ok(HostType { base: Base::Struct(index), lengths: Vec::new(), size, align: structure.align })
    }
}

/// The same fields, with arrays of bytes in the gaps and up to `size`.
fn padded(fields: Vec<Field>, size: u64, names: &mut Namespace) -> Vec<Field> {
    let mut all = Vec::new();
    let (mut end, mut gaps) = (0, 0);
    for field in fields.into_iter().map(Some).chain([None]) {
        let next = field.as_ref().map_or(size, |field| field.offset);
        if next > end {
            let ty = HostType::scalar(Scalar::Unsigned(8)).repeated(next - end);
            all.push(Field { name: names.claim(&format!("_pad{gaps}")), offset: end, ty });
            gaps += 1;
        }
        end = next + field.as_ref().map_or(0, |field| field.ty.size);
        all.extend(field);
    }
    all
}
