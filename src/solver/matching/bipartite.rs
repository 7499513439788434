//! A matching that gives each row, or each column, a line of another family to itself.

use super::components::components;
use super::graph::Graph;
use crate::solver::runtime::pace::{Stopped, Ticker};

/// It stands for no square.
const NONE: u32 = u32::MAX;

/// The two families of lines that a matching pairs, as a `Graph` numbers them.
#[derive(Clone, Copy)]
pub struct Families {
    /// The rows or the columns, each of which needs a partner.
    pub needy: usize,
    pub partners: usize,
}

/// Lines that need a queen each, and have open squares on too few lines of another family.
pub struct Crowd {
    pub families: Families,
    /// The crowded lines, which are of the needy family.
    pub lines: Vec<u32>,
    /// The partners that their open squares lie on, of which there is one too few.
    pub shared: Vec<u32>,
}

/// Pairs of a line and its partner, which cross on an open square.
pub struct Matching<'a> {
    graph: &'a Graph,
    families: Families,
    /// For each line of either family, the square on which it crosses the other of its pair.
    links: Vec<u32>,
    /// For each partner, the square by which the present search for a free one reached it.
    reached_by: Vec<u32>,
}

impl<'a> Matching<'a> {
    /// A matching with no pairs yet.
    pub fn new(graph: &'a Graph, families: Families) -> Self {
        let none = vec![NONE; graph.line_count()];
        Self { graph, families, links: none.clone(), reached_by: none }
    }

    /// The line of the needy family through `square`.
    fn line_at(&self, square: u32) -> usize {
        self.graph.lines_of(square)[self.families.needy] as usize
    }

    /// The line of the partners' family through `square`.
    fn partner_at(&self, square: u32) -> usize {
        self.graph.lines_of(square)[self.families.partners] as usize
    }

    /// Finds a partner for every line, or else the lines that cannot all have one. It keeps the
    /// pairs of earlier calls whose squares are still open.
    pub fn complete(
        &mut self,
        is_open: impl Fn(u32) -> bool,
        work: &Ticker,
    ) -> Result<Option<Crowd>, Stopped> {
        let lines = self.graph.family(self.families.needy);
        work.add(lines.len())?;
        for line in lines.clone() {
            let link = self.links[line as usize];
            if link != NONE && !is_open(link) {
                let partner = self.partner_at(link);
                self.links[line as usize] = NONE;
                self.links[partner] = NONE;
            }
        }
        for line in lines {
            if self.links[line as usize] == NONE
                && let Some(crowd) = self.augment(line, &is_open, work)?
            {
                return Ok(Some(crowd));
            }
        }
        Ok(None)
    }

    /// Searches breadth first for a free partner, through lines that could give theirs up. If there
    /// is none, the lines that it reached are a crowd.
    fn augment(
        &mut self,
        start: u32,
        is_open: impl Fn(u32) -> bool,
        work: &Ticker,
    ) -> Result<Option<Crowd>, Stopped> {
        let mut lines = vec![start];
        let mut shared = Vec::new();
        let mut free = None;
        let mut done = 0;
        while free.is_none() && done < lines.len() {
            let squares = self.graph.squares_of(lines[done]);
            work.add(squares.len())?;
            done += 1;
            for &square in squares.iter().filter(|&&square| is_open(square)) {
                let partner = self.partner_at(square);
                if self.links[partner] == NONE {
                    free = Some(square);
                    break;
                }
                if self.reached_by[partner] == NONE {
                    self.reached_by[partner] = square;
                    shared.push(partner as u32);
                    lines.push(self.line_at(self.links[partner]) as u32);
                }
            }
        }
        let is_crowded = free.is_none();
        // Back along the path to `start`, each line takes a new partner and gives up its old one.
        while let Some(square) = free {
            let line = self.line_at(square);
            let partner = self.partner_at(square);
            let given_up = std::mem::replace(&mut self.links[line], square);
            self.links[partner] = square;
            free = (given_up != NONE).then(|| self.reached_by[self.partner_at(given_up)]);
        }
        shared.iter().for_each(|&partner| self.reached_by[partner as usize] = NONE);
        Ok(is_crowded.then_some(Crowd { families: self.families, lines, shared }))
    }

    /// The open squares that no complete matching uses, by Régin's method. This one must be
    /// complete.
    ///
    /// Draw an arrow from each line to the lines whose partners it could take. A line can take
    /// another's partner just if the arrows lead back to it, or on to a free partner. One more node
    /// stands for the free partners and points to every line, which makes a cycle of the second
    /// case too.
    pub fn useless_squares(
        &self,
        is_open: impl Fn(u32) -> bool,
        work: &Ticker,
    ) -> Result<Vec<u32>, Stopped> {
        let first = self.graph.family(self.families.needy).start;
        let free = self.graph.size();
        // The node that has the partner through `square`.
        let holder = |square: u32| match self.links[self.partner_at(square)] {
            NONE => free,
            link => self.line_at(link) - first as usize,
        };
        let squares_of = |node: usize| self.graph.squares_of(first + node as u32);
        let arrow = |node: usize, index: usize| {
            if node == free {
                return (index < free).then_some(index);
            }
            let &square = squares_of(node).get(index)?;
            // A closed square points back at its own line, which changes no component.
            Some(if is_open(square) { holder(square) } else { node })
        };
        let component = components(free + 1, arrow, work)?;
        let mut useless = Vec::new();
        for node in 0..free {
            work.add(squares_of(node).len())?;
            let open = squares_of(node).iter().copied().filter(|&square| is_open(square));
            useless.extend(open.filter(|&square| component[holder(square)] != component[node]));
        }
        Ok(useless)
    }
}
