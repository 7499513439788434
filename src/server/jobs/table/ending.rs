//! Cancels and deletes jobs. The server that runs such a job stops once it sees that its lease is
//! gone.

use super::handle::Jobs;
use super::reading::{not_found, sound_job};
use crate::server::values::{Error, Job};

impl Jobs {
    pub async fn cancel(&self, id: &str) -> Result<Job, Error> {
        let row = self.store.cancel_job(id.to_owned()).await?;
        self.changed.send_replace(());
        Ok(self.as_it_stands(sound_job(row, id)?))
    }

    pub async fn delete(&self, id: &str) -> Result<(), Error> {
        let existed = self.store.delete_job(id.to_owned()).await?;
        self.changed.send_replace(());
        if existed { Ok(()) } else { Err(not_found(id)) }
    }
}
