//! The light colour's tables for one stage. Each is counted with its bundle when it is first wanted, and
//! kept until its last use, as far as memory allows.

use super::bundles::Bundle;
use super::colour::Colour;
use super::join::{Output, Room};
use super::joiner::Joiner;
use super::schedule::Stage;
use super::tables::Counts;
use crate::solver::pace::Stopped;

#[derive(Default)]
pub struct Lights {
    /// With their numbers.
    kept: Vec<(usize, Counts)>,
    spare: Vec<Counts>,
    /// The rows and halves of a table.
    size: (usize, usize),
    most_kept: usize,
    counter_limit: u16,
}

impl Lights {
    pub fn new(counter_limit: u16) -> Self {
        Self { counter_limit, ..Self::default() }
    }

    /// Moves on to another stage, or to other cells.
    pub fn reset(&mut self, size: (usize, usize), most_kept: usize) {
        (self.size, self.most_kept) = (size, most_kept);
        self.spare.extend(self.kept.drain(..).map(|(_, table)| table));
    }

    /// Table `number`, for the heavy bundle `wanted_by` of `stage`.
    pub fn table<M: Joiner>(
        &mut self,
        (stage, wanted_by): (&Stage, usize),
        number: usize,
        colour: &mut Colour<M>,
        room: &mut Room<M::Lists>,
    ) -> Result<&Counts, Stopped> {
        if let Some(at) = self.place_of(number) {
            return Ok(&self.kept[at].1);
        }
        let is_wanted = |number: usize| stage.last_uses[number] >= wanted_by;
        self.spare.extend(self.kept.extract_if(.., |it| !is_wanted(it.0)).map(|(_, table)| table));
        if self.kept.len() >= self.most_kept {
            self.spare.extend(self.kept.pop().map(|(_, table)| table));
        }
        let has_it = |bundle: &&Bundle| bundle.members.iter().any(|it| it.number == number);
        let bundle = stage.light_bundles.iter().find(has_it).expect("each table has a bundle");
        let mut members = bundle.members.clone();
        members.retain(|it| is_wanted(it.number) && self.place_of(it.number).is_none());
        members.sort_by_key(|member| member.number != number);
        members.truncate(self.most_kept - self.kept.len());

        let (size, limit, at) = (self.size, self.counter_limit, self.kept.len());
        let mut tables =
            Vec::from_iter(members.iter().map(|_| self.spare.pop().unwrap_or_default()));
        colour.on_tables(size.0, || tables.iter_mut().for_each(|table| table.reset(size)))?;
        let outputs = &mut Vec::from_iter(tables.iter_mut().map(Output::Counts));
        colour.count((bundle.list, &members), room, outputs)?;
        for (member, mut table) in members.into_iter().zip(tables) {
            if colour.on_tables(
                size.0,
                #[inline(always)]
                || table.has_reached(limit),
            )? {
                table.reset(size);
                let output = Output::Wide { table: &mut table, most: 0, limit };
                colour.count((bundle.list, &[member]), room, &mut [output])?;
            }
            self.kept.push((member.number, table));
        }
        Ok(&self.kept[at].1)
    }

    fn place_of(&self, number: usize) -> Option<usize> {
        self.kept.iter().position(|it| it.0 == number)
    }
}
