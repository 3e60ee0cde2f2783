//! The few functions that our dependencies ask of the system's math library, which then need not be loaded. That
//! saves a twentieth of the time of a small shader. Constants are never folded with these.
#![expect(unsafe_code)]

// SAFETY: each has the signature and the meaning of the C function of its name.

#[unsafe(no_mangle)]
extern "C" fn exp(x: f64) -> f64 {
    libm::exp(x)
}

#[unsafe(no_mangle)]
extern "C" fn log2(x: f64) -> f64 {
    libm::log2(x)
}

#[unsafe(no_mangle)]
extern "C" fn pow(x: f64, y: f64) -> f64 {
    libm::pow(x, y)
}
