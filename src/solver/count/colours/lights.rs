//! The light colour's tables for one stage. Each is counted with its bundle when it is first wanted, and
//! kept until its last use, as far as memory allows.

use super::colour::Colour;
use super::pairing::kernels::Joiner;
use super::pairing::slicer::Room;
use super::schedule::Stage;
use super::tables::weights::Counts;
use crate::solver::runtime::pace::Stopped;

#[derive(Default)]
pub struct Lights {
    /// With their numbers.
    kept: Vec<(usize, Counts)>,
    spare: Vec<Counts>,
    most_kept: usize,
}

impl Lights {
    /// Moves on to another stage, or to other cells.
    pub fn reset(&mut self, most_kept: usize) {
        self.most_kept = most_kept;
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
        let (bundle, _) = stage.light(number);
        let mut members = bundle.members.clone();
        members.retain(|it| is_wanted(it.number) && self.place_of(it.number).is_none());
        members.sort_by_key(|member| member.number != number);
        members.truncate(self.most_kept - self.kept.len());

        let mut tables =
            Vec::from_iter(members.iter().map(|_| self.spare.pop().unwrap_or_default()));
        colour.tabulate((bundle.list, &members), room, &mut tables)?;
        let at = self.kept.len();
        self.kept.extend(members.iter().map(|member| member.number).zip(tables));
        Ok(&self.kept[at].1)
    }

    fn place_of(&self, number: usize) -> Option<usize> {
        self.kept.iter().position(|it| it.0 == number)
    }
}
