//! Tells a disk of this machine from one that other machines may be using.

use std::path::Path;

/// A file system that is not known to be local, such as FUSE or 9p, is taken to be shared.
#[cfg(target_os = "linux")]
pub fn is_local(path: &Path) -> bool {
    // The magic numbers of statfs(2) for ext4, XFS, Btrfs, ZFS, F2FS, bcachefs, tmpfs and overlays.
    const LOCAL: [u32; 8] = [
        0xef53,
        0x5846_5342,
        0x9123_683e,
        0x2fc1_2fc1,
        0xf2f5_2010,
        0xca45_1a4e,
        0x0102_1994,
        0x794c_7630,
    ];
    rustix::fs::statfs(path).is_ok_and(|it| LOCAL.contains(&(it.f_type as u32)))
}

#[cfg(target_os = "macos")]
pub fn is_local(path: &Path) -> bool {
    rustix::fs::statfs(path).is_ok_and(|it| it.f_flags & libc::MNT_LOCAL as u32 != 0)
}

/// Windows keeps a user's local data on the machine.
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub fn is_local(_: &Path) -> bool {
    cfg!(windows)
}

#[cfg(all(test, target_os = "linux"))]
#[test]
fn only_a_known_kind_of_file_system_is_local() {
    assert!(is_local(Path::new("/dev/shm")) && !is_local(Path::new("/proc")));
}
