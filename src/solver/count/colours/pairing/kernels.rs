//! Chooses the form of the pairing that suits a kernel.

use super::common;
use super::operands::{Operands, Output, Pairing, Room};
#[cfg(target_arch = "x86_64")]
use super::planar;
use crate::solver::kernel::Masks;
#[cfg(target_arch = "x86_64")]
use crate::solver::kernel::avx2::Avx2;
#[cfg(target_arch = "x86_64")]
use crate::solver::kernel::avx512::Avx512;
use crate::solver::kernel::portable::Portable;
use crate::solver::runtime::clock::Phase;
use crate::solver::runtime::pace::Stopped;

impl<M: PairingKernel> Pairing<'_, M> {
    /// Pairs the list with each program, and puts the pairs that fit in that program's output.
    pub fn pair(
        self,
        operands: Operands,
        room: &mut Room<M::Lists>,
        outputs: &mut [Output],
    ) -> Result<(), Stopped> {
        self.clock.enter(Phase::Sieve);
        M::pair(self, operands, room, outputs)
    }
}

/// A kernel that can pair two classes. It uses the common pairing unless it has a better one.
pub trait PairingKernel: Masks {
    /// The memory for the kernel's own form of lists, if it has one.
    type Lists: Default;

    fn pair(
        pairing: Pairing<Self>,
        operands: Operands,
        room: &mut Room<Self::Lists>,
        outputs: &mut [Output],
    ) -> Result<(), Stopped> {
        common::pair(pairing, operands, room, outputs)
    }
}

impl PairingKernel for Portable {
    type Lists = ();
}

#[cfg(target_arch = "x86_64")]
impl PairingKernel for Avx2 {
    type Lists = ();
}

#[cfg(target_arch = "x86_64")]
impl PairingKernel for Avx512 {
    type Lists = planar::Lists;

    fn pair(
        pairing: Pairing<Self>,
        operands: Operands,
        room: &mut Room<Self::Lists>,
        outputs: &mut [Output],
    ) -> Result<(), Stopped> {
        let is_sieved = !operands.partners[0].program.prefix_rows.is_empty();
        if outputs[0].is_weighted() && is_sieved {
            planar::pair(pairing, operands, room, outputs)
        } else {
            common::pair(pairing, operands, room, outputs)
        }
    }
}
