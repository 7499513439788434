//! Sums part files into a count, or says everything that stands in the way.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::engine::files::part::{self, Contents, Header};
use crate::engine::units::{Ledger, keep_distinct};
use crate::engine::{Counted, Engine, Error, Reason};
use crate::solver::{PLAN_VERSION, Plan};
use crate::store::{Entry, Key};

/// Longer runs of missing parts are named as a range.
const MAX_NAMED_SINGLY: u32 = 20;

impl Engine {
    /// Stores the total in the cache.
    pub async fn merge(self: &Arc<Self>, files: &[PathBuf]) -> Result<Counted, Error> {
        let files = files.to_vec();
        let (key, count) = self.blocking(move |_| sum(&files)).await??;
        self.record_sum(key, count).await
    }
}

fn sum(files: &[PathBuf]) -> Result<(Key, Entry), Error> {
    let mut faults = Vec::new();
    let mut parts: Vec<_> = files.iter().filter_map(|path| read(path, &mut faults)).collect();
    let Some(model) = commonest(&parts) else { return Err(refusal(faults)) };
    parts.retain(|(path, Contents { header, .. })| {
        let belongs = header.is_sibling_of(&model);
        if !belongs {
            faults.push(format!("{} is foreign: it holds {}", path.display(), header.describe()));
        }
        belongs
    });
    let query = model.query();
    let plan = Plan::new(&query.matrix, query.tally);
    if (model.plan_version, model.units) != (PLAN_VERSION, plan.units()) {
        let (theirs, units) = (model.plan_version, model.units);
        faults.push(format!("this nqueens does not know plan version {theirs} with {units} units"));
        return Err(refusal(faults));
    }

    let mut copies = BTreeMap::<u32, Vec<_>>::new();
    parts.into_iter().for_each(|part| copies.entry(part.1.header.index).or_default().push(part));
    faults.extend(missing(copies.keys().copied(), model.of));
    let (sizes, mut ledger) = (model.part_sizes(), Ledger::default());
    for (index, copies) in copies {
        let names = Vec::from_iter(copies.iter().map(|(path, _)| path.display().to_string()));
        let name = format!("part {index} of {} ({})", model.of, names.join(", "));
        let expected = sizes.get(index as usize).copied().unwrap_or(0);
        let is_damaged = copies.iter().any(|(_, copy)| copy.damage.is_some());
        let mut records = copies.into_iter().flat_map(|(_, copy)| copy.records).collect();
        if let Some(unit) = keep_distinct(&mut records).first() {
            faults.push(format!("{name} has copies that disagree on unit {unit}"));
        } else if records.len() < expected && !is_damaged {
            faults.push(format!(
                "{name} is unfinished: it has {} of {expected} units",
                records.len()
            ));
        }
        records.iter().for_each(|record| ledger.add(record));
    }
    if faults.is_empty() { Ok((query.key, ledger.total(&plan)?)) } else { Err(refusal(faults)) }
}

fn read<'a>(path: &'a Path, faults: &mut Vec<String>) -> Option<(&'a Path, Contents)> {
    let name = path.display();
    let file = File::open(path).map_err(|error| faults.push(format!("{name} is missing: {error}")));
    let contents = part::read(BufReader::new(file.ok()?))
        .map_err(|fault| faults.push(format!("{name} is damaged or foreign: {fault}")))
        .ok()?;
    faults.extend(
        contents
            .damage
            .iter()
            .map(|fault| format!("{name} is damaged: {fault}; run its part again")),
    );
    Some((path, contents))
}

/// The split that most files belong to. Among equals, the one that was named first.
fn commonest(parts: &[(&Path, Contents)]) -> Option<Header> {
    let mut splits: Vec<(&Header, usize)> = Vec::new();
    for (_, Contents { header, .. }) in parts {
        match splits.iter_mut().find(|(model, _)| model.is_sibling_of(header)) {
            Some((_, files)) => *files += 1,
            None => splits.push((header, 1)),
        }
    }
    splits.into_iter().rev().max_by_key(|&(_, files)| files).map(|(model, _)| model.clone())
}

fn missing(present: impl Iterator<Item = u32>, of: u32) -> Vec<String> {
    let (mut faults, mut next) = (Vec::new(), 0);
    for index in present.chain([of]) {
        if index - next > MAX_NAMED_SINGLY {
            faults.push(format!("parts {next} to {} of {of} are missing", index - 1));
        } else {
            faults.extend((next..index).map(|absent| format!("part {absent} of {of} is missing")));
        }
        next = index.saturating_add(1);
    }
    faults
}

fn refusal(faults: Vec<String>) -> Error {
    Reason::InvalidPart.because(format!("the parts cannot be merged:\n{}", faults.join("\n")))
}
