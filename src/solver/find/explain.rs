//! Explains why a problem has no solution: by as few of its placed queens as will do, and by a count
//! of lines where there is one.

use super::learning::Learning;
use super::open_lines::OpenLines;
use super::{Finder, Outcome};
use crate::board::{Cause, Conflict, Constraints, Family, Problem, Square};
use crate::solver::matching::{Crowd, Graph, Matchings};
use crate::solver::runtime::pace::{Pace, Stopped, Ticker, within_ticks};
use crate::solver::setup::Solver;

/// What one trial may take at first. Trials that need more wait until the easy ones are done.
const FIRST_TICKS: u64 = 200;

impl Solver {
    /// `problem` has no solution. If `trials` stops, the conflict is the smallest so far, and if `pace`
    /// does, there is none. A trial may take `bytes` of memory.
    pub fn explain(
        &self,
        problem: &Problem,
        bytes: usize,
        trials: &dyn Pace,
        pace: &dyn Pace,
    ) -> Result<Conflict, Stopped> {
        let mut queens = match problem.broken_rule() {
            Some(Cause::Attack(first, second)) => vec![first, second],
            Some(Cause::Forbidden(queen)) => vec![queen],
            _ => problem.constraints().queens.clone(),
        };
        let is_minimal = self.minimise(problem, &mut queens, bytes, trials).unwrap_or(false);
        let reduced = with_queens(problem, queens.clone());
        let cause = reduced.broken_rule().map_or_else(|| line_cause(&reduced, bytes, pace), Ok)?;
        Ok(Conflict { queens, is_minimal, cause })
    }

    /// Drops runs of `queens` for as long as the rest leave no solution: long runs first, and at last
    /// each by itself. False if a trial did not fit in memory.
    fn minimise(
        &self,
        problem: &Problem,
        queens: &mut Vec<Square>,
        bytes: usize,
        pace: &dyn Pace,
    ) -> Result<bool, Stopped> {
        // A queen that is needed stays so when others go.
        let mut is_needed = vec![false; queens.len()];
        let mut run = queens.len();
        let mut ticks = FIRST_TICKS;
        let mut is_minimal = true;
        while is_needed.contains(&false) {
            let mut at = 0;
            while at < queens.len() {
                let dropped = at..queens.len().min(at + run);
                if is_needed[dropped.clone()].contains(&true) {
                    at = dropped.end;
                    continue;
                }
                pace.tick()?;
                let rest = [&queens[..at], &queens[dropped.end..]].concat();
                let finder = Finder::new(with_queens(problem, rest), 0);
                // Even the local search ticks once for every thousand rows.
                let ticks = ticks + u64::from(problem.n()) / 256;
                match within_ticks(ticks, pace, |pace| self.decide(&finder, bytes, pace))? {
                    Some(Outcome::Impossible) => {
                        queens.drain(dropped.clone());
                        is_needed.drain(dropped);
                        continue;
                    }
                    Some(outcome) if dropped.len() == 1 => {
                        is_needed[at] = true;
                        is_minimal &= outcome != Outcome::Unknown;
                    }
                    _ => {}
                }
                at = dropped.end;
            }
            (run, ticks) =
                if run > 1 { (run.div_ceil(2), ticks) } else { (1, ticks.saturating_mul(4)) };
        }
        Ok(is_minimal)
    }
}

fn with_queens(problem: &Problem, queens: Vec<Square>) -> Problem {
    let Constraints { blocked, excluded_diagonals, .. } = problem.constraints();
    let constraints = Constraints {
        queens,
        blocked: blocked.clone(),
        excluded_diagonals: excluded_diagonals.clone(),
    };
    Problem::new(problem.n().into(), constraints).expect("a part of a valid problem")
}

fn line_cause(problem: &Problem, bytes: usize, pace: &dyn Pace) -> Result<Cause, Stopped> {
    let lines = OpenLines::new(problem).expect("its queens break no rule");
    let work = Ticker::new(pace);
    let graph = lines.graph(problem, Learning::capacity(bytes), &work)?;
    let [rows, columns] = match &graph {
        Some(graph) => [0, 1].map(|family| {
            let closed = graph.family(family).filter(|&line| graph.squares_of(line).is_empty());
            closed.map(|line| graph.place_of(line)).collect()
        }),
        None => lines.closed_lines(problem),
    };
    if !rows.is_empty() || !columns.is_empty() {
        return Ok(Cause::Closed { rows, columns });
    }
    let Some(graph) = graph else { return Ok(Cause::Search) };
    Ok(Matchings::new(&graph)
        .crowd(|_| true, &work)?
        .map_or(Cause::Search, |it| crowded(&graph, it)))
}

fn crowded(graph: &Graph, crowd: Crowd) -> Cause {
    let all = [Family::Rows, Family::Columns, Family::Sums, Family::Differences];
    let [family, sharing] = crowd.families.map(|family| all[family]);
    let mut lines = Vec::from_iter(crowd.lines.into_iter().map(|line| graph.place_of(line)));
    lines.sort_unstable();
    Cause::Crowded { family, lines, sharing }
}
