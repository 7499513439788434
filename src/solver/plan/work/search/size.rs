//! Estimates the size of a search's tree by Knuth's method: a random descent stands for as many
//! nodes at each depth as the product of the choices that it has had.

use super::tree::crossing;
use super::walk::Search;
use crate::board::lines;
use crate::solver::kernel::portable::Portable;
use crate::solver::runtime::random::Random;

impl Search {
    /// The mean estimate of the nodes in the tree, from so many seeded random `descents`.
    pub fn estimate_nodes(&self, descents: usize) -> f64 {
        let tree = &self.tree;
        let mut random = Random::new(0, 0);
        let (mut nodes, root) = tree.start();
        let mut sum = 0.0;
        for _ in 0..descents {
            let mut frame = root;
            let mut breadth = 1.0;
            for depth in 0.. {
                let Some(across) = random.line(frame.untried) else { break };
                breadth *= lines(frame.untried).count() as f64;
                sum += breadth;
                let queen = crossing(frame.line, across as u32);
                match tree.step(Portable, &tree.preference, &mut nodes, depth, frame.free, queen) {
                    Some(child) => frame = child,
                    None => break,
                }
            }
        }
        sum / descents as f64
    }
}
