//! What the targets in .fuzz/ run. Each takes any bytes, and panics only on a fault of the product.
//! It is compiled for the fuzzer and for tests, and is no part of the library.

mod files;
mod notation;
mod requests;

use std::sync::LazyLock;
use std::time::Duration;

use tempfile::TempDir;
use tokio::runtime::{Builder, Runtime};

pub use self::files::{import, part};
pub use self::notation::{answer, batch, boards, problem};
pub use self::requests::{connect, request, resume_token};
use crate::server::jobs::hear_anything;
use crate::server::options::Options;

static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| Builder::new_current_thread().enable_all().build().unwrap());

/// Messages from the broker, to a server and to a worker.
pub fn broker(bytes: &[u8]) {
    RUNTIME.block_on(hear_anything(bytes));
}

/// For an engine with a small cache of its own in `folder`.
fn options(folder: &TempDir) -> Options {
    Options {
        threads: 1.try_into().unwrap(),
        memory: 64 << 20,
        max_cache_size: 16 << 20,
        max_call_time: Duration::from_secs(10),
        ..Options::new(folder.path().join("cache.db"))
    }
}

#[test]
fn every_target_takes_its_seeds() {
    let targets = [
        ("answer", answer as fn(&[u8])),
        ("batch", batch),
        ("boards", boards),
        ("broker", broker),
        ("connect", connect),
        ("import", import),
        ("part", part),
        ("problem", problem),
        ("request", request),
        ("resume_token", resume_token),
    ];
    let seeds = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(".fuzz/seeds");
    for (name, target) in targets {
        for file in seeds.join(name).read_dir().unwrap() {
            target(&std::fs::read(file.unwrap().path()).unwrap());
        }
    }
}
