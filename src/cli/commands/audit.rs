//! `nqueens audit`.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::json;

use crate::cli::failure::Failure;
use crate::cli::flags::options::SolverOptions;
use crate::cli::flags::parsers;
use crate::cli::output;
use crate::cli::output::progress;
use crate::server::files::part::describe_count;
use crate::server::jobs::{self, CONFIDENCE, Recomputed, Selection};
use crate::solver::{BalanceCheck, Interval, Tally};

const DEFAULT_SAMPLE: usize = 20;
/// Past this many, wrong units appear in the JSON alone.
const MAX_WRONG_SHOWN: usize = 20;

#[derive(clap::Args)]
#[command(mut_arg("checkpoint_interval", |argument| argument.hide(true)), after_help = "\
It reads the problem and the plan from the files, checks their checksums and that they hold every unit,
tests their total and the plan's weights, and recomputes some units by the second route of a double
check. It opens no cache.

It exits with 3 if a value is wrong, or else with 2 if a part is missing, unfinished or damaged.

Examples:
  nqueens audit q17.*.part
  nqueens audit q24.part --sample 100 --seed 7 --json")]
pub struct Audit {
    /// The files that `part` or `job export` wrote
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Recompute K units, drawn at random [default: 20, or none with --unit]
    #[arg(long, value_name = "K")]
    sample: Option<usize>,
    /// Chooses the sample [default: a new seed, which the files' author cannot have known]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Recompute these units
    #[arg(long, value_name = "U", value_delimiter = ',')]
    unit: Vec<u32>,
    /// Spend this long on the tests of the total, which makes the estimate tighter
    #[arg(long, value_name = "TIME", value_parser = parsers::duration)]
    time_budget: Option<Duration>,
    /// Print a JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten, next_help_heading = "Compute options")]
    solver: SolverOptions,
}

impl Audit {
    pub async fn run(self) -> Result<(), Failure> {
        let options = self.solver.resolve_without_cache()?;
        let seed = self
            .seed
            .map_or_else(|| getrandom::u32().map(u64::from), Ok)
            .map_err(Failure::other)?;
        let sample = self.sample.unwrap_or(if self.unit.is_empty() { DEFAULT_SAMPLE } else { 0 });
        let selection = Selection { sample, seed, units: self.unit, time_budget: self.time_budget };
        let audit =
            progress::metered(|it| jobs::audit(&options, &self.files, selection, it)).await?;
        if self.json { print_json(&audit, seed) } else { print_table(&audit, seed) }?;
        match (is_wrong(&audit), audit.faults.is_empty()) {
            (true, _) => Err(Failure::REPORTED_WRONG),
            (false, false) => Err(Failure::REPORTED_BAD_INPUT),
            (false, true) => Ok(()),
        }
    }
}

fn is_wrong(audit: &jobs::Audit) -> bool {
    audit.contradicts_itself || audit.disagreements().next().is_some()
}

fn print_table(audit: &jobs::Audit, seed: u64) -> Result<(), Failure> {
    let jobs::Audit { planned, kernels, units_present, sampled, recomputed, .. } = audit;
    let units = planned.plan.units();
    let wrong = audit.disagreements().count();
    let mut rows = vec![
        ("files", format!("a {}", describe_count(&planned.query, planned.version().number()))),
        ("coverage", format!("{units_present} of {units} units have sound checksums")),
    ];
    rows.extend(audit.faults.iter().map(|fault| ("fault", fault.clone())));
    rows.extend(audit.count.map(|count| ("their sum", count.to_string())));
    if let Some(check) = audit.total_check.as_ref() {
        let is_sound = check.fault.is_none();
        rows.extend(
            (is_sound && check.modulus > 1)
                .then(|| ("congruence", format!("holds modulo {}", check.modulus))),
        );
        rows.extend(
            (is_sound || check.estimate.is_some()).then(|| ("estimate", opinion(check.estimate))),
        );
        for &BalanceCheck { heavy_queens, claimed, estimate } in &check.balances {
            let opinion = opinion(estimate);
            rows.push((
                "balance",
                format!("{heavy_queens} heavy queens: {claimed}; the estimate {opinion}"),
            ));
        }
    }
    rows.extend(
        (audit.weights_hold == Some(true)).then(|| ("weights", "pass their rehearsal".to_owned())),
    );
    let recomputed = format!(
        "{} units by the second route on {kernels}, {sampled} of them drawn with --seed {seed}: {}",
        recomputed.len(),
        if wrong == 0 { "none differs".to_owned() } else { format!("{wrong} wrong") },
    );
    rows.push(("recomputed", recomputed));
    for Recomputed { record, value } in audit.disagreements().take(MAX_WRONG_SHOWN) {
        let workers = Vec::from_iter(record.witnesses.iter().map(|it| &*it.worker)).join(" and ");
        let unit = record.unit;
        let recorded = record.value;
        rows.push((
            "wrong",
            format!("unit {unit} is {value} here, but {workers} recorded {recorded}"),
        ));
    }
    if !is_wrong(audit) {
        rows.extend([("ruled out", ruled_out(audit)), ("not ruled out", not_ruled_out(audit))]);
    }
    output::print_table(&rows)
}

fn opinion(estimate: Option<Interval>) -> String {
    estimate.map_or("has no opinion".to_owned(), |Interval { low, high, .. }| {
        format!("gives {low:.4e} to {high:.4e}")
    })
}

fn is_exhaustive(audit: &jobs::Audit) -> bool {
    !audit.recomputed.is_empty() && audit.recomputed.len() == audit.units_present
}

fn ruled_out(audit: &jobs::Audit) -> String {
    let units = audit.units_present;
    let percent = 100.0 * CONFIDENCE;
    match audit.wrong_units_ruled_out() {
        _ if audit.recomputed.is_empty() => {
            "nothing about any unit, since none was recomputed".to_owned()
        }
        _ if is_exhaustive(audit) => "any wrong unit in these files".to_owned(),
        Some(wrong) => {
            format!("{wrong} or more wrong units of {units}, with {percent}% confidence")
        }
        None => "nothing about the units that were not recomputed".to_owned(),
    }
}

fn not_ruled_out(audit: &jobs::Audit) -> String {
    let algorithm = "a fault of the algorithm, which both routes share";
    if is_exhaustive(audit) {
        return algorithm.to_owned();
    }
    // Rounded up, so that it never claims too much.
    let percent = (1000.0 * audit.chance_to_miss(1) - 1e-6).ceil() / 10.0;
    format!(
        "a few wrong units, though one is enough to spoil the count: this sample misses a single \
         one {percent}% of the time. Nor {algorithm}"
    )
}

fn print_json(audit: &jobs::Audit, seed: u64) -> Result<(), Failure> {
    let jobs::Audit { planned, recomputed, .. } = audit;
    let disagreement = |Recomputed { record, value }: &Recomputed| {
        json!({
            "unit": record.unit,
            "recorded": record.value.to_string(),
            "recomputed": value.to_string(),
            "witnesses": &*record.witnesses,
        })
    };
    let interval = |it: Interval| json!({"value": it.value, "low": it.low, "high": it.high});
    let balance = |it: &BalanceCheck| json!({"heavy_queens": it.heavy_queens, "count": it.claimed.to_string(), "estimate": it.estimate.map(interval)});
    let is_sound = !is_wrong(audit);
    let check = audit.total_check.as_ref();
    output::print(json!({
        "n": planned.query.matrix.n(),
        "unique": planned.query.tally == Tally::Unique,
        "plan_version": planned.version().number(),
        "units": planned.plan.units(),
        "units_present": audit.units_present,
        "faults": audit.faults,
        "count": audit.count.map(|count| count.to_string()),
        "modulus": check.map(|check| check.modulus as u64),
        "estimate": check.and_then(|check| check.estimate).map(interval),
        "balances": Vec::from_iter(check.iter().flat_map(|check| &check.balances).map(balance)),
        "weights_hold": audit.weights_hold,
        "kernel": audit.kernels.to_string(),
        "seed": seed.to_string(),
        "sampled": audit.sampled,
        "recomputed": Vec::from_iter(recomputed.iter().map(|it| it.record.unit)),
        "disagreements": Vec::from_iter(audit.disagreements().map(disagreement)),
        "wrong_units_ruled_out": audit.wrong_units_ruled_out().filter(|_| is_sound),
        "chance_to_miss_one": audit.chance_to_miss(1),
    }))
}
