//! Guesses which squares the most solutions use, by belief propagation.
//!
//! Each line tells each of its squares how much room it has for a queen there: little, if the line's
//! other squares are much wanted by their other lines. A few rounds of that settle on odds for every
//! square. They only steer the search, so no answer's truth rests on them.
//!
//! The arithmetic is that which IEEE 754 fixes to the last bit, so a seed gives one board everywhere.

use super::assignment::Position;
use crate::solver::matching::{Graph, ROWS, SUMS};
use crate::solver::runtime::pace::{Stopped, Ticker};
use crate::solver::runtime::random::Random;

/// Keeps the messages from overflowing where the lines disagree.
const MIN_RIVALS: f64 = 1e-6;
const MAX_RIVALS: f64 = 1e6;

pub struct Beliefs {
    /// By square, the message from each of its lines, and then a random bias.
    messages: Vec<[f32; 5]>,
    /// The open squares of one line, each with how much its other lines want it.
    wanted: Vec<(u32, f64)>,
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

    /// One round over all lines.
    pub fn update(&mut self, position: &Position, work: &Ticker) -> Result<(), Stopped> {
        for family in 0..4 {
            for line in position.graph.family(family) {
                if family < SUMS && position.open_count(line) == 1 {
                    continue;
                }
                self.wanted.clear();
                // A diagonal may also stay empty.
                let mut total = if family < SUMS { 0.0 } else { 1.0 };
                for square in position.open_squares(line) {
                    self.messages[square as usize][family] = 1.0;
                    let wanted = self.odds(square);
                    total += wanted;
                    self.wanted.push((square, wanted));
                }
                for &(square, wanted) in &self.wanted {
                    let rivals = (total - wanted).clamp(MIN_RIVALS, MAX_RIVALS);
                    self.messages[square as usize][family] = (1.0 / rivals) as f32;
                }
                work.add(position.graph.squares_of(line).len() + self.wanted.len())?;
            }
        }
        Ok(())
    }

    fn odds(&self, square: u32) -> f64 {
        self.messages[square as usize].iter().map(|&message| f64::from(message)).product()
    }

    /// The likeliest square of each row that has no queen, the likeliest of all last.
    pub fn favourites(&self, position: &Position) -> Vec<u32> {
        let by_odds = |a: &(f64, u32), b: &(f64, u32)| a.0.total_cmp(&b.0);
        let rows = position.graph.family(ROWS).filter(|&row| position.open_count(row) > 1);
        let favourite =
            |row| position.open_squares(row).map(|it| (self.odds(it), it)).max_by(by_odds);
        let mut favourites = Vec::from_iter(rows.filter_map(favourite));
        favourites.sort_by(by_odds);
        favourites.into_iter().map(|(_, square)| square).collect()
    }
}
