//! Strongly connected components, by Gabow's path-based method. The graph is never stored, and may
//! be too deep for recursion.

use crate::solver::runtime::pace::{Stopped, Ticker};

/// A node on the path of the depth-first search.
struct Visit {
    node: usize,
    /// The index of the next of its arrows to follow.
    index: usize,
}

/// For each node, a number that it shares with just those that it can reach and be reached from.
/// `arrow(node, index)` is where each of a node's arrows leads, and None past the last.
pub fn components(
    nodes: usize,
    arrow: impl Fn(usize, usize) -> Option<usize>,
    work: &Ticker,
) -> Result<Vec<usize>, Stopped> {
    // A visited node's place in `unsettled`, until it gets its component, which is `nodes` or more.
    let mut numbers: Vec<Option<usize>> = vec![None; nodes];
    let mut unsettled = Vec::new();
    // The places in `unsettled` where a component may start.
    let mut starts = Vec::new();
    for root in 0..nodes {
        if numbers[root].is_some() {
            continue;
        }
        let mut path = vec![Visit { node: root, index: 0 }];
        while let Some(Visit { node, index }) = path.pop() {
            work.add(1)?;
            if index == 0 {
                numbers[node] = Some(unsettled.len());
                starts.push(unsettled.len());
                unsettled.push(node);
            }
            if let Some(next) = arrow(node, index) {
                path.push(Visit { node, index: index + 1 });
                match numbers[next] {
                    None => path.push(Visit { node: next, index: 0 }),
                    // An arrow back to an unsettled node closes a cycle, which merges all since it.
                    Some(place) => while starts.pop_if(|start| *start > place).is_some() {},
                }
            } else if let Some(start) = starts.pop_if(|start| Some(*start) == numbers[node]) {
                unsettled.drain(start..).for_each(|member| numbers[member] = Some(nodes + node));
            }
        }
    }
    Ok(numbers.into_iter().flatten().collect())
}
