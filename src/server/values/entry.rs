//! What the cache remembers: a question, its answer, and how the answer was obtained.

use serde::{Deserialize, Serialize};

use super::{Checksum, Error, Evidence, Provenance, Reason, checksum};

/// The kind of question.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Count,
    UniqueCount,
    Boards,
    UniqueBoards,
    Sample,
    Find,
}

impl Kind {
    const ALL: [Self; 6] = [
        Self::Count,
        Self::UniqueCount,
        Self::Boards,
        Self::UniqueBoards,
        Self::Sample,
        Self::Find,
    ];

    /// The name that the cache stores and checksums cover, so it never changes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Count => "count",
            Self::UniqueCount => "unique_count",
            Self::Boards => "boards",
            Self::UniqueBoards => "unique_boards",
            Self::Sample => "sample",
            Self::Find => "find",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    pub fn is_count(self) -> bool {
        matches!(self, Self::Count | Self::UniqueCount)
    }

    /// Whether the answer is one of many that are equally right, so that two may differ.
    pub fn is_seeded(self) -> bool {
        matches!(self, Self::Sample | Self::Find)
    }
}

/// A question, with everything that changes its answer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub kind: Kind,
    /// A matrix's bytes, or a digest that stands in for a board too large to have one.
    pub problem: Vec<u8>,
    /// 0 unless the kind is seeded.
    pub seed: u64,
}

impl Key {
    /// The first byte of a problem that is a digest. No matrix's bytes begin with it.
    const DIGEST_MARK: u8 = 0xff;

    /// The `problem` of a board that is too large to have a matrix.
    pub fn problem_of_digest(digest: &[u8]) -> Vec<u8> {
        [&[Self::DIGEST_MARK], digest].concat()
    }

    /// The digest that stands in for the problem. It is empty if the problem is a matrix.
    pub fn digest(&self) -> &[u8] {
        self.problem.strip_prefix(&[Self::DIGEST_MARK]).unwrap_or_default()
    }
}

/// An answer, as the cache holds it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The count, or for other kinds the number of `boards`.
    pub count: u128,
    /// What a recount gave instead. While this is set, the entry is in conflict.
    pub rival: Option<u128>,
    /// The packed boards. A count has none.
    pub boards: Vec<u8>,
    pub provenance: Provenance,
    /// What a count rests on. It is stored apart, and a look-up leaves it out.
    pub evidence: Evidence,
}

/// A count that is not in conflict.
#[derive(Clone, Debug)]
pub struct Count {
    pub count: u128,
    pub provenance: Provenance,
}

impl Entry {
    pub fn of_count(count: u128, provenance: Provenance) -> Self {
        Self::of_boards(count, Vec::new(), provenance)
    }

    pub fn of_boards(count: u128, boards: Vec<u8>, provenance: Provenance) -> Self {
        Self { count, rival: None, boards, provenance, evidence: Evidence::default() }
    }

    /// The count, unless it is in conflict.
    pub fn into_count(self) -> Result<Count, Error> {
        self.check_undisputed()?;
        Ok(Count { count: self.count, provenance: self.provenance })
    }

    /// Fails if the entry is in conflict.
    pub fn check_undisputed(&self) -> Result<(), Error> {
        let Self { count, rival: Some(rival), .. } = self else { return Ok(()) };
        Err(Reason::CacheConflict.because(format!(
            "two counts of this problem disagree: {count} and {rival}. A fresh count of every \
             unit settles it"
        )))
    }

    /// The checksum of the entry's row. It covers the key too, so that an answer cannot pass for
    /// that of another question.
    pub fn checksum(&self, key: &Key) -> Checksum {
        let Self { count, rival, boards, provenance: source, evidence: _ } = self;
        let rival = rival.map(u128::to_le_bytes);
        checksum(&[
            key.kind.name().as_bytes(),
            &key.problem,
            &key.seed.to_le_bytes(),
            &count.to_le_bytes(),
            rival.as_ref().map_or(&[], |bytes| bytes),
            boards,
            source.method.as_bytes(),
            source.kernel.as_bytes(),
            source.program_version.as_bytes(),
            &source.computed_at_unix_ms.to_le_bytes(),
            &source.cpu_microseconds.to_le_bytes(),
            &source.confirmations.to_le_bytes(),
            &source.spot_checks.to_le_bytes(),
            &source.disagreements.to_le_bytes(),
            &[source.double_checked.into(), source.imported.into()],
        ])
    }
}
