//! Memory that is reserved as it comes into use, and given back as it is freed.

use super::grant::Grant;
use super::memory::Load;
use super::share::{SMALL_BYTES, Share};
use crate::server::values::Error;

/// A grant that can grow and shrink. A stream that reserved all that it might need would hold that
/// even while nobody read it.
pub struct Reservation {
    /// A share of its own, since any task in it would have to wait behind a request for more
    /// memory.
    share: Share,
    grant: Option<Grant>,
}

impl Reservation {
    pub(super) fn new(share: Share) -> Self {
        Self { share, grant: None }
    }

    /// Holds `bytes` from now on. If that is more than it has, it waits until the budget has room.
    /// Of all who hold some and wait for more, one can always go on.
    pub async fn resize(&mut self, bytes: usize) -> Result<(), Error> {
        let held = self.grant.as_ref().map_or(0, |grant| grant.bytes);
        if bytes > held && bytes >= SMALL_BYTES {
            let more = self.share.spawn(Load::Exactly(bytes - held), |turn| turn.grant.take());
            if let Some(mut grant) = more.await? {
                // The new grant takes over the old one's bytes, so dropping that gives none back.
                if let Some(old) = &mut self.grant {
                    grant.bytes += std::mem::take(&mut old.bytes);
                }
                self.grant = Some(grant);
            }
        } else if let Some(grant) = &mut self.grant {
            grant.shrink_to(bytes);
        }
        Ok(())
    }
}
