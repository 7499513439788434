//! Chooses the form of the join that suits a kernel.

use super::join::{Join, Output, Room};
use super::list::List;
use super::program::Program;
use crate::solver::kernel::Masks;
use crate::solver::kernel::portable::Portable;
use crate::solver::pace::Stopped;
#[cfg(target_arch = "x86_64")]
use {
    super::planar,
    crate::solver::kernel::{avx2::Avx2, avx512::Avx512},
};

/// A program, a list, and how much more a signature bit of the one is in the other.
pub type Operands<'a> = (&'a Program, &'a List, u32);

pub trait Joiner: Masks {
    /// The memory of its own form of lists.
    type Lists: Default;

    fn join(
        join: Join<Self>,
        operands: Operands,
        room: &mut Room<Self::Lists>,
        output: &mut Output,
    ) -> Result<(), Stopped> {
        join.run(operands, room, output)
    }
}

impl Joiner for Portable {
    type Lists = ();
}

#[cfg(target_arch = "x86_64")]
impl Joiner for Avx2 {
    type Lists = ();
}

#[cfg(target_arch = "x86_64")]
impl Joiner for Avx512 {
    type Lists = planar::Lists;

    fn join(
        join: Join<Self>,
        operands: Operands,
        room: &mut Room<Self::Lists>,
        output: &mut Output,
    ) -> Result<(), Stopped> {
        match output {
            Output::Weighted { .. } if !operands.0.prefix_rows.is_empty() => {
                planar::run(join, operands, room, output)
            }
            _ => join.run(operands, room, output),
        }
    }
}
