//! Turns the caller's pointers into Rust values, or into an error that names the argument.
//!
//! Each function needs its pointers to be null or valid, as the header asks.

use std::ffi::{CStr, c_char};
use std::fmt::Display;

use spirula_opt::spirula::{Error, ErrorKind, Result, catch_panic};

fn wrong(argument: &str, why: impl Display) -> Error {
    Error::new(format_args!("the argument `{argument}` {why}")).classify(ErrorKind::Usage)
}

pub(crate) fn null_error(argument: &str) -> Error {
    wrong(argument, "is NULL")
}

pub(crate) unsafe fn string<'a>(argument: &str, text: *const c_char) -> Result<&'a CStr> {
    if text.is_null() {
        return Err(null_error(argument));
    }
    // SAFETY: it is not null, so it is a string.
    Ok(unsafe { CStr::from_ptr(text) })
}

pub(crate) unsafe fn array<'a, T>(argument: &str, first: *const T, count: usize) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    if first.is_null() {
        return Err(null_error(argument));
    }
    // A length of -1, as from a failed `ftell`, ends here.
    if std::alloc::Layout::array::<T>(count).is_err() {
        return Err(wrong(argument, format_args!("cannot have a length of {count}")));
    }
    // SAFETY: it is not null, so it has so many elements.
    Ok(unsafe { std::slice::from_raw_parts(first, count) })
}

pub(crate) unsafe fn flags<'a>(flags: *const *const c_char, count: usize) -> Result<Vec<&'a str>> {
    let read = |(index, &flag)| {
        let argument = format!("flags[{index}]");
        // SAFETY: each flag is null or a string.
        unsafe { string(&argument, flag) }?.to_str().map_err(|_| wrong(&argument, "is not UTF-8"))
    };
    // SAFETY: the array is null or has `count` flags.
    unsafe { array("flags", flags, count) }?.iter().enumerate().map(read).collect()
}

/// Where the caller wants a new object. It holds null until it is given one.
pub(crate) struct Out<T>(*mut *mut T);

impl<T> Out<T> {
    pub(crate) unsafe fn new(argument: &str, place: *mut *mut T) -> Result<Self> {
        if place.is_null() {
            return Err(null_error(argument));
        }
        // SAFETY: it is not null, so it may be written.
        unsafe { place.write(std::ptr::null_mut()) };
        Ok(Self(place))
    }

    pub(crate) fn give(self, object: *mut T) {
        // SAFETY: `new` has written there already.
        unsafe { self.0.write(object) }
    }
}

/// Frees what came from a box, and ignores null.
pub(crate) unsafe fn free<T>(object: *mut T) {
    if !object.is_null() {
        // SAFETY: it is not null, so it is a box that the caller gives up.
        let object = unsafe { Box::from_raw(object) };
        _ = catch_panic(|| drop(object));
    }
}
