//! What stands before the elements: a magic string, a version, a length, and a Python dictionary of three entries.

use spirula::{Error, Result};

const MAGIC: &[u8] = b"\x93NUMPY";
/// The longest dictionary that is read, as in NumPy.
const MAX_LENGTH: usize = 10_000;
/// The elements start at a multiple of this.
const ALIGNMENT: usize = 64;

pub(super) struct Header<'a> {
    /// The order of bytes, the kind and the size of an element, as in `<f4`.
    pub descriptor: &'a str,
    pub is_column_major: bool,
    pub shape: Vec<i64>,
}

impl<'a> Header<'a> {
    /// Also gives the rest of the file.
    pub(super) fn read(file: &'a [u8]) -> Result<(Self, &'a [u8])> {
        let (length, rest) = match file.strip_prefix(MAGIC) {
            Some([1, 0, a, b, rest @ ..]) => (u32::from_le_bytes([*a, *b, 0, 0]), rest),
            Some([2 | 3, 0, a, b, c, d, rest @ ..]) => (u32::from_le_bytes([*a, *b, *c, *d]), rest),
            Some(_) => return Err(damaged()),
            None if file.starts_with(b"PK") => {
                return Err(Error::new("this is an archive such as .npz; unzip it for its .npy files"));
            }
            None => return Err(Error::new("this is no .npy file")),
        };
        let parts = rest.split_at_checked(length as usize).filter(|(text, _)| text.len() <= MAX_LENGTH);
        let (text, data) = parts.ok_or_else(damaged)?;
        let text = str::from_utf8(text).map_err(|_| damaged())?.trim();
        if text.matches(['{', '(', '[']).count() > 2 {
            return Err(Error::new("the elements are no plain numbers"));
        }
        let (descriptor, is_column_major, sizes) = entries(text).ok_or_else(damaged)?;
        let size = |text: &str| text.trim().parse().ok().filter(|&size: &i64| size >= 0).ok_or_else(damaged);
        let shape: Vec<i64> = sizes.trim().split_terminator(',').map(size).collect::<Result<_>>()?;
        let widest_bytes =
            shape.iter().try_fold(8_isize, |bytes, &size| bytes.checked_mul(size.max(1).try_into().ok()?));
        if widest_bytes.is_none() {
            return Err(Error::new(format_args!("({sizes}) is no shape that fits in memory")));
        }
        Ok((Self { descriptor, is_column_major, shape }, data))
    }

    /// The header as NumPy writes it.
    pub(super) fn write(&self) -> Result<Vec<u8>> {
        let sizes = Vec::from_iter(self.shape.iter().map(i64::to_string)).join(", ");
        let comma = if self.shape.len() == 1 { "," } else { "" };
        let order = if self.is_column_major { "True" } else { "False" };
        let text = format!("{{'descr': '{}', 'fortran_order': {order}, 'shape': ({sizes}{comma}), }}", self.descriptor);
        let before = MAGIC.len() + 4;
        let length = (before + text.len() + 1).next_multiple_of(ALIGNMENT) - before;
        if length > MAX_LENGTH {
            return Err(Error::new(format_args!("a .npy file cannot hold {} dimensions", self.shape.len())));
        }
        let padded = format!("{text:width$}\n", width = length - 1);
        Ok([MAGIC, &[1, 0], &(length as u16).to_le_bytes(), padded.as_bytes()].concat())
    }
}

fn damaged() -> Error {
    Error::new("the header of the .npy file is damaged")
}

/// The descriptor, the order, and the text between the parentheses of the shape.
fn entries(dictionary: &str) -> Option<(&str, bool, &str)> {
    const QUOTES: [char; 2] = ['\'', '"'];
    let inside = dictionary.strip_prefix('{')?.strip_suffix('}')?;
    let value = |key| {
        let after_key = inside.split_once(key)?.1.strip_prefix(QUOTES)?;
        after_key.trim_start().strip_prefix(':').map(str::trim_start)
    };
    let descriptor = value("descr")?.strip_prefix(QUOTES)?.split_once(QUOTES)?.0;
    let is_column_major = match value("fortran_order")?.split(',').next()?.trim_end() {
        "True" => true,
        "False" => false,
        _ => return None,
    };
    let sizes = value("shape")?.strip_prefix(['(', '['])?.split_once([')', ']'])?.0;
    Some((descriptor, is_column_major, sizes))
}
