//! Gives the shared library its name, so that a program which links it does not record the path that it had then.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let setting = |name| std::env::var(name).unwrap_or_default();
    if setting("CARGO_CFG_TARGET_VENDOR") == "apple" {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-install_name,@rpath/libspirula.dylib");
    } else if setting("CARGO_CFG_TARGET_FAMILY") == "unix" {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libspirula.so");
    }
}
