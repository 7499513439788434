//! What the first records of a file show of all its boards.

use std::collections::{BTreeMap, HashSet};
use std::io::BufRead;

use super::candidate::{self, Evidence, Shape};
use super::records::Records;
use crate::board::Problem;
use crate::notation::error::ParseError;
use crate::notation::records::Record;
use crate::notation::shapes::{List, Setting};

/// The size is that of most of so many records, so that one broken board is reported as such even
/// if it is the first.
const SAMPLE_RECORDS: usize = 1 << 10;
const SAMPLE_QUEENS: usize = 1 << 20;
/// The most records that are held for it, with the lines of a log among them.
const MOST_HELD: usize = 1 << 16;

pub struct Survey {
    /// That of the first boards, up to any line that states another.
    pub n: Option<u32>,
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
    /// `n` is the size to expect, if it is known.
    pub fn of(records: &mut Records<impl BufRead>, n: Option<u32>) -> Result<Self, ParseError> {
        let mut seen = 0;
        let mut sizes = 0;
        let mut queens = 0;
        while !records.is_at_end
            && sizes < SAMPLE_RECORDS
            && queens < SAMPLE_QUEENS
            && seen < MOST_HELD
        {
            records.read()?;
            for (_, size) in records.ready.range(seen..).filter_map(|it| candidate::size(&it.1)) {
                sizes += 1;
                queens += size;
            }
            seen = records.ready.len();
        }
        let mut survey = Self {
            n,
            base: None,
            usual: HashSet::new(),
            is_packed: false,
            are_numbered: candidate::are_numbered(records.ready.iter().map(|it| &it.1), n),
            is_tabled: false,
            has_boards: false,
        };
        survey.drop_numbers(records);
        let all = || records.ready.iter().map(|it| &it.1);
        let has_other_numbers =
            all().any(|it| matches!(it, Record::Number(digits) if digits != "1"));
        let best = commonest(all()).filter(|it| it.0 != Evidence::One || !has_other_numbers);
        let stated = all().find_map(|record| match record {
            Record::Size([rows, _]) => usize::try_from(*rows).ok(),
            _ => None,
        });
        let of_first = commonest(all().take_while(|record| !states_a_size(record)));
        let is_sure = |size: &(Evidence, usize)| size.0 >= Evidence::Board;
        let first_whole = all().filter_map(candidate::size).find(|size| size.0 == Evidence::Whole);
        let shown =
            of_first.filter(is_sure).or(first_whole).or(best.filter(is_sure)).map(|it| it.1);
        let size = shown.or(stated).or(best.map(|it| it.1));
        survey.n = n.or(size.map(|size| size.min(Problem::MAX_N as usize) as u32));
        survey.base = candidate::shown_base(all(), survey.n.unwrap_or(0) as usize);
        let is_whole = |it: &&Record| candidate::size(it).is_some_and(|it| it.0 == Evidence::Whole);
        survey.usual = all().filter(is_whole).filter_map(candidate::shape).collect();
        survey.is_tabled =
            all().filter(is_whole).any(|it| matches!(it, Record::List(list) if list.is_tabled));
        survey.is_packed = survey.usual.contains(&Shape::Digits)
            || stated.is_none() && best.is_some_and(|it| it.0 == Evidence::Digits);
        survey.has_boards = best.as_ref().is_some_and(is_sure);
        Ok(survey)
    }

    /// Takes its own number off the front of each list that is ready, if lists have one.
    pub fn drop_numbers(&self, records: &mut Records<impl BufRead>) {
        for (_, record) in records.ready.iter_mut().filter(|_| self.are_numbered) {
            if let Record::List(List {
                setting: Setting::Alone { .. },
                columns: Ok(columns),
                length,
                ..
            }) = record
                && !columns.is_empty()
            {
                columns.remove(0);
                *length -= 1;
            }
        }
    }
}

fn states_a_size(record: &Record) -> bool {
    matches!(record, Record::Size(_) | Record::SizeInWords(_))
}

/// The size that has the best evidence, and among those the commonest.
fn commonest<'a>(records: impl Iterator<Item = &'a Record>) -> Option<(Evidence, usize)> {
    let mut counts = BTreeMap::new();
    records.filter_map(candidate::size).for_each(|size| *counts.entry(size).or_insert(0) += 1);
    counts.into_iter().max_by_key(|&((evidence, _), count)| (evidence, count)).map(|it| it.0)
}
