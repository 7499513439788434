//! Walks the prefixes of a bundle's programs, and sieves the list by the queens of each.

use super::operands::{Operands, Pairing, Partner};
use crate::solver::count::colours::classes::{Sieved, Step, column_on};
use crate::solver::runtime::clock::Phase;
use crate::solver::runtime::pace::Stopped;

/// Visits each prefix that has an ending and leaves some of the list. `visit` gets the step of each
/// partner for that prefix, and the listed placements that fit with it.
#[inline(always)]
pub fn for_each_prefix<M: Copy, L: Sieved<M>>(
    pairing: Pairing<M>,
    operands: Operands<L>,
    sieved: &mut Vec<L>,
    mut visit: impl FnMut(&[Step], &L) -> Result<(), Stopped>,
) -> Result<(), Stopped> {
    let Pairing { kernel, ticker, clock } = pairing;
    let Operands { list, partners } = operands;
    let Partner { program, shift, .. } = partners[0];
    sieved.resize_with(sieved.len().max(program.prefix_rows.len()), L::default);
    let mut programs = Vec::from_iter(partners.iter().map(|partner| partner.program.steps()));
    // `sieved[i]` is what the first `i + 1` queens of `path` leave, for each `i` below `done`.
    let mut path = 0;
    let mut done = 0;
    let mut steps = Vec::new();
    for prefix in &program.prefixes {
        steps.clear();
        for program in &mut programs {
            let step = program.next().filter(|step| step.path == prefix.path);
            steps.push(step.expect("the programs have the same prefixes"));
        }
        if steps.iter().all(|step| step.endings.is_empty()) {
            continue;
        }
        // The sieves of the first queens that it shares with the prefix before are still good.
        done = done.min((prefix.path ^ path).trailing_zeros() as usize / 4);
        path = prefix.path;
        loop {
            let (before, after) = sieved.split_at_mut(done);
            let left = before.last().unwrap_or(list);
            if left.placements() == 0 {
                break ticker.add_cycles(16)?;
            }
            let Some(row) = program.prefix_rows.get(done) else {
                clock.enter(Phase::Slices);
                break visit(&steps, left)?;
            };
            clock.enter(Phase::Sieve);
            clock.sieved.update(|sum| sum + left.placements() as u64);
            let queen = row.signatures[column_on(path, done)].rotate_left(shift);
            left.sieve(kernel, queen, &mut after[0], ticker)?;
            done += 1;
        }
    }
    Ok(())
}
