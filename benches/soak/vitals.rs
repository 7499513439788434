//! Watches the server's memory, file descriptors and CPU.

use std::time::{Duration, Instant};

use tokio::time::sleep;

use crate::support::Server;

const PERIODS: usize = 10;
/// How far the last third of the soak may be above the middle one.
const ALLOWED_GROWTH: f64 = 1.1;
/// The cache keeps up to eight connections for reading, with two files each.
const CACHE_FILES: u64 = 16;

/// What the server holds at one moment: bytes of memory, and open files.
#[derive(Clone, Copy)]
pub struct Vitals {
    memory: u64,
    files: u64,
}

impl Vitals {
    pub fn of(server: &Server) -> Self {
        Self { memory: server.memory(), files: server.open_files() }
    }

    fn mean(some: &[Self]) -> Self {
        let mean = |of: fn(&Self) -> u64| some.iter().map(of).sum::<u64>() / some.len() as u64;
        Self { memory: mean(|it| it.memory), files: mean(|it| it.files) }
    }
}

impl std::fmt::Display for Vitals {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} MiB and {} files", self.memory >> 20, self.files)
    }
}

/// Takes the server's vitals four times a second until `end`.
pub async fn follow(server: &Server, end: Instant) -> Vec<Vitals> {
    let mut history = Vec::new();
    while Instant::now() < end || history.len() < PERIODS {
        history.push(Vitals::of(server));
        sleep(Duration::from_millis(250)).await;
    }
    history
}

/// Prints the figures, and gives what is wrong with them. The clients must have gone.
pub async fn judge(server: &Server, at_rest: Vitals, history: &[Vitals]) -> Vec<&'static str> {
    println!("Before the load: {at_rest}");
    for (index, period) in history.chunks(history.len().div_ceil(PERIODS)).enumerate() {
        println!("  mean of tenth {:2}: {}", index + 1, Vitals::mean(period));
    }
    sleep(Duration::from_secs(3)).await;
    let ticks = server.cpu_ticks();
    sleep(Duration::from_secs(10)).await;
    let ticks = server.cpu_ticks() - ticks;
    let after = Vitals::of(server);
    let peak = server.peak_memory() >> 20;
    let busy = ticks as f64 / 10.0;
    println!("After it: {after}, and {busy:.1}% of a core. The peak was {peak} MiB");

    let third = history.len() / 3;
    let [middle, last] = [1, 2].map(|index| Vitals::mean(&history[index * third..][..third]));
    let grew = |middle: u64, last: u64| last as f64 > ALLOWED_GROWTH * middle as f64;
    let checks = [
        (grew(middle.memory, last.memory), "memory did not level off"),
        (grew(middle.files, last.files), "file descriptors did not level off"),
        (after.files > at_rest.files + 2 * CACHE_FILES, "file descriptors were not given back"),
        (busy > 1.0, "the CPU is not idle"),
    ];
    checks.into_iter().filter_map(|(has_failed, fault)| has_failed.then_some(fault)).collect()
}
