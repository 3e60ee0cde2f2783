//! NumPy's `.npy` files, as plain data.
//!
//! ```
//! use spirula_opt::npy::{Dtype, Npy};
//!
//! let dtype = Dtype::named("i16")?;
//! let array = Npy { dtype, shape: vec![2], bytes: vec![1, 0, 2, 0] };
//! assert_eq!(Npy::read(&array.write()?, dtype)?, array);
//! # Ok::<(), spirula_opt::spirula::Error>(())
//! ```

use npyz::{DType, Endianness, NpyHeader, Order, WriteOptions, WriterBuilder};
use spirula::eval::{Array, Stop};
use spirula::num::FloatKind;
use spirula::{Error, Result};

/// The longest header that is read, as in NumPy.
const MAX_HEADER: usize = 10_000;

/// How the elements of one MLIR type are stored.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Dtype {
    /// NumPy's letters for the kinds that are read as this. The first is written.
    kinds: &'static str,
    size: usize,
}

impl Dtype {
    /// The storage of the element type that MLIR spells `name`, such as `f32`.
    ///
    /// An `i1` is a `bool`, and an `index` is an `int64`. A signless integer is written as signed, and read with either
    /// sign. A float that NumPy lacks, such as `bf16`, is raw bytes as in `ml_dtypes`, and is also read from `uint` bits.
    pub fn named(name: &str) -> Result<Dtype> {
        let int = |prefix: &str| {
            name.strip_prefix(prefix).filter(|bits| matches!(*bits, "8" | "16" | "32" | "64"))?.parse::<u32>().ok()
        };
        let (kinds, bits) = match (name, FloatKind::from_name(name)) {
            ("i1", _) => ("b", 8),
            ("index", _) => ("iu", 64),
            ("f16" | "f32" | "f64", Some(kind)) => ("f", kind.width()),
            (_, Some(kind)) if kind.width() <= 16 => ("Vu", kind.width()),
            _ if let Some(bits) = int("i") => ("iu", bits),
            _ if let Some(bits) = int("si") => ("i", bits),
            _ if let Some(bits) = int("ui") => ("u", bits),
            _ => return Err(Error::new(format_args!("a .npy file cannot hold elements of type '{name}'"))),
        };
        Ok(Dtype { kinds, size: bits.div_ceil(8) as usize })
    }

    /// The bytes of one element.
    pub fn size(self) -> usize {
        self.size
    }

    /// Whether NumPy's elements of this kind, such as `f`, and of so many bytes are read as this.
    pub fn accepts(self, kind: &str, size: usize) -> bool {
        self.kinds.contains(kind) && size == self.size
    }

    /// NumPy's name for it, as in `<f4`.
    pub fn descriptor(self) -> String {
        let has_order = self.size > 1 && !self.kinds.starts_with('V');
        format!("{}{}{}", if has_order { '<' } else { '|' }, &self.kinds[..1], self.size)
    }
}

/// The content of a `.npy` file.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Npy {
    /// The type of the elements.
    pub dtype: Dtype,
    /// The size of each dimension.
    pub shape: Vec<i64>,
    /// The elements in row-major order, each little-endian.
    pub bytes: Vec<u8>,
}

impl Npy {
    /// Reads a file whose elements must be of `dtype`, in either order of bytes and of dimensions.
    pub fn read(file: &[u8], dtype: Dtype) -> Result<Npy> {
        check_header(file)?;
        let mut data = file;
        let header =
            NpyHeader::from_reader(&mut data).map_err(|_| Error::new("the header of the .npy file is damaged"))?;
        let is_wanted = |found: &npyz::TypeStr| {
            found.num_bytes().is_some_and(|size| dtype.accepts(found.type_char().to_str(), size))
        };
        let endianness = match header.dtype() {
            DType::Plain(found) if is_wanted(&found) => found.endianness(),
            found => {
                return Err(Error::new(format_args!(
                    "the elements are {}, not '{}'",
                    found.descr(),
                    dtype.descriptor()
                )));
            }
        };
        let (size, shape) = (dtype.size, Vec::from_iter(header.shape().iter().map(|&size| size as i64)));
        let length = header.len() as usize * size;
        if data.len() != length {
            return Err(Error::new(format_args!(
                "the shape needs {length} bytes of data, but the file has {}",
                data.len()
            )));
        }
        let mut bytes = match header.order() {
            Order::C => data.to_vec(),
            Order::Fortran => in_row_major_order(data, size, &shape, header.strides()).map_err(Error::new)?,
        };
        if endianness == Endianness::Big {
            bytes.chunks_exact_mut(size).for_each(<[u8]>::reverse);
        }
        if dtype.kinds == "b" {
            bytes.iter_mut().for_each(|byte| *byte = u8::from(*byte != 0));
        }
        Ok(Npy { dtype, shape, bytes })
    }

    /// The bytes of the file.
    pub fn write(&self) -> Result<Vec<u8>> {
        let length = Array::count(&self.shape).ok().and_then(|count| count.checked_mul(self.dtype.size));
        if length != Some(self.bytes.len()) {
            return Err(Error::new(format_args!("{} bytes do not fill the shape {:?}", self.bytes.len(), self.shape)));
        }
        let dtype = DType::Plain(self.dtype.descriptor().parse().map_err(Error::new)?);
        let shape = Vec::from_iter(self.shape.iter().map(|&size| size as u64));
        let options = WriteOptions::new_header_only().dtype(dtype).shape(&shape);
        let mut file = options.writer(Vec::new()).write_header_only().map_err(Error::new)?;
        file.extend(&self.bytes);
        Ok(file)
    }
}

/// Refuses what `npyz` would trust: the header's length, how deep it nests, and the product of its sizes.
fn check_header(file: &[u8]) -> Result<()> {
    let (length, rest) = match file.strip_prefix(b"\x93NUMPY") {
        Some([1, _, a, b, rest @ ..]) => (u32::from_le_bytes([*a, *b, 0, 0]), rest),
        Some([_, _, a, b, c, d, rest @ ..]) => (u32::from_le_bytes([*a, *b, *c, *d]), rest),
        _ if file.starts_with(b"PK") => {
            return Err(Error::new("this is an archive such as .npz; unzip it for its .npy files"));
        }
        _ => return Err(Error::new("this is no .npy file")),
    };
    let text =
        rest.get(..length as usize).filter(|text| text.len() <= MAX_HEADER).and_then(|text| str::from_utf8(text).ok());
    let text = text.ok_or_else(|| Error::new("the header of the .npy file is damaged"))?;
    if text.matches(['{', '(', '[']).count() > 2 {
        return Err(Error::new("the elements are no plain numbers"));
    }
    let shape = text.split(['(', '[']).nth(1).and_then(|rest| rest.split([')', ']']).next()).unwrap_or_default();
    let mut sizes = shape.split(',').map(str::trim).filter(|size| !size.is_empty());
    let bytes = sizes.try_fold(8_isize, |bytes, size| bytes.checked_mul(size.parse::<isize>().ok()?.max(1)));
    bytes.map(drop).ok_or_else(|| Error::new(format_args!("({shape}) is no shape that fits in memory")))
}

fn in_row_major_order(data: &[u8], size: usize, shape: &[i64], strides: &[u64]) -> Result<Vec<u8>, Stop> {
    let mut bytes = Vec::with_capacity(data.len());
    Array::each_index(shape, |index| {
        let position: usize = index.iter().zip(strides).map(|(&index, &stride)| index as usize * stride as usize).sum();
        bytes.extend(&data[position * size..][..size]);
        Ok(())
    })?;
    Ok(bytes)
}
