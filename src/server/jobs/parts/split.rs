//! Reads the part files of one count, and says everything that is wrong with them as a set.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs::File;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use crate::server::files::part::{self, Header, PartContents};
use crate::server::runs::keep_distinct;
use crate::server::values::{Partials, PlannedCount, UnitRecord};
use crate::solver::PlanVersion;

/// More missing parts in a row than this are named as a range.
const MAX_NAMED_SINGLY: u32 = 20;

/// What the files hold of a count.
pub struct Split {
    pub planned: PlannedCount,
    /// One record for each unit that the files have and agree on.
    pub records: Vec<UnitRecord>,
    /// The units on which copies of a part disagree.
    pub disputed: Vec<u32>,
    /// What is wrong with the files. It is empty if they hold the whole count, and nothing else.
    pub faults: Vec<String>,
    /// Those of `faults` that only say that a part is missing or unfinished.
    pub gaps: HashSet<String>,
    /// How many parts the count is split into.
    pub parts: u32,
    /// The parts that have to be run, for the first time or again.
    pub needed: Vec<RangeInclusive<u32>>,
    /// The partial runs of units that have no record.
    pub in_progress: Vec<WorkDone>,
}

/// Work that has been done on one unit.
#[derive(Clone, Copy)]
pub struct WorkDone {
    pub unit: u32,
    /// How much of the unit it is, from 0 to 1.
    pub share: f64,
    pub cpu_microseconds: i64,
}

/// A file that could be read. Several may be copies of one part.
struct PartFile<'a> {
    path: &'a Path,
    contents: PartContents,
}

/// Reads part files as one split. It fails, with the faults, if they name no count that this
/// program can plan.
pub fn read_split(paths: &[PathBuf]) -> Result<Split, Vec<String>> {
    let mut faults = Vec::new();
    let mut files: Vec<_> = paths.iter().filter_map(|path| read(path, &mut faults)).collect();
    let Some(model) = commonest(&files) else { return Err(faults) };
    let versions = keep_siblings(&mut files, &model, &mut faults);
    let Some(planned) = plan_of(&model) else {
        let theirs = model.plan_version;
        let units = model.units;
        faults.push(format!("this nqueens does not know plan version {theirs} with {units} units"));
        return Err(faults);
    };
    let mut split = Split {
        planned,
        records: Vec::new(),
        disputed: Vec::new(),
        faults,
        gaps: HashSet::new(),
        parts: model.of,
        needed: Vec::new(),
        in_progress: Vec::new(),
    };

    let mut copies_by_part = BTreeMap::<u32, Vec<PartFile>>::new();
    for file in files {
        copies_by_part.entry(file.contents.header.index).or_default().push(file);
    }
    let lacks_parts = copies_by_part.len() < model.of as usize;
    for absent in others(copies_by_part.keys().copied(), model.of) {
        for fault in missing(absent, model.of) {
            split.add_gap(fault);
        }
    }

    let sizes = model.part_sizes();
    let mut complete = Vec::new();
    for (index, copies) in copies_by_part {
        let size = sizes.get(index as usize).copied().unwrap_or(0);
        let is_complete = split.add_part(index, size, copies);
        if is_complete {
            complete.push(index);
        }
    }
    split.needed = others(complete.into_iter(), model.of);

    let version = split.planned.version();
    if versions.len() > 1 {
        split.faults.push(remedy_for_mixed(&versions));
    } else if lacks_parts && version != PlanVersion::NEWEST {
        split.faults.push(format!("start the missing parts with --plan-version {version}"));
    }
    Ok(split)
}

impl Split {
    /// Adds a fault that only says that a part is missing or unfinished.
    fn add_gap(&mut self, fault: String) {
        self.gaps.insert(fault.clone());
        self.faults.push(fault);
    }

    /// Adds what the `copies` of part `index` hold between them. Returns whether that is all `size`
    /// units of the part, with no damage.
    fn add_part(&mut self, index: u32, size: usize, copies: Vec<PartFile>) -> bool {
        let names = Vec::from_iter(copies.iter().map(|copy| copy.path.display().to_string()));
        let name = format!("part {index} of {} ({})", self.parts, names.join(", "));
        let is_damaged = copies.iter().any(|copy| copy.contents.damage.is_some());
        let runs_per_unit = if copies[0].contents.header.double_check { 2.0 } else { 1.0 };
        let partials =
            Partials::from_iter(copies.iter().flat_map(|copy| copy.contents.partials.clone()));
        let mut records = copies.into_iter().flat_map(|copy| copy.contents.records).collect();

        let disputed = keep_distinct(&mut records);
        let present = records.len();
        if let Some(unit) = disputed.first() {
            self.faults.push(format!("{name} has copies that disagree on unit {unit}"));
        } else if present < size && !is_damaged {
            self.add_gap(format!("{name} is unfinished: it has {present} of {size} units"));
        }
        let units = self.planned.plan.units();
        for run in partials.all() {
            let has_record = records.binary_search_by_key(&run.unit, |it| it.unit).is_ok();
            if run.unit < units && !has_record {
                self.in_progress.push(WorkDone {
                    unit: run.unit,
                    share: run.position.share() / runs_per_unit,
                    cpu_microseconds: run.cpu_microseconds,
                });
            }
        }
        self.disputed.extend(disputed);
        self.records.append(&mut records);
        present == size && !is_damaged
    }
}

/// Reads one file, and adds what is wrong with it to `faults`. None if nothing in it can be used.
fn read<'a>(path: &'a Path, faults: &mut Vec<String>) -> Option<PartFile<'a>> {
    let name = path.display();
    let file = match File::open(path) {
        Ok(file) => file,
        Err(error) => {
            faults.push(format!("{name} is missing: {error}"));
            return None;
        }
    };
    let contents = match part::read(file) {
        Ok(contents) => contents,
        Err(fault) => {
            faults.push(format!("{name} is damaged or foreign: {fault}"));
            return None;
        }
    };
    if let Some(fault) = &contents.damage {
        faults.push(format!("{name} is damaged: {fault}; run its part again"));
    }
    Some(PartFile { path, contents })
}

/// Keeps the files of the same split as `model`, and adds a fault for each other. Returns every
/// plan version in which the files have that split.
fn keep_siblings(
    files: &mut Vec<PartFile>,
    model: &Header,
    faults: &mut Vec<String>,
) -> BTreeSet<u32> {
    let mut versions = BTreeSet::from([model.plan_version]);
    files.retain(|file| {
        let name = file.path.display();
        let header = &file.contents.header;
        let belongs = header.is_sibling_of(model);
        if header.is_other_version_of(model) {
            let theirs = header.plan_version;
            let ours = model.plan_version;
            faults.push(format!("{name} has plan version {theirs}, but others have {ours}"));
            versions.insert(theirs);
        } else if !belongs {
            faults.push(format!("{name} is foreign: it holds {}", header.describe()));
        }
        belongs
    });
    versions
}

/// The plan that `header` names, if this program has its version and gets as many units.
fn plan_of(header: &Header) -> Option<PlannedCount> {
    let version = PlanVersion::from_number(header.plan_version)?;
    let planned = PlannedCount::new(header.query(), version);
    (planned.plan.units() == header.units).then_some(planned)
}

/// A header of the split that most files belong to. Among equals, it is the one that was named
/// first.
fn commonest(files: &[PartFile]) -> Option<Header> {
    struct Candidate<'a> {
        header: &'a Header,
        files: usize,
    }

    let mut candidates: Vec<Candidate> = Vec::new();
    for file in files {
        let header = &file.contents.header;
        match candidates.iter_mut().find(|it| it.header.is_sibling_of(header)) {
            Some(candidate) => candidate.files += 1,
            None => candidates.push(Candidate { header, files: 1 }),
        }
    }
    // Of equal items `max_by_key` takes the last, so they are reversed.
    let commonest = candidates.into_iter().rev().max_by_key(|it| it.files)?;
    Some(commonest.header.clone())
}

/// The parts that are not among `indices`, which rise.
fn others(indices: impl Iterator<Item = u32>, of: u32) -> Vec<RangeInclusive<u32>> {
    let mut others = Vec::new();
    let mut next = 0;
    for index in indices.chain([of]) {
        if next < index {
            others.push(next..=index - 1);
        }
        next = index.saturating_add(1);
    }
    others
}

/// The faults that say that these `parts` are missing.
fn missing(parts: RangeInclusive<u32>, of: u32) -> Vec<String> {
    if parts.end() - parts.start() >= MAX_NAMED_SINGLY {
        return vec![format!("parts {} to {} of {of} are missing", parts.start(), parts.end())];
    }
    parts.map(|absent| format!("part {absent} of {of} is missing")).collect()
}

/// What to do about files that were begun in different plan `versions`.
fn remedy_for_mixed(versions: &BTreeSet<u32>) -> String {
    let flags = Vec::from_iter(versions.iter().map(|version| format!("--plan-version {version}")));
    format!(
        "plan versions number their units differently, so their parts do not add up. Keep the \
         files of one version, and run the other parts into new files with its flag: {}",
        flags.join(" or ")
    )
}
