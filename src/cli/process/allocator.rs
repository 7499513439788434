//! Makes a server's freed memory go back to the system.

/// Makes glibc give freed memory back. Left alone, it keeps what each thread has freed, and a busy
/// server then grows by hundreds of MiB, whatever `--memory` says.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
pub fn release_freed_memory() {
    /// A block of this size goes back when it is freed. By default the size rises with use.
    const LARGE: i32 = 2 << 20;
    /// Smaller blocks go back this often, which takes some milliseconds.
    const PERIOD: std::time::Duration = std::time::Duration::from_secs(10);

    // SAFETY: `mallopt` takes two integers, and locks the allocator while it applies them.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGE);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 * LARGE);
    }
    std::thread::spawn(|| {
        loop {
            std::thread::sleep(PERIOD);
            // SAFETY: it touches only free blocks, under the allocator's locks.
            unsafe { libc::malloc_trim(0) };
        }
    });
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn release_freed_memory() {}
