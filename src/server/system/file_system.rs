//! Tells a disk of this machine from one that other machines may be using.

use std::path::Path;

/// Whether `path` is on a disk of this machine, or would be if it were created.
pub fn is_local(path: &Path) -> bool {
    path.ancestors().find(|it| it.exists()).is_some_and(is_on_local_disk)
}

/// A file system that is not known to be local, such as FUSE or 9p, is taken to be shared.
#[cfg(target_os = "linux")]
fn is_on_local_disk(path: &Path) -> bool {
    /// The magic numbers of statfs(2).
    const LOCAL: [u32; 13] = [
        0xef53,      // ext2, ext3 and ext4
        0x5846_5342, // XFS
        0x9123_683e, // Btrfs
        0x2fc1_2fc1, // ZFS
        0xf2f5_2010, // F2FS
        0xca45_1a4e, // bcachefs
        0x0102_1994, // tmpfs
        0x794c_7630, // overlays
        0xf15f,      // eCryptfs
        0x3153_464a, // JFS
        0x4d44,      // FAT
        0x2011_bab0, // exFAT
        0x7366_746e, // NTFS
    ];
    rustix::fs::statfs(path).is_ok_and(|it| LOCAL.contains(&(it.f_type as u32)))
}

#[cfg(target_os = "macos")]
fn is_on_local_disk(path: &Path) -> bool {
    rustix::fs::statfs(path).is_ok_and(|it| it.f_flags & libc::MNT_LOCAL as u32 != 0)
}

/// The true name of a file on a network drive is a UNC path, even if the drive has a letter.
#[cfg(windows)]
fn is_on_local_disk(path: &Path) -> bool {
    use std::path::{Component, Prefix};

    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let Some(Component::Prefix(prefix)) = path.components().next() else { return false };
    !matches!(prefix.kind(), Prefix::UNC(..) | Prefix::VerbatimUNC(..))
}

/// On any other system, every disk is taken to be shared.
#[cfg(not(any(target_os = "linux", target_os = "macos", windows)))]
fn is_on_local_disk(_: &Path) -> bool {
    false
}

#[cfg(all(test, target_os = "linux"))]
#[test]
fn only_a_known_kind_of_file_system_is_local() {
    assert!(is_local(Path::new("/dev/shm/not/yet/there")));
    assert!(!is_local(Path::new("/proc/not/yet/there")));
}
