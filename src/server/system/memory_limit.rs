//! The memory limit that Linux's control groups put on a container, a service or a Slurm step.

use std::fs::read_to_string;
use std::path::Path;

/// This process's limit in bytes. None if there is no limit, or no control group.
pub fn of_this_process() -> Option<u64> {
    least(&read_to_string("/proc/self/cgroup").ok()?, Path::new("/sys/fs/cgroup"))
}

/// The least limit on any of `groups`, which is the text of `/proc/self/cgroup`.
fn least(groups: &str, root: &Path) -> Option<u64> {
    groups.lines().filter_map(|line| limit_of_line(line, root)).min()
}

/// A line is "ID:CONTROLLERS:/GROUP". Version 2 of control groups names no controllers, and version
/// 1 has a folder for each.
fn limit_of_line(line: &str, root: &Path) -> Option<u64> {
    let (_id, rest) = line.split_once(':')?;
    let (controllers, group) = rest.split_once(":/")?;
    if controllers.is_empty() {
        least_on_path(root, group, &["memory.max", "memory.high"])
    } else if controllers.split(',').any(|controller| controller == "memory") {
        least_on_path(&root.join("memory"), group, &["memory.limit_in_bytes"])
    } else {
        None
    }
}

/// The least number in the files with these `names`, in `group` and its ancestors, whose limits
/// bind it too. Files may be missing, since a container may see only the top of that path.
fn least_on_path(root: &Path, group: &str, names: &[&str]) -> Option<u64> {
    let mut limits = Vec::new();
    for ancestor in Path::new(group).ancestors() {
        for name in names {
            if let Ok(text) = read_to_string(root.join(ancestor).join(name))
                && let Ok(limit) = text.trim().parse()
            {
                limits.push(limit);
            }
        }
    }
    limits.into_iter().min()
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
