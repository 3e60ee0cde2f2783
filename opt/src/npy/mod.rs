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

mod header;

use spirula::eval::{Array, Stop};
use spirula::num::FloatKind;
use spirula::{Error, Result};

use self::header::Header;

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
        let (Header { descriptor, is_column_major, shape }, data) = Header::read(file)?;
        let kind_and_size = descriptor.trim_start_matches(['<', '>', '|', '=']).split_at_checked(1);
        if !kind_and_size.is_some_and(|(kind, size)| size.parse().is_ok_and(|size| dtype.accepts(kind, size))) {
            return Err(Error::new(format_args!("the elements are '{descriptor}', not '{}'", dtype.descriptor())));
        }
        let size = dtype.size;
        let length = shape.iter().product::<i64>() as usize * size;
        if data.len() != length {
            return Err(Error::new(format_args!(
                "the shape needs {length} bytes of data, but the file has {}",
                data.len()
            )));
        }
        let mut bytes = match is_column_major {
            true => in_row_major_order(data, size, &shape).map_err(Error::new)?,
            false => data.to_vec(),
        };
        if descriptor.starts_with('>') {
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
        let descriptor = &self.dtype.descriptor();
        let mut file = Header { descriptor, is_column_major: false, shape: self.shape.clone() }.write()?;
        file.extend(&self.bytes);
        Ok(file)
    }
}

fn in_row_major_order(data: &[u8], size: usize, shape: &[i64]) -> Result<Vec<u8>, Stop> {
    let mut bytes = Vec::with_capacity(data.len());
    Array::each_index(shape, |index| {
        let position = index.iter().zip(shape).rfold(0, |position, (index, size)| position * size + index) as usize;
        bytes.extend(&data[position * size..][..size]);
        Ok(())
    })?;
    Ok(bytes)
}
