//! Exports and part files. No fuzzer would find a checksum, so lines that have none are given theirs.

use std::sync::{Arc, LazyLock};

use futures::stream;
use tempfile::TempDir;

use super::{RUNTIME, options};
use crate::server::engine::Engine;
use crate::server::jobs::merge;
use crate::server::values::{Reason, checksum};

static ENGINE: LazyLock<(TempDir, Arc<Engine>)> = LazyLock::new(|| {
    let folder = TempDir::new().unwrap();
    let engine = Engine::open(&options(&folder)).unwrap();
    (folder, engine)
});

/// Each line is salted with the one before if `is_chained`, and else with the first.
fn sealed(text: &[u8], is_chained: bool) -> Vec<u8> {
    let mut file = Vec::new();
    let mut salt = [0; 8];
    for (index, line) in text.split_inclusive(|&byte| byte == b'\n').enumerate() {
        let Some(content) = line.strip_suffix(b"}\n") else {
            file.extend(line);
            continue;
        };
        let sum = checksum(&[&salt, content]);
        file.extend(content);
        file.extend(format!(",\"checksum\":\"{}\"}}\n", hex::encode(sum)).bytes());
        salt = if is_chained || index == 0 { sum } else { salt };
    }
    file
}

/// An export is refused, or is taken whole: a second import adds nothing.
pub fn import(bytes: &[u8]) {
    let engine = &ENGINE.1;
    let file = sealed(bytes, true);
    let import = || engine.admin.import(stream::iter([Ok(file.clone().into())]));
    RUNTIME.block_on(async {
        match import().await {
            Ok(_) => assert_eq!(import().await.unwrap().added, 0),
            Err(error) => {
                assert!(matches!(error.reason, Reason::InvalidExport | Reason::ImportConflict));
            }
        }
    });
}

/// Files, which zero bytes separate, are refused or merged.
pub fn part(bytes: &[u8]) {
    let (folder, engine) = &*ENGINE;
    let write = |(index, text)| {
        let path = folder.path().join(format!("{index}.part"));
        std::fs::write(&path, sealed(text, false)).unwrap();
        path
    };
    let files = Vec::from_iter(bytes.splitn(4, |&byte| byte == 0).enumerate().map(write));
    if let Err(error) = RUNTIME.block_on(merge(&engine.cache, &engine.compute, files)) {
        use Reason::{CacheConflict, CheckFailed, InvalidPart};
        assert!(matches!(error.reason, InvalidPart | CheckFailed | CacheConflict), "{error}");
    }
}
