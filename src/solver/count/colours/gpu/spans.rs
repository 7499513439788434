//! Consecutive pieces of a unit, which a GPU counts as one `Work`.
//!
//! A GPU saves its progress in the CPU's sequence of pieces, so either can go on where the other
//! stopped.

use crate::solver::count::colours::schedule::{Block, Bundle, Schedule, Stage};
use crate::solver::plan::work::Work;

pub struct Span {
    pub work: Work,
    pub pieces: u64,
}

/// Whether `work` is too short for a checkpoint, and so needs no schedule.
pub fn is_one_span(work: &Work, span_entries: usize) -> bool {
    work.segments.len() * entries_per_segment(work) <= span_entries
}

fn entries_per_segment(work: &Work) -> usize {
    work.cells.iter().map(Vec::len).product()
}

impl Span {
    /// The span that follows the first `done` pieces. None at the end, and amid stages that split
    /// one bundle's programs: only the CPU knows which placements each of those has.
    pub fn after(schedule: &Schedule, stages: &[Stage], mut done: u64) -> Option<Self> {
        let blocks = &schedule.blocks[..];
        // The stages of one bundle follow each other.
        let mut groups = stages.chunk_by(|a, b| std::ptr::eq(a.bundles, b.bundles)).peekable();
        let pieces_of =
            |group: &[Stage]| (group.len() * group[0].bundles.len() * blocks.len()) as u64;
        while let Some(group) = groups.next_if(|group| pieces_of(group) <= done) {
            done -= pieces_of(group);
        }
        if done > 0 {
            let [stage] = groups.next()? else { return None };
            return Some(Self::within_stage(schedule, stage.bundles, done as usize));
        }

        let mut bundles = Vec::<&Bundle>::new();
        let mut segments = 0;
        let mut pieces = 0;
        for group in groups {
            bundles.extend(group[0].bundles);
            segments += group[0].bundles.iter().map(|bundle| bundle.members.len()).sum::<usize>();
            pieces += pieces_of(group);
            if segments * entries_per_segment(schedule.work) >= schedule.tuning.span_entries {
                break;
            }
        }
        (pieces > 0).then(|| Self { work: work_of(schedule, bundles, blocks), pieces })
    }

    /// The rest of the block at hand, or else all of the stage's blocks that are left.
    fn within_stage(schedule: &Schedule, bundles: &[Bundle], done: usize) -> Self {
        let block = done / bundles.len();
        let bundle = done % bundles.len();
        let blocks =
            if bundle > 0 { &schedule.blocks[block..=block] } else { &schedule.blocks[block..] };
        let bundles = &bundles[bundle..];
        Self {
            work: work_of(schedule, bundles.iter().collect(), blocks),
            pieces: (bundles.len() * blocks.len()) as u64,
        }
    }
}

fn work_of(schedule: &Schedule, bundles: Vec<&Bundle>, blocks: &[Block]) -> Work {
    let members = bundles.into_iter().flat_map(|bundle| &bundle.members);
    let mut numbers = Vec::from_iter(members.map(|member| member.number));
    // Consecutive segments share a light table.
    numbers.sort_unstable();
    let mut cells = schedule.work.cells.clone();
    cells[schedule.tuning.listed] = blocks.iter().flat_map(|block| block.cells.clone()).collect();
    Work {
        cells,
        segments: numbers.into_iter().map(|it| schedule.work.segments[it].clone()).collect(),
    }
}
