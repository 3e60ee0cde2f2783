//! The `spirula-opt` command.

fn main() -> std::process::ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    grow_heaps_in_large_steps();
    spirula_opt::Tool::default().main()
}

/// By default glibc grows a thread's heap a page at a time, and each step stalls the page faults of the other threads.
/// That was a tenth of the time of a large binary's round trip. Pages that are never touched cost nothing.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code)]
fn grow_heaps_in_large_steps() {
    // SAFETY: `mallopt` takes only numbers, and no other thread runs yet.
    unsafe { libc::mallopt(libc::M_TOP_PAD, 60 << 20) };
}
