//! Memory that is reserved as it comes into use, and given back as it is freed.

use super::{Grant, Load, SMALL_BYTES, Share};
use crate::server::values::Error;

/// A stream that reserved all that it might need would hold that even while nobody read it.
pub struct Reservation {
    /// It runs no tasks, which would have to wait behind a request for more.
    share: Share,
    grant: Option<Grant>,
}

impl Reservation {
    pub(super) fn new(share: Share) -> Self {
        Self { share, grant: None }
    }

    /// Waits until the budget has room, if that is more than it holds. Of all who hold some and wait for
    /// more, one can always go on.
    pub async fn resize(&mut self, bytes: usize) -> Result<(), Error> {
        let held = self.grant.as_ref().map_or(0, |grant| grant.bytes);
        if bytes > held && bytes >= SMALL_BYTES {
            let more = self.share.spawn(Load::Exactly(bytes - held), |turn| turn.grant.take());
            if let Some(mut grant) = more.await? {
                grant.bytes += self.grant.as_mut().map_or(0, |it| std::mem::take(&mut it.bytes));
                self.grant = Some(grant);
            }
        } else if let Some(grant) = &mut self.grant {
            grant.shrink_to(bytes);
        }
        Ok(())
    }
}
