//! Looks for a short reason why a problem has no solution: a broken rule, or a count of lines.

use super::learning::Learning;
use super::open_lines::{ClosedLines, OpenLines};
use crate::board::{Cause, Family, Problem};
use crate::solver::matching::{COLUMNS, Crowd, Graph, Matchings, ROWS};
use crate::solver::runtime::pace::{Pace, Stopped, Ticker};

/// The families of lines, in the order in which a `Graph` numbers them.
const FAMILIES: [Family; 4] = [Family::Rows, Family::Columns, Family::Sums, Family::Differences];

/// The plainest cause that can be found in `bytes` of memory, for a `problem` with no solution.
pub fn cause_of(problem: &Problem, bytes: usize, pace: &dyn Pace) -> Result<Cause, Stopped> {
    if let Some(cause) = problem.broken_rule() {
        return Ok(cause);
    }
    let lines = OpenLines::new(problem).expect("its queens break no rule");
    let work = Ticker::new(pace);
    let graph = lines.graph(problem, Learning::capacity(bytes), &work)?;
    let closed = match &graph {
        Some(graph) => {
            ClosedLines { rows: closed_in(graph, ROWS), columns: closed_in(graph, COLUMNS) }
        }
        None => lines.closed_lines(problem),
    };
    if !closed.is_empty() {
        return Ok(Cause::Closed { rows: closed.rows, columns: closed.columns });
    }
    let Some(graph) = graph else { return Ok(Cause::Search) };
    let crowd = Matchings::new(&graph).crowd(|_| true, &work)?;
    Ok(crowd.map_or(Cause::Search, |crowd| crowded(&graph, crowd)))
}

/// The rows, or the columns, that have no open square, as the board numbers them.
fn closed_in(graph: &Graph, family: usize) -> Vec<u32> {
    let closed = graph.family(family).filter(|&line| graph.squares_of(line).is_empty());
    closed.map(|line| graph.place_of(line)).collect()
}

/// Restates `crowd` in the board's own terms.
fn crowded(graph: &Graph, crowd: Crowd) -> Cause {
    let mut lines = Vec::from_iter(crowd.lines.into_iter().map(|line| graph.place_of(line)));
    lines.sort_unstable();
    Cause::Crowded {
        family: FAMILIES[crowd.families.needy],
        lines,
        sharing: FAMILIES[crowd.families.partners],
    }
}
