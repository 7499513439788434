//! Keeps the light colour's tables for one stage.
//!
//! Neighbouring segments share light row sets, so a table is often wanted more than once. Each is
//! counted with its bundle when it is first wanted, and kept until its last use, as far as memory
//! allows.

use super::colour::Colour;
use super::pairing::{PairingKernel, Room};
use super::schedule::Piece;
use super::tables::Counts;
use crate::solver::plan::work::Rows;
use crate::solver::runtime::pace::Stopped;

/// The light tables that have been counted on the current blocks of cells.
#[derive(Default)]
pub struct Lights {
    kept: Vec<KeptTable>,
    most_kept: usize,
    /// Tables that are no longer wanted, whose memory is used again.
    spare: Vec<Counts>,
}

struct KeptTable {
    /// The table's number in its stage.
    number: usize,
    counts: Counts,
}

impl Lights {
    /// Drops all tables, to move on to another stage or to other cells.
    pub fn reset(&mut self, most_kept: usize) {
        self.most_kept = most_kept;
        self.spare.extend(self.kept.drain(..).map(|table| table.counts));
    }

    /// The placements of the `light` colour on `rows`, which is a light row set of `piece`.
    pub fn table<M: PairingKernel>(
        &mut self,
        rows: Rows,
        piece: &Piece,
        light: &mut Colour<M>,
        room: &mut Room<M::Lists>,
    ) -> Result<&Counts, Stopped> {
        let number = piece.stage.tables[&rows];
        if let Some(place) = self.place_of(number) {
            return Ok(&self.kept[place].counts);
        }
        self.make_room(piece);

        // The other tables of its bundle share its sieve, so count as many of them as can be kept.
        let mut bundle = piece.stage.light_bundle(number).clone();
        let members = &mut bundle.members;
        members.retain(|it| piece.still_wants(it.number) && self.place_of(it.number).is_none());
        members.sort_by_key(|member| member.number != number);
        members.truncate(self.most_kept - self.kept.len());
        let mut tables = Vec::new();
        tables.resize_with(members.len(), || self.spare.pop().unwrap_or_default());
        light.tabulate(&bundle, room, &mut tables)?;

        // The table that was asked for has been sorted to the front.
        let place = self.kept.len();
        for (member, counts) in bundle.members.iter().zip(tables) {
            self.kept.push(KeptTable { number: member.number, counts });
        }
        Ok(&self.kept[place].counts)
    }

    /// Drops the tables that are past their last use, and the newest too if that leaves no room.
    fn make_room(&mut self, piece: &Piece) {
        let unwanted = self.kept.extract_if(.., |table| !piece.still_wants(table.number));
        self.spare.extend(unwanted.map(|table| table.counts));
        if self.kept.len() >= self.most_kept {
            self.spare.extend(self.kept.pop().map(|table| table.counts));
        }
    }

    fn place_of(&self, number: usize) -> Option<usize> {
        self.kept.iter().position(|table| table.number == number)
    }
}
