//! Takes measurements in turn, and prints them.

use std::fmt::Display;
use std::time::Instant;

/// What some work gave, and how long it took.
pub struct Timed<T> {
    pub seconds: f64,
    pub value: T,
}

pub async fn timed<T>(work: impl Future<Output = T>) -> Timed<T> {
    let start = Instant::now();
    let value = work.await;
    Timed { seconds: start.elapsed().as_secs_f64(), value }
}

/// The median of each of the measurements that a `round` takes, one after the other.
pub async fn medians<const SIDES: usize>(
    rounds: usize,
    mut round: impl AsyncFnMut() -> [f64; SIDES],
) -> [f64; SIDES] {
    let mut all = Vec::new();
    for _ in 0..rounds {
        all.push(round().await);
    }
    std::array::from_fn(|side| {
        all.sort_by(|a, b| a[side].total_cmp(&b[side]));
        (all[(rounds - 1) / 2][side] + all[rounds / 2][side]) / 2.0
    })
}

/// Prints one line of the report.
pub fn figure(name: impl Display, value: impl Display) {
    println!("  {:46} {value}", name.to_string());
}

/// Prints a time beside that of a yardstick, which is NaN without one. Returns the speed-up.
pub fn speed(name: impl Display, ours: f64, yardstick: &str, theirs: f64) -> f64 {
    let against = format!("; {yardstick} {theirs:.3} s; {:.2} times as fast", theirs / ours);
    figure(name, format!("{ours:.3} s{}", if theirs.is_nan() { "" } else { &against }));
    theirs / ours
}

/// Prints a time as a multiple of another.
pub fn cost(name: impl Display, seconds: f64, unit: &str, unit_seconds: f64) {
    figure(
        name,
        format!("{seconds:.3} s; {:.2} times {unit} ({unit_seconds:.3} s)", seconds / unit_seconds),
    );
}

pub fn mebibytes(bytes: u64) -> String {
    format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20))
}
