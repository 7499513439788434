//! `nqueens status`: says how far the part files of a count have come.

use std::path::PathBuf;

use serde_json::json;

use crate::cli::failure::Failure;
use crate::cli::output::{self, human_seconds};
use crate::server::files::part::describe_count;
use crate::server::jobs;
use crate::solver::Tally;

#[derive(clap::Args)]
#[command(after_help = "\
It reads any part files of one count, even while they are being written. It opens no cache.

Example:
  sbatch --array=\"$(nqueens status q27.*.part --json | jq -r .parts_needed)\" count.sh 27 100")]
pub struct Status {
    /// The files that `part` or `job export` wrote
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Print a JSON object
    #[arg(long)]
    json: bool,
}

impl Status {
    pub fn run(self) -> Result<(), Failure> {
        let Some(status) = jobs::status(&self.files)? else { return self.print_unbegun() };
        let jobs::Status { planned, parts, units_done, share_done, .. } = &status;
        let query = &planned.query;
        let version = planned.version().number();
        let units = planned.plan.units();
        let mut needed = Vec::new();
        for range in &status.needed {
            let first = range.start();
            let last = range.end();
            needed.push(if first == last { first.to_string() } else { format!("{first}-{last}") });
        }
        // This is the form that `sbatch --array` takes, as in 0-3,7.
        let needed = needed.join(",");
        if self.json {
            return output::print(json!({
                "n": query.matrix.n(),
                "unique": query.tally == Tally::Unique,
                "plan_version": version,
                "parts": parts,
                "parts_needed": needed,
                "units": units,
                "units_done": units_done,
                "units_in_progress": status.units_in_progress,
                "share_done": share_done,
                "cpu_seconds": status.cpu_seconds,
                "cpu_seconds_left": status.cpu_seconds_left,
                "faults": status.faults,
            }));
        }
        // The share is rounded down, so that 100% means all.
        let percent = (1000.0 * share_done).floor() / 10.0;
        let left = status.cpu_seconds_left.map(|left| format!("about {}", human_seconds(left)));
        let mut rows = vec![
            ("files", format!("a {} in {parts} parts", describe_count(query, version))),
            ("done", format!("{percent:.1}% of the work, {units_done} of {units} units")),
            ("CPU time spent", human_seconds(status.cpu_seconds)),
            ("CPU time left", left.unwrap_or_else(|| "unknown".to_owned())),
            ("parts needed", if needed.is_empty() { "none".to_owned() } else { needed }),
        ];
        rows.extend(status.faults.iter().map(|fault| ("fault", fault.clone())));
        output::print_table(&rows)
    }

    /// Prints the status of files that have no header yet, and so do not say which count they are
    /// of, or how many parts it has.
    fn print_unbegun(&self) -> Result<(), Failure> {
        if !self.json {
            let rows = [("done", "nothing: no file has its header"), ("parts needed", "all")];
            return output::print_table(&rows.map(|(name, value)| (name, value.to_owned())));
        }
        output::print(json!({
            "n": null,
            "unique": null,
            "plan_version": null,
            "parts": null,
            "parts_needed": null,
            "units": null,
            "units_done": 0,
            "units_in_progress": 0.0,
            "share_done": 0.0,
            "cpu_seconds": 0.0,
            "cpu_seconds_left": null,
            "faults": [],
        }))
    }
}
