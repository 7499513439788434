//! A part file: a header that names a count and a share of its units, and a line for each finished
//! unit. An unfinished part also has lines of partial runs, of which the last counts. Lines are
//! salted with the header's checksum, so they belong to this part alone.

use std::io::{BufRead, BufReader, Read, Seek};
use std::sync::Arc;

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::{Deserialize, Serialize};

use super::grid::Grid;
use super::lines::{self, NO_SALT, Reader};
use crate::server::values::{
    AttemptId, Checksum, CountQuery, PartialRun, StoredRun, UnitRecord, Witness,
};
use crate::solver::Tally;

const FORMAT: &str = "nqueens-part";
const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Header {
    format: String,
    version: u32,
    n: usize,
    matrix: Grid,
    unique: bool,
    pub plan_version: u32,
    /// In the whole count.
    pub units: u32,
    pub index: u32,
    pub of: u32,
    pub double_check: bool,
}

#[derive(Serialize, Deserialize)]
struct Line {
    unit: u32,
    value: String,
    #[serde(default, skip_serializing_if = "AttemptId::is_unknown")]
    attempt: AttemptId,
    witnesses: Vec<Witness>,
    cpu_microseconds: i64,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    spot_checked: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    rejected_values: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct PartialLine {
    partial: Vec<StoredRun>,
}

impl Header {
    pub fn new(query: &CountQuery, plan_version: u32, units: u32, index: u32, of: u32) -> Self {
        Self {
            format: FORMAT.to_owned(),
            version: VERSION,
            n: query.matrix.n(),
            matrix: Grid(query.matrix.clone()),
            unique: query.tally == Tally::Unique,
            plan_version,
            units,
            index,
            of,
            double_check: query.double_check,
        }
    }

    pub fn query(&self) -> CountQuery {
        CountQuery::new(&self.matrix.0, Tally::unique_if(self.unique))
    }

    pub fn own_units(&self) -> impl Iterator<Item = u32> + use<> {
        let Self { units, index, of, .. } = *self;
        (0..units).filter(move |&unit| owner(unit, of) == index)
    }

    /// How many units each part of this split has, by index. Parts past the end have none.
    pub fn part_sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.of.min(self.units) as usize];
        (0..self.units).for_each(|unit| sizes[owner(unit, self.of) as usize] += 1);
        sizes
    }

    /// Whether both are parts of one split of one count.
    pub fn is_sibling_of(&self, other: &Self) -> bool {
        *self == Self { index: self.index, double_check: self.double_check, ..other.clone() }
    }

    /// Whether they would be siblings if their plan versions were the same.
    pub fn is_other_version_of(&self, other: &Self) -> bool {
        let Self { plan_version, units, .. } = *self;
        plan_version != other.plan_version
            && self.is_sibling_of(&Self { plan_version, units, ..other.clone() })
    }

    /// Such as "part 2 of 7 of a count of n = 19".
    pub fn describe(&self) -> String {
        let query = CountQuery { double_check: self.double_check, ..self.query() };
        format!(
            "part {} of {} of a {}",
            self.index,
            self.of,
            describe_count(&query, self.plan_version)
        )
    }

    /// The options of `nqueens part` that gave this header, where they differ from those of `other`.
    pub fn options_unlike(&self, other: &Self) -> Vec<String> {
        let flag =
            |name: &str, is_given| if is_given { name.to_owned() } else { format!("no {name}") };
        let options = [
            (self.n != other.n, format!("n = {}", self.n)),
            (self.n == other.n && self.matrix != other.matrix, "other constraints".to_owned()),
            (self.unique != other.unique, flag("--unique", self.unique)),
            (self.double_check != other.double_check, flag("--double-check", self.double_check)),
            (
                self.plan_version != other.plan_version,
                format!("--plan-version {}", self.plan_version),
            ),
            (self.index != other.index, format!("--index {}", self.index)),
            (self.of != other.of, format!("--of {}", self.of)),
        ];
        let unlike = Vec::from_iter(options.into_iter().filter(|it| it.0).map(|it| it.1));
        if unlike.is_empty() { vec!["another numbering of units".to_owned()] } else { unlike }
    }

    fn salt(&self) -> Checksum {
        lines::write(&mut Vec::new(), self, NO_SALT)
    }

    /// The line for `partials` in a file with this header.
    pub fn partial_bytes(&self, partials: &[PartialRun]) -> Vec<u8> {
        let line = PartialLine { partial: partials.iter().map(StoredRun::from).collect() };
        let mut bytes = Vec::new();
        lines::write(&mut bytes, &line, self.salt());
        bytes
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        lines::write(&mut bytes, self, NO_SALT);
        bytes
    }

    /// The lines for `records` in a file with this header.
    pub fn record_bytes(&self, records: &[UnitRecord]) -> Vec<u8> {
        let salt = self.salt();
        let mut bytes = Vec::new();
        for record in records {
            let line = Line {
                unit: record.unit,
                value: record.value.to_string(),
                attempt: record.attempt,
                witnesses: record.witnesses.to_vec(),
                cpu_microseconds: record.cpu_microseconds,
                spot_checked: record.spot_checked,
                rejected_values: record.rejected.iter().map(i128::to_string).collect(),
            };
            lines::write(&mut bytes, &line, salt);
        }
        bytes
    }
}

/// Such as "unique count of n = 19 (plan version 2)".
pub fn describe_count(query: &CountQuery, plan_version: u32) -> String {
    let checked = if query.double_check { "double-checked " } else { "" };
    let unique = if query.tally == Tally::Unique { "unique " } else { "" };
    let n = query.matrix.n();
    let open = query.matrix.squares().count();
    let constraints =
        if open < n * n { format!(" with {open} open squares") } else { String::new() };
    format!("{checked}{unique}count of n = {n}{constraints} (plan version {plan_version})")
}

/// The part that has `unit`. Costs rise and fall with the rows of the plan's grid, and dealing in
/// turn can fall into step with them; multiples of the golden ratio keep step with no period. The
/// first round does go in turn, so that with a part for each unit, part I is unit I.
fn owner(unit: u32, of: u32) -> u32 {
    const GOLDEN_FRACTION: u32 = 0x9e37_79b9;
    if unit < of {
        return unit;
    }
    ((u64::from(unit.wrapping_mul(GOLDEN_FRACTION)) * u64::from(of)) >> 32) as u32
}

/// What could be read of a part file.
pub struct Contents {
    pub header: Header,
    pub records: Vec<UnitRecord>,
    pub partials: Vec<PartialRun>,
    /// What is wrong with the first damaged line. A last line that a crash cut short is no damage.
    pub damage: Option<String>,
}

/// Windows PowerShell turns what it redirects into UTF-16.
fn lines_of(source: impl Read) -> Reader<impl BufRead> {
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
    Reader::new(BufReader::new(text))
}

/// The plan version in the header, if that can be read.
pub fn plan_version(source: impl Read) -> Option<u32> {
    let (header, _): (Header, _) = lines_of(source).header(FORMAT, VERSION).ok()?;
    Some(header.plan_version)
}

/// Fails, with the cause, if the header cannot be read.
pub fn read(source: impl Read) -> Result<Contents, String> {
    let mut lines = lines_of(source);
    let (header, salt): (Header, _) = lines.header(FORMAT, VERSION)?;
    if header.index >= header.of || header.n != header.matrix.0.n() {
        return Err("its header is impossible".to_owned());
    }
    read_records(lines, header, salt)
}

/// What is left of the part with `header`, in a file whose first line was cut short or zeroed. None unless
/// the file has a line of that very part, or else nothing but zeros and the start of that header.
pub fn salvage(mut source: impl Read + Seek, header: &Header) -> Option<Contents> {
    let contents = read_records(lines_of(&mut source), header.clone(), header.salt()).ok()?;
    if !contents.records.is_empty() || !contents.partials.is_empty() {
        return Some(contents);
    }
    source.rewind().ok()?;
    let expected = header.to_bytes().into_iter().chain(std::iter::repeat(0));
    let mut bytes = BufReader::new(source).bytes().zip(expected);
    let is_remnant = bytes.all(|(byte, expected)| byte.is_ok_and(|it| it == 0 || it == expected));
    is_remnant.then_some(Contents { damage: None, ..contents })
}

/// Whether the file ends, or turns to zeros, within what could be a part's header.
pub fn lacks_its_header(source: impl Read) -> bool {
    let opening = format!(r#"{{"format":"{FORMAT}""#);
    let mut start = Vec::new();
    let is_read = BufReader::new(source.take(1 << 16)).read_until(0, &mut start).is_ok();
    start.pop_if(|last| *last == 0);
    is_read && !start.contains(&b'\n') && start.iter().zip(opening.bytes()).all(|(a, b)| *a == b)
}

fn read_records(
    mut lines: Reader<impl BufRead>,
    header: Header,
    salt: Checksum,
) -> Result<Contents, String> {
    let mut contents = Contents { header, records: Vec::new(), partials: Vec::new(), damage: None };
    while lines.advance().map_err(|error| error.to_string())? {
        match contents.record(&lines, salt) {
            Ok(record) => contents.records.push(record),
            Err(fault) => match lines.parse::<PartialLine>(salt) {
                Ok((line, _)) => {
                    contents.partials = line.partial.iter().filter_map(StoredRun::read).collect()
                }
                Err(_) if lines.is_whole() => drop(contents.damage.get_or_insert(fault)),
                Err(_) => {}
            },
        }
    }
    Ok(contents)
}

impl Contents {
    fn record(&self, lines: &Reader<impl BufRead>, salt: Checksum) -> Result<UnitRecord, String> {
        let (line, _): (Line, _) = lines.parse(salt)?;
        let impossible = || format!("line {} is not a possible record", lines.number);
        let Header { units, index, of, .. } = self.header;
        if line.unit >= units || owner(line.unit, of) != index {
            return Err(impossible());
        }
        // Most lines have the witnesses of the line before, and share them.
        let previous = self.records.last().map(|record| &record.witnesses);
        let shared = previous.filter(|previous| ***previous == *line.witnesses).map(Arc::clone);
        let rejected = line.rejected_values.iter().map(|value| value.parse());
        Ok(UnitRecord {
            unit: line.unit,
            value: line.value.parse().map_err(|_| impossible())?,
            attempt: line.attempt,
            witnesses: shared.unwrap_or_else(|| line.witnesses.into()),
            cpu_microseconds: line.cpu_microseconds,
            spot_checked: line.spot_checked,
            rejected: rejected.collect::<Result<_, _>>().map_err(|_| impossible())?,
        })
    }
}
