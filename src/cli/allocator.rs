//! Makes a server's freed memory go back to the system.

/// Once glibc has seen a large block freed, it keeps such blocks in each thread's arena. Large finds
/// then leave hundreds of MiB behind, whatever `--memory` says. Fixed thresholds stop that.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
pub fn release_large_blocks() {
    const LARGE: i32 = 2 << 20;
    // SAFETY: `mallopt` takes two integers, and locks the allocator while it applies them.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGE);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 * LARGE);
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn release_large_blocks() {}
