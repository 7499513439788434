//! Guesses which squares the most solutions use, by belief propagation.
//!
//! Each line tells each of its squares how much room it has for a queen there: little, if the
//! line's other squares are much wanted by their other lines. A few rounds of that settle on odds
//! for every square. They only steer the search, so no answer's truth rests on them.
//!
//! The arithmetic is that which IEEE 754 fixes to the last bit, so a seed gives one board
//! everywhere.

use super::assignment::Assignment;
use crate::solver::matching::{Graph, ROWS, SUMS};
use crate::solver::runtime::pace::{Stopped, Ticker};
use crate::solver::runtime::random::Random;

/// These bounds keep the messages from overflowing where the lines disagree.
const MIN_RIVALS: f64 = 1e-6;
const MAX_RIVALS: f64 = 1e6;

/// The messages that lines have sent to squares. The odds of a square are their product.
pub struct Beliefs {
    /// For each square, the message from each of its four lines, and then a random bias.
    messages: Vec<[f32; 5]>,
    /// The open squares of one line, each with how much its other lines want it.
    wanted: Vec<Candidate>,
}

/// An open square, with its odds of having a queen.
struct Candidate {
    square: u32,
    odds: f64,
}

impl Beliefs {
    pub fn new(graph: &Graph) -> Self {
        Self { messages: vec![[1.0; 5]; graph.square_count()], wanted: Vec::new() }
    }

    /// Starts afresh, with other biases, so that the next descent takes another path.
    pub fn reset(&mut self, random: &mut Random) {
        for messages in &mut self.messages {
            *messages = [1.0, 1.0, 1.0, 1.0, 1.0 + random.below(1024) as f32 / 4096.0];
        }
    }

    /// Makes one round, in which each line in turn sends new messages to its open squares.
    pub fn update(&mut self, assignment: &Assignment, work: &Ticker) -> Result<(), Stopped> {
        for family in 0..4 {
            for line in assignment.graph.family(family) {
                if family < SUMS && assignment.open_count(line) == 1 {
                    continue;
                }
                self.wanted.clear();
                // A diagonal may also stay empty.
                let mut total = if family < SUMS { 0.0 } else { 1.0 };
                for square in assignment.open_squares(line) {
                    // The line's own message is left out, so that these are the other lines' odds.
                    self.messages[square as usize][family] = 1.0;
                    let odds = self.odds(square);
                    total += odds;
                    self.wanted.push(Candidate { square, odds });
                }
                for &Candidate { square, odds } in &self.wanted {
                    let rivals = (total - odds).clamp(MIN_RIVALS, MAX_RIVALS);
                    self.messages[square as usize][family] = (1.0 / rivals) as f32;
                }
                work.add(assignment.graph.squares_of(line).len() + self.wanted.len())?;
            }
        }
        Ok(())
    }

    fn odds(&self, square: u32) -> f64 {
        self.messages[square as usize].iter().map(|&message| f64::from(message)).product()
    }

    /// The likeliest square of each row that has no queen, the likeliest of all last.
    pub fn favourites(&self, assignment: &Assignment) -> Vec<u32> {
        let by_odds = |a: &Candidate, b: &Candidate| a.odds.total_cmp(&b.odds);
        let mut favourites = Vec::new();
        for row in assignment.graph.family(ROWS).filter(|&row| assignment.open_count(row) > 1) {
            let squares = assignment.open_squares(row);
            let candidates = squares.map(|square| Candidate { square, odds: self.odds(square) });
            favourites.extend(candidates.max_by(by_odds));
        }
        favourites.sort_by(by_odds);
        favourites.into_iter().map(|favourite| favourite.square).collect()
    }
}
