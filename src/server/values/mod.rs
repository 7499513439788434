//! The values that several layers speak in. Nothing here does I/O or knows of those layers.

mod checkpoint;
mod checksum;
mod client;
mod conflict;
mod entry;
mod error;
mod evidence;
mod job;
mod limits;
mod partial;
mod planned;
mod progress;
pub mod provenance;
mod query;
mod quota;
mod record;
mod route;
mod stored_problem;

pub use checkpoint::{CheckpointId, Saved};
pub use checksum::{Checksum, checksum, digest};
pub use client::{Caller, Client};
pub use conflict::Standing;
pub use entry::{Count, Entry, Key, Kind};
pub use error::{Error, Reason};
pub use evidence::{AttemptId, Evidence};
pub use job::{Job, JobState, JobWorker, JobWorkers, Owner};
pub use limits::MAX_STORED_BOARD_BYTES;
pub use partial::{MAX_RUN_MICROSECONDS, PartialRun, Partials, StoredRun};
pub use planned::{PlannedCount, requested_version};
pub use progress::Progress;
pub use provenance::Provenance;
pub use query::{CacheMode, CountQuery};
pub use quota::{Permit, Quota};
pub use record::{UnitRecord, Witness};
pub use route::Route;
