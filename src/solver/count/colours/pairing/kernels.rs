//! Chooses the form of the join that suits a kernel.

#[cfg(target_arch = "x86_64")]
use super::planar;
use super::slicer::{Join, Operands, Output, Room};
use crate::solver::kernel::Masks;
#[cfg(target_arch = "x86_64")]
use crate::solver::kernel::avx2::Avx2;
#[cfg(target_arch = "x86_64")]
use crate::solver::kernel::avx512::Avx512;
use crate::solver::kernel::portable::Portable;
use crate::solver::runtime::pace::Stopped;

pub trait Joiner: Masks {
    /// The memory of its own form of lists.
    type Lists: Default;

    fn join(
        join: Join<Self>,
        operands: Operands,
        room: &mut Room<Self::Lists>,
        outputs: &mut [Output],
    ) -> Result<(), Stopped> {
        join.run(operands, room, outputs)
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
        outputs: &mut [Output],
    ) -> Result<(), Stopped> {
        if outputs[0].is_weighted() && !operands.tasks[0].program.prefix_rows.is_empty() {
            planar::run(join, operands, room, outputs)
        } else {
            join.run(operands, room, outputs)
        }
    }
}
