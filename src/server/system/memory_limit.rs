//! The memory limit that Linux's control groups put on a container, a service or a Slurm step.

use std::fs::read_to_string;
use std::path::Path;

/// In bytes. None if there is no limit, or no control group.
pub fn of_this_process() -> Option<u64> {
    least(&read_to_string("/proc/self/cgroup").ok()?, Path::new("/sys/fs/cgroup"))
}

/// The limits of a group's ancestors bind it too. A container may see only the top of the path to its group.
fn least(groups: &str, root: &Path) -> Option<u64> {
    let of_line = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        let (root, names): (_, &[_]) = match controllers {
            "" => (root.to_owned(), &["memory.max", "memory.high"]),
            _ if controllers.split(',').any(|it| it == "memory") => {
                (root.join("memory"), &["memory.limit_in_bytes"])
            }
            _ => return None,
        };
        let folders = Path::new(group).ancestors().map(|group| root.join(group));
        let files = folders.flat_map(|folder| names.iter().map(move |name| folder.join(name)));
        files.filter_map(|file| read_to_string(file).ok()?.trim().parse().ok()).min()
    };
    groups.lines().filter_map(of_line).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_limit_on_the_way_to_the_group_counts() {
        let root = tempfile::tempdir().unwrap();
        for (file, limit) in [
            ("slurm/memory.max", "900\n"),
            ("slurm/step/memory.max", "max\n"),
            ("slurm/other/memory.high", "700\n"),
            ("memory/memory.limit_in_bytes", "500\n"),
        ] {
            let file = root.path().join(file);
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, limit).unwrap();
        }
        for (groups, limit) in [
            ("0::/slurm/step\n", Some(900)),
            ("0::/slurm/other\n", Some(700)),
            ("5:cpu:/slurm\n4:memory:/docker/unseen\n0::/\n", Some(500)),
            ("0::/user\n", None),
        ] {
            assert_eq!(least(groups, root.path()), limit, "{groups}");
        }
    }
}
