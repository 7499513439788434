//! `nqueens bench`: times the solver on a fixed workload.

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

/// All that `bench` prints. Its fields are those of the JSON object.
#[derive(Serialize)]
struct BenchReport {
    cpu: String,
    kernel: String,
    threads: usize,
    #[serde(flatten)]
    halves: MethodReport,
    colours: MethodReport,
}

/// The timings of one method's workload.
#[derive(Serialize)]
struct MethodReport {
    boards: Vec<BoardReport>,
    seconds: f64,
    /// A digest of the values of all the units that were run.
    signature: String,
}

/// The timing of some or all units of one board's plan.
#[derive(Serialize)]
struct BoardReport {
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
        let time = |version| Workload::standard(version).map(|it| it.run(&solver, &pool)).collect();
        let [halves, colours]: [Vec<_>; 2] = PlanVersion::ALL.map(time);
        let report = BenchReport {
            cpu: cpu_name().unwrap_or_else(|| std::env::consts::ARCH.to_owned()),
            kernel: solver.kernel().to_string(),
            threads,
            halves: MethodReport::of(&halves),
            colours: MethodReport::of(&colours),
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

impl BoardReport {
    fn of(timing: &Timing) -> Self {
        let mut phase_seconds = Map::new();
        for (name, time) in &timing.phases {
            phase_seconds.insert(name.clone(), time.as_secs_f64().into());
        }
        let mut steps = Map::new();
        for &(name, count) in &timing.steps {
            steps.insert(name.to_owned(), count.into());
        }
        Self {
            n: timing.n,
            units_run: timing.values.len(),
            units: timing.plan_units,
            seconds: timing.elapsed.as_secs_f64(),
            phase_seconds,
            steps,
        }
    }
}

impl MethodReport {
    fn of(timings: &[Timing]) -> Self {
        let mut signature = Sha256::new();
        for value in timings.iter().flat_map(|timing| &timing.values) {
            signature.update(value.to_le_bytes());
        }
        Self {
            boards: timings.iter().map(BoardReport::of).collect(),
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
        for BoardReport { n, units_run, units, seconds, phase_seconds, .. } in self.boards {
            let phases = phase_seconds.values().filter_map(Value::as_f64);
            let phases: String = phases.map(|seconds| format!("{seconds:10.3}")).collect();
            let share = format!("{units_run} of {units}");
            output::print(format!("{n} {share:>14} {seconds:9.3}{phases}"))?;
        }
        Ok(())
    }
}

/// The CPU's name and model. Only Linux tells them without a system library.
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
