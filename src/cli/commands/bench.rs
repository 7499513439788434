//! `nqueens bench`.

use std::fs;

use serde::Serialize;
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use crate::cli::failure::Failure;
use crate::cli::flags::options::SolverOptions;
use crate::cli::output;
use crate::solver::{PlanVersion, Timing, Workload};

#[derive(clap::Args)]
#[command(after_help = "\
It counts small boards whole and some units of larger ones, by colours and by halves, and uses no cache.
The signatures of the results are the same on every machine, kernel and number of threads. Phases add
up all threads.

Example:
  nqueens bench --threads 1 --kernel avx2")]
pub struct Bench {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    solver: SolverOptions,
}

#[derive(Serialize)]
struct Report {
    cpu: String,
    kernel: String,
    threads: usize,
    #[serde(flatten)]
    halves: Method,
    colours: Method,
}

#[derive(Serialize)]
struct Method {
    boards: Vec<Board>,
    seconds: f64,
    signature: String,
}

#[derive(Serialize)]
struct Board {
    n: usize,
    units_run: usize,
    units: u32,
    seconds: f64,
    phase_seconds: Map<String, Value>,
    #[serde(flatten)]
    steps: Map<String, Value>,
}

impl Bench {
    pub fn run(self) -> Result<(), Failure> {
        let options = self.solver.resolve_without_cache()?;
        let solver = options.solver()?;
        let threads = options.threads.get();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let pool = pool.map_err(Failure::other)?;
        let run = |version| Workload::standard(version).map(|it| it.run(&solver, &pool)).collect();
        let [halves, colours]: [Vec<_>; 2] = PlanVersion::ALL.map(run);
        let report = Report {
            cpu: cpu_name().unwrap_or_else(|| std::env::consts::ARCH.to_owned()),
            kernel: solver.kernel().to_string(),
            threads,
            halves: Method::of(&halves),
            colours: Method::of(&colours),
        };
        if self.json {
            return output::print(serde_json::to_string(&report).map_err(Failure::other)?);
        }
        let threads = report.threads.to_string();
        output::print_table(&[
            ("CPU", report.cpu),
            ("kernel", report.kernel),
            ("threads", threads),
        ])?;
        report.colours.print("Colours (plan version 2)")?;
        report.halves.print("Halves (plan version 1)")
    }
}

impl Board {
    fn of(timing: &Timing) -> Self {
        let phases = timing.phases.iter();
        Self {
            n: timing.n,
            units_run: timing.values.len(),
            units: timing.plan_units,
            seconds: timing.elapsed.as_secs_f64(),
            phase_seconds: phases
                .map(|(name, time)| (name.clone(), time.as_secs_f64().into()))
                .collect(),
            steps: timing
                .steps
                .iter()
                .map(|&(name, steps)| (name.to_owned(), steps.into()))
                .collect(),
        }
    }
}

impl Method {
    fn of(timings: &[Timing]) -> Self {
        let mut signature = Sha256::new();
        for value in timings.iter().flat_map(|timing| &timing.values) {
            signature.update(value.to_le_bytes());
        }
        Self {
            boards: timings.iter().map(Board::of).collect(),
            seconds: timings.iter().map(|timing| timing.elapsed.as_secs_f64()).sum(),
            signature: hex::encode(&signature.finalize()[..8]),
        }
    }

    fn print(self, name: &str) -> Result<(), Failure> {
        output::print(format!(
            "\n{name}: {:.3} seconds, signature {}",
            self.seconds, self.signature
        ))?;
        let names = self.boards.iter().take(1).flat_map(|board| board.phase_seconds.keys());
        let names: String = names.map(|name| format!("{name:>10}")).collect();
        output::print(format!(" n {:>14} {:>9}{names}", "units", "seconds"))?;
        for Board { n, units_run, units, seconds, phase_seconds, .. } in self.boards {
            let phases = phase_seconds.values().filter_map(Value::as_f64);
            let phases: String = phases.map(|seconds| format!("{seconds:10.3}")).collect();
            output::print(format!(
                "{n} {:>14} {seconds:9.3}{phases}",
                format!("{units_run} of {units}")
            ))?;
        }
        Ok(())
    }
}

/// Only Linux tells it without a system library.
fn cpu_name() -> Option<String> {
    let info = fs::read_to_string("/proc/cpuinfo").ok()?;
    let field = |name: &str| {
        let mut fields = info.lines().filter_map(|line| line.split_once(':'));
        fields.find(|(key, _)| key.trim() == name).map(|(_, value)| value.trim())
    };
    // A virtual machine may give no more of a name than "AMD EPYC".
    Some(format!(
        "{} (family {}, model {})",
        field("model name")?,
        field("cpu family")?,
        field("model")?
    ))
}
