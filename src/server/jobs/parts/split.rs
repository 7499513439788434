//! Reads the part files of one count, and says everything that is wrong with them as a set.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs::File;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use crate::server::files::part::{self, Contents, Header};
use crate::server::runs::keep_distinct;
use crate::server::values::{Partials, PlannedCount, UnitRecord};
use crate::solver::PlanVersion;

/// Longer runs of missing parts are named as a range.
const MAX_NAMED_SINGLY: u32 = 20;

/// What the files hold of a count.
pub struct Split {
    pub planned: PlannedCount,
    /// One for each unit that they have and agree on.
    pub records: Vec<UnitRecord>,
    /// The units on which copies of a part disagree.
    pub disputed: Vec<u32>,
    /// Empty if they hold the whole count, and nothing else.
    pub faults: Vec<String>,
    /// Those of `faults` that only say that a part is missing or unfinished.
    pub gaps: HashSet<String>,
    pub parts: u32,
    /// The parts that have to be run, for the first time or again.
    pub needed: Vec<RangeInclusive<u32>>,
    /// For each partial run: its unit, the share of that unit that it has done, and its CPU microseconds.
    pub in_progress: Vec<(u32, f64, i64)>,
}

/// It fails, with the faults, if the files name no count that this program can plan.
pub fn read_split(files: &[PathBuf]) -> Result<Split, Vec<String>> {
    let mut faults = Vec::new();
    let mut parts: Vec<_> = files.iter().filter_map(|path| read(path, &mut faults)).collect();
    let Some(model) = commonest(&parts) else { return Err(faults) };
    let mut versions = BTreeSet::from([model.plan_version]);
    parts.retain(|(path, Contents { header, .. })| {
        let name = path.display();
        let belongs = header.is_sibling_of(&model);
        if header.is_other_version_of(&model) {
            let theirs = header.plan_version;
            let ours = model.plan_version;
            faults.push(format!("{name} has plan version {theirs}, but others have {ours}"));
            versions.insert(theirs);
        } else if !belongs {
            faults.push(format!("{name} is foreign: it holds {}", header.describe()));
        }
        belongs
    });
    let planned = PlanVersion::from_number(model.plan_version)
        .map(|version| PlannedCount::new(model.query(), version))
        .filter(|planned| planned.plan.units() == model.units);
    let Some(planned) = planned else {
        let theirs = model.plan_version;
        let units = model.units;
        faults.push(format!("this nqueens does not know plan version {theirs} with {units} units"));
        return Err(faults);
    };

    let mut copies = BTreeMap::<u32, Vec<_>>::new();
    parts.into_iter().for_each(|part| copies.entry(part.1.header.index).or_default().push(part));
    let absent = others(copies.keys().copied(), model.of);
    let absent = Vec::from_iter(absent.into_iter().flat_map(|parts| missing(parts, model.of)));
    faults.extend(absent.clone());
    let mut gaps = HashSet::from_iter(absent);
    let mut complete = Vec::new();
    let mut in_progress = Vec::new();
    let lacks_parts = copies.len() < model.of as usize;
    let sizes = model.part_sizes();
    let mut all = Vec::new();
    let mut disputed = Vec::new();
    for (index, copies) in copies {
        let names = Vec::from_iter(copies.iter().map(|(path, _)| path.display().to_string()));
        let name = format!("part {index} of {} ({})", model.of, names.join(", "));
        let expected = sizes.get(index as usize).copied().unwrap_or(0);
        let is_damaged = copies.iter().any(|(_, copy)| copy.damage.is_some());
        let partials =
            Partials::from_iter(copies.iter().flat_map(|(_, copy)| copy.partials.clone()));
        let runs = if copies[0].1.header.double_check { 2.0 } else { 1.0 };
        let mut records = copies.into_iter().flat_map(|(_, copy)| copy.records).collect();
        let units = keep_distinct(&mut records);
        if let Some(unit) = units.first() {
            faults.push(format!("{name} has copies that disagree on unit {unit}"));
        } else if records.len() < expected && !is_damaged {
            faults.push(format!(
                "{name} is unfinished: it has {} of {expected} units",
                records.len()
            ));
            gaps.extend(faults.last().cloned());
        }
        complete.extend((records.len() == expected && !is_damaged).then_some(index));
        let is_open =
            |unit| unit < model.units && records.binary_search_by_key(&unit, |it| it.unit).is_err();
        let open = partials.all().into_iter().filter(|run| is_open(run.unit));
        in_progress
            .extend(open.map(|run| (run.unit, run.position.share() / runs, run.cpu_microseconds)));
        disputed.extend(units);
        all.append(&mut records);
    }
    if versions.len() > 1 {
        faults.push(remedy_for_mixed(&versions));
    } else if lacks_parts && planned.version() != PlanVersion::NEWEST {
        faults.push(format!("start the missing parts with --plan-version {}", planned.version()));
    }
    let needed = others(complete.into_iter(), model.of);
    Ok(Split {
        planned,
        records: all,
        disputed,
        faults,
        gaps,
        parts: model.of,
        needed,
        in_progress,
    })
}

fn read<'a>(path: &'a Path, faults: &mut Vec<String>) -> Option<(&'a Path, Contents)> {
    let name = path.display();
    let file = File::open(path).map_err(|error| faults.push(format!("{name} is missing: {error}")));
    let contents = part::read(file.ok()?)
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

/// The parts that are not among `indices`, which rise.
fn others(indices: impl Iterator<Item = u32>, of: u32) -> Vec<RangeInclusive<u32>> {
    let mut others = Vec::new();
    let mut next = 0;
    for index in indices.chain([of]) {
        others.extend((next < index).then(|| next..=index - 1));
        next = index.saturating_add(1);
    }
    others
}

fn missing(parts: RangeInclusive<u32>, of: u32) -> Vec<String> {
    if parts.end() - parts.start() >= MAX_NAMED_SINGLY {
        return vec![format!("parts {} to {} of {of} are missing", parts.start(), parts.end())];
    }
    parts.map(|absent| format!("part {absent} of {of} is missing")).collect()
}

fn remedy_for_mixed(versions: &BTreeSet<u32>) -> String {
    let flags = Vec::from_iter(versions.iter().map(|version| format!("--plan-version {version}")));
    format!(
        "plan versions number their units differently, so their parts do not add up. Keep the \
         files of one version, and run the other parts into new files with its flag: {}",
        flags.join(" or ")
    )
}
