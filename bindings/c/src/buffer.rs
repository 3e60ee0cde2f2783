//! Output that the caller owns.

use std::ffi::c_void;

/// Bytes of output. Only the library makes these.
#[repr(C)]
pub struct SpirulaBuffer {
    /// Aligned for uint32_t, so SPIR-V can go to Vulkan as it is. A NUL follows the bytes, so text is a C string.
    pub data: *const c_void,
    /// The number of bytes, without that NUL.
    pub size: usize,
}

/// The caller gets a pointer to the first field, which is one to the whole.
#[repr(C)]
struct Owner {
    public: SpirulaBuffer,
    words: Vec<u32>,
}

impl SpirulaBuffer {
    pub(crate) fn copy_of(bytes: &[u8]) -> *mut Self {
        let (whole, rest) = bytes.as_chunks();
        // The last word has at least one byte to spare, for the NUL.
        let mut last = [0; 4];
        last[..rest.len()].copy_from_slice(rest);
        let words = Vec::from_iter(whole.iter().chain([&last]).map(|&word| u32::from_ne_bytes(word)));
        let public = Self { data: words.as_ptr().cast(), size: bytes.len() };
        Box::into_raw(Box::new(Owner { public, words })).cast()
    }
}

/// Frees a buffer and its bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirula_buffer_free(buffer: *mut SpirulaBuffer) {
    // SAFETY: `copy_of` made it from a boxed owner.
    unsafe { crate::arguments::free(buffer.cast::<Owner>()) }
}
