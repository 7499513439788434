//! Boards chosen by what a test needs of them, so that no test rests on the solver's speed or on
//! how many units a plan has.

use tokio::sync::OnceCell;

use super::home::Home;
use super::seals;

/// The plan version that new work gets.
pub const NEWEST_VERSION: u32 = 2;

/// A board whose count outlasts any test many times over, and whose first units end within about a
/// second.
pub const LONG_N: i32 = 22;
/// Flags that let a direct call count `LONG_N`.
pub const ALLOW_LONG: &str = "--max-direct-n 24 --max-call-time 1000days";
/// A board of which no machine finishes the count, or even some thousands of units.
pub const HUGE_N: i32 = 30;

/// Flags under which a count is several times slower, and saves its work at once.
pub const SLOWLY: &str = "--threads 1 --kernel portable --checkpoint-interval 20ms";

/// A board whose count a test has time to interrupt, if that goes `SLOWLY`, and can still wait for
/// to the end.
pub async fn size_to_interrupt() -> i32 {
    size_taking(0.5).await
}

/// The least empty board that takes one thread this long, with this build on this machine.
pub async fn size_taking(cpu_seconds: f64) -> i32 {
    static SECONDS: [OnceCell<f64>; LONG_N as usize] = [const { OnceCell::const_new() }; _];
    for n in 14..LONG_N {
        let estimate = async || {
            let command = format!("estimate {n} --sample-size 10 --threads 1 --json");
            Home::new().run(&command).await.json()[0]["cpu_seconds"]["value"].as_f64().unwrap()
        };
        if *SECONDS[n as usize].get_or_init(estimate).await >= cpu_seconds {
            return n;
        }
    }
    panic!("no board below n = {LONG_N} takes {cpu_seconds} s");
}

/// The least empty board that has at least this many units.
pub async fn size_with_units(units: u64) -> i32 {
    let home = Home::new();
    let of = u32::MAX;
    for n in 14..LONG_N {
        // So late a part has no units, and its file is the header alone.
        home.run(&format!("part {n} --index {} --of {of} --out {n}", of - 1)).await;
        if seals::values(&home.read(&n.to_string()))[0]["units"].as_u64().unwrap() >= units {
            return n;
        }
    }
    panic!("no board below n = {LONG_N} has {units} units");
}
