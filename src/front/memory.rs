//! Gives the memory of an unloaded trace back to the system.

/// By default glibc raises its thresholds each time a large block is freed, and soon keeps all
/// that a trace once took. Setting them stops that.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn release_large_blocks() {
    use std::ffi::c_int;

    const M_TRIM_THRESHOLD: c_int = -1;
    const M_MMAP_THRESHOLD: c_int = -3;
    // SAFETY: this is glibc's signature, and it checks both numbers.
    unsafe extern "C" {
        safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
    }
    mallopt(M_MMAP_THRESHOLD, 2 << 20);
    mallopt(M_TRIM_THRESHOLD, 4 << 20);
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn release_large_blocks() {}
