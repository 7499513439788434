//! Notices a cache on a network file system. SQLite keeps its log in order through shared memory,
//! which two machines do not have.

use std::path::Path;

pub fn warn_if_shared(cache: &Path) {
    if let Some(name) = kind_of(cache).and_then(network_name) {
        tracing::warn!(
            "the cache {} is on {name}, and is corrupted if two machines use it at once. Give each \
             a cache on its own disk, with --cache or NQUEENS_CACHE",
            cache.display()
        );
    }
}

#[cfg(target_os = "linux")]
fn kind_of(path: &Path) -> Option<u32> {
    rustix::fs::statfs(path).ok().map(|file_system| file_system.f_type as u32)
}

#[cfg(not(target_os = "linux"))]
fn kind_of(_: &Path) -> Option<u32> {
    None
}

/// By the magic number that statfs(2) gives.
fn network_name(kind: u32) -> Option<&'static str> {
    Some(match kind {
        0x6969 => "NFS",
        0x517b | 0xfe53_4d42 | 0xff53_4d42 => "SMB",
        0x0bd0_0bd0 => "Lustre",
        0x4750_4653 => "GPFS",
        0x1983_0326 => "BeeGFS",
        0x00c3_6400 => "CephFS",
        0x5346_414f | 0x6b41_4653 => "AFS",
        0x0116_1970 => "GFS2",
        0x7461_636f => "OCFS2",
        _ => return None,
    })
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn nfs_is_told_from_a_file_system_of_this_machine() {
        assert_eq!(network_name(rustix::fs::NFS_SUPER_MAGIC as u32), Some("NFS"));
        let own = kind_of(Path::new("/proc")).unwrap();
        assert_eq!((own, network_name(own)), (rustix::fs::PROC_SUPER_MAGIC as u32, None));
    }
}
