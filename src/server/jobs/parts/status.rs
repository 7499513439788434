//! Says how far some part files have come, finished or not.

use std::fs::File;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use super::split::{Split, WorkDone, read_split};
use crate::server::files::part::lacks_its_header;
use crate::server::values::{Error, PlannedCount, Reason};

/// The progress of a count that is split into parts.
pub struct Status {
    pub planned: PlannedCount,
    pub parts: u32,
    pub units_done: usize,
    /// How many units' worth of the unfinished ones is done.
    pub units_in_progress: f64,
    /// How much of the count's expected work is done, from 0 to 1. It is 1 only if every unit is.
    pub share_done: f64,
    pub cpu_seconds: f64,
    /// An estimate, which is None until some work has been done.
    pub cpu_seconds_left: Option<f64>,
    /// The parts that are missing, unfinished or damaged.
    pub needed: Vec<RangeInclusive<u32>>,
    /// What is wrong with the files, besides being incomplete.
    pub faults: Vec<String>,
}

/// Reads the progress of part files. None if no file has come as far as its header, so that nothing
/// is known of the count.
pub fn status(files: &[PathBuf]) -> Result<Option<Status>, Error> {
    let is_unbegun =
        |path: &PathBuf| path.is_file() && File::open(path).is_ok_and(lacks_its_header);
    if files.iter().all(is_unbegun) {
        return Ok(None);
    }
    let split = read_split(files).map_err(|faults| {
        Reason::InvalidPart
            .because(format!("there is no part to report on:\n{}", faults.join("\n")))
    })?;
    let Split { planned, parts, records, in_progress, needed, mut faults, gaps, .. } = split;
    faults.retain(|fault| !gaps.contains(fault));
    let plan = &planned.plan;
    let shares = plan.rough_shares();
    let done = records.iter().map(|record| WorkDone {
        unit: record.unit,
        share: 1.0,
        cpu_microseconds: record.cpu_microseconds,
    });
    // A part does its dearest units first, so each counts for the time that the plan expects of it.
    let mut work_done = 0.0;
    let mut cpu_seconds = 0.0;
    for WorkDone { unit, share, cpu_microseconds } in done.chain(in_progress.iter().copied()) {
        work_done += share * shares[unit as usize];
        cpu_seconds += cpu_microseconds.max(0) as f64 / 1e6;
    }
    let is_whole = records.len() == plan.units() as usize;
    let share_done = if is_whole { 1.0 } else { f64::min(work_done, 1.0f64.next_down()) };
    Ok(Some(Status {
        parts,
        units_done: records.len(),
        units_in_progress: in_progress.iter().fold(0.0, |sum, work| sum + work.share),
        share_done,
        cpu_seconds,
        cpu_seconds_left: (share_done > 0.0).then(|| cpu_seconds * (1.0 - share_done) / share_done),
        needed,
        faults,
        planned,
    }))
}
