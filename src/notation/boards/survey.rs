//! What the first records of a file show of all its boards.

use std::collections::{BTreeMap, HashSet};
use std::io::BufRead;

use super::candidate::{self, Shape, ShownSize, Sign};
use super::records::RecordReader;
use crate::board::Problem;
use crate::notation::error::ParseError;
use crate::notation::records::Record;
use crate::notation::shapes::{List, Setting};

/// The size is that of most of so many records, so that one broken board is reported as such even
/// if it is the first.
const SAMPLE_RECORDS: usize = 1 << 10;
/// The sample ends sooner if its boards have so many queens.
const SAMPLE_QUEENS: usize = 1 << 20;
/// The most records that are held for the sample, with the lines of a log among them.
const MOST_HELD: usize = 1 << 16;

/// How a file writes its boards, as far as its first records show.
pub struct Survey {
    /// The size of the first boards, up to any line that states another.
    pub n: Option<u32>,
    /// Where the numbers of the boards start, if they agree.
    pub base: Option<u8>,
    /// The shapes of the whole boards.
    pub usual: HashSet<Shape>,
    /// Whether boards are written as one number each, such as `15863724`.
    pub is_packed: bool,
    /// Whether each bare list starts with its own number.
    are_numbered: bool,
    /// Whether whole boards stand under a header that names their columns.
    pub is_tabled: bool,
    /// Whether any record is surely a board.
    pub has_boards: bool,
}

impl Survey {
    /// Surveys the first `records`, which stay ready to be taken. `n` is the size to expect, if it
    /// is known.
    pub fn of(
        records: &mut RecordReader<impl BufRead>,
        n: Option<u32>,
    ) -> Result<Self, ParseError> {
        read_sample(records)?;
        let mut survey = Self {
            n,
            base: None,
            usual: HashSet::new(),
            is_packed: false,
            are_numbered: candidate::are_numbered(records.ready.iter().map(|it| &it.value), n),
            is_tabled: false,
            has_boards: false,
        };
        survey.drop_numbers(records);
        let all = || records.ready.iter().map(|it| &it.value);
        let has_other_numbers =
            all().any(|it| matches!(it, Record::Number(digits) if digits != "1"));
        let best = commonest(all()).filter(|it| it.sign != Sign::One || !has_other_numbers);
        let stated = all().find_map(|record| match record {
            Record::Size([rows, _]) => usize::try_from(*rows).ok(),
            _ => None,
        });
        let of_first = commonest(all().take_while(|record| !states_a_size(record)));
        let first_whole = all().filter_map(candidate::size).find(ShownSize::is_whole);
        let surely_best = best.filter(ShownSize::is_sure);
        let shown = of_first.filter(ShownSize::is_sure).or(first_whole).or(surely_best);
        let size = shown.map(|it| it.n).or(stated).or(best.map(|it| it.n));
        survey.n = n.or(size.map(|size| size.min(Problem::MAX_N as usize) as u32));
        survey.base = candidate::shown_base(all(), survey.n.unwrap_or(0) as usize);
        let is_whole = |it: &&Record| candidate::size(it).is_some_and(|it| it.is_whole());
        survey.usual = all().filter(is_whole).filter_map(candidate::shape).collect();
        survey.is_tabled =
            all().filter(is_whole).any(|it| matches!(it, Record::List(list) if list.is_tabled));
        survey.is_packed = survey.usual.contains(&Shape::Digits)
            || stated.is_none() && best.is_some_and(|it| it.sign == Sign::Digits);
        survey.has_boards = surely_best.is_some();
        Ok(survey)
    }

    /// Takes its own number off the front of each list that is ready, if lists have one.
    pub fn drop_numbers(&self, records: &mut RecordReader<impl BufRead>) {
        if !self.are_numbered {
            return;
        }
        for record in &mut records.ready {
            if let Record::List(list) = &mut record.value
                && let List { setting: Setting::Alone { .. }, columns: Ok(columns), .. } = list
                && !columns.is_empty()
            {
                columns.remove(0);
                list.length -= 1;
            }
        }
    }
}

/// Reads until enough records are ready to survey.
fn read_sample(records: &mut RecordReader<impl BufRead>) -> Result<(), ParseError> {
    let mut seen = 0;
    let mut sizes = 0;
    let mut queens = 0;
    while !records.is_at_end && sizes < SAMPLE_RECORDS && queens < SAMPLE_QUEENS && seen < MOST_HELD
    {
        records.read()?;
        for size in records.ready.range(seen..).filter_map(|it| candidate::size(&it.value)) {
            sizes += 1;
            queens += size.n;
        }
        seen = records.ready.len();
    }
    Ok(())
}

fn states_a_size(record: &Record) -> bool {
    matches!(record, Record::Size(_) | Record::SizeInWords(_))
}

/// The size that has the best sign, and among those the commonest.
fn commonest<'a>(records: impl Iterator<Item = &'a Record>) -> Option<ShownSize> {
    let mut counts = BTreeMap::new();
    for size in records.filter_map(candidate::size) {
        *counts.entry(size).or_insert(0) += 1;
    }
    counts.into_iter().max_by_key(|&(size, count)| (size.sign, count)).map(|(size, _)| size)
}
