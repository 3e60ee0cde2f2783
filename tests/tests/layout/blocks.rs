//! Random blocks, as GLSL and as HLSL.

use fastrand::Rng;

/// A scalar's name, and how GLSL starts the names of its vectors.
pub(crate) type Scalar = (&'static str, &'static str);

pub(crate) const FLOAT: Scalar = ("float", "");

pub(crate) enum Ty {
    /// A scalar or a vector, with its lanes.
    Vector(Scalar, u32),
    Matrix {
        columns: u32,
        rows: u32,
    },
    Array(Box<Ty>, u32),
    Struct(Vec<Ty>),
}

impl Ty {
    pub(crate) fn random(rng: &mut Rng, scalars: &[Scalar], depth: u32) -> Self {
        match rng.u32(..if depth == 0 { 5 } else { 8 }) {
            0..=3 => Self::Vector(*rng.choice(scalars).unwrap(), [1, 1, 2, 3, 3, 4][rng.usize(..6)]),
            4 => Self::Matrix { columns: rng.u32(2..=4), rows: rng.u32(2..=4) },
            5 | 6 => Self::Array(Box::new(Self::random(rng, scalars, depth - 1)), rng.u32(1..=3)),
            _ => Self::Struct(Self::members(rng, scalars, depth - 1)),
        }
    }

    pub(crate) fn members(rng: &mut Rng, scalars: &[Scalar], depth: u32) -> Vec<Self> {
        (0..rng.u32(2..=5)).map(|_| Self::random(rng, scalars, depth)).collect()
    }

    /// Declares a member of this type. The structs that it needs are added to `structs`.
    pub(crate) fn declare(&self, name: &str, is_hlsl: bool, structs: &mut Vec<String>) -> String {
        let ty = match self {
            Self::Vector((scalar, _), 1) => scalar.to_string(),
            Self::Vector((scalar, _), lanes) if is_hlsl => format!("{scalar}{lanes}"),
            Self::Vector((_, prefix), lanes) => format!("{prefix}vec{lanes}"),
            Self::Matrix { columns, rows } => format!("{}{columns}x{rows}", if is_hlsl { "float" } else { "mat" }),
            Self::Array(element, length) => return element.declare(&format!("{name}[{length}]"), is_hlsl, structs),
            Self::Struct(members) => {
                let members = declare_all(members, is_hlsl, structs);
                structs.push(format!("struct S{} {{ {members} }};\n", structs.len()));
                format!("S{}", structs.len() - 1)
            }
        };
        format!("{ty} {name};")
    }

    /// Adds the GLSL expression for each scalar, in the order of memory.
    pub(crate) fn scalars(&self, path: &str, is_row_major: bool, found: &mut Vec<String>) {
        match *self {
            Self::Vector(_, 1) => found.push(path.into()),
            Self::Vector(_, lanes) => found.extend((0..lanes).map(|lane| format!("{path}[{lane}]"))),
            Self::Matrix { columns, rows } => found.extend((0..columns * rows).map(|index| match is_row_major {
                true => format!("{path}[{}][{}]", index % columns, index / columns),
                false => format!("{path}[{}][{}]", index / rows, index % rows),
            })),
            Self::Array(ref element, length) => {
                (0..length).for_each(|index| element.scalars(&format!("{path}[{index}]"), is_row_major, found));
            }
            Self::Struct(ref members) => {
                for (index, member) in members.iter().enumerate() {
                    member.scalars(&format!("{path}.m{index}"), is_row_major, found);
                }
            }
        }
    }
}

pub(crate) fn declare_all(members: &[Ty], is_hlsl: bool, structs: &mut Vec<String>) -> String {
    members.iter().enumerate().map(|(index, member)| member.declare(&format!("m{index}"), is_hlsl, structs)).collect()
}
