//! Sends the records that a job has so far, so that they can be kept or audited.

use bytes::Bytes;
use tokio::sync::mpsc;

use super::handle::Jobs;
use super::query::query_of;
use crate::server::files::part::Header;
use crate::server::runs::keep_distinct;
use crate::server::values::{Error, UnitRecord};

const RECORDS_PER_MESSAGE: usize = 2000;

/// One message of an export.
pub enum JobExport {
    Records(Vec<UnitRecord>),
    /// The next bytes of a part file.
    File(Bytes),
}

impl Jobs {
    /// Sends the record of each finished unit, in order. As a part file, the job is part 0 of 1.
    pub async fn export(
        &self,
        id: &str,
        as_part_file: bool,
        messages: &mpsc::Sender<JobExport>,
    ) -> Result<(), Error> {
        let job = self.get(id)?;
        let checkpoint = job.checkpoint();
        let loading = self.store.blocking(move |store| {
            let mut records = store.load_checkpoint(&checkpoint)?.records;
            keep_distinct(&mut records);
            Ok(records)
        });
        let records = loading.await?;
        let query = query_of(&job.problem, job.unique, job.double_check)?;
        let header = Header::new(&query, job.plan_version, job.units_total, 0, 1);
        if as_part_file {
            messages.send(JobExport::File(header.to_bytes().into())).await?;
        }
        for records in records.chunks(RECORDS_PER_MESSAGE) {
            let message = if as_part_file {
                JobExport::File(header.record_bytes(records).into())
            } else {
                JobExport::Records(records.to_vec())
            };
            messages.send(message).await?;
        }
        Ok(())
    }
}
