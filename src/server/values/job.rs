//! A job. Its JSON is what the cache stores, so its names never change.

use serde::{Deserialize, Serialize};

use super::{CheckpointId, Provenance};
use crate::board::{Constraints, Diagonal, Problem, Square};

/// A durable count.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub id: String,
    #[serde(with = "stored_problem")]
    pub problem: Problem,
    pub unique: bool,
    pub double_check: bool,
    pub plan_version: u32,
    #[serde(with = "hex")]
    pub plan: Vec<u8>,
    pub created_at_unix_ms: i64,
    /// Stands for the client that queued it, whose share of the server's jobs it takes.
    #[serde(default)]
    pub creator: u64,
    #[serde(default)]
    pub owner: Owner,
    /// The machine that first ran it. A container's name may change, and its channel must not.
    #[serde(default)]
    pub first_host: Option<String>,
    pub units_total: u32,
    /// Counts committed units alone, so that a crash never lowers it.
    pub units_done: u32,
    #[serde(default)]
    pub units_in_progress: f64,
    pub units_per_second: f64,
    pub state: JobState,
    #[serde(rename = "crew", default, skip_serializing_if = "JobWorkers::is_empty")]
    pub cluster: JobWorkers,
    /// Why this server cannot save the job's work. For that very reason it is not stored.
    #[serde(skip)]
    pub storage_fault: Option<String>,
}

/// Who queued a job.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Owner {
    /// Stands for a token or its name, across restarts. Empty on a server without tokens.
    pub id: String,
    pub name: String,
}

/// Who works on a job that is spread over a cluster.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct JobWorkers {
    pub workers: Vec<JobWorker>,
    /// Why nobody can compute the job at present, or empty.
    pub waiting_for: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct JobWorker {
    pub name: String,
    pub kernel: String,
    pub program_version: String,
    pub threads: u32,
    pub units_run: u64,
    pub units_per_second: f64,
    pub last_contact_unix_ms: i64,
    /// Why it will not work on the job, or empty.
    pub refusal: String,
}

impl JobWorkers {
    /// A value of `waiting_for`.
    pub const NONE_CONNECTED: &str = "a worker: none is connected";

    fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JobState {
    Queued,
    Running,
    Done { count: String, provenance: Provenance },
    Cancelled,
    Failed { reason: String, message: String },
}

impl Job {
    /// Whether it still needs a server.
    pub fn is_active(&self) -> bool {
        matches!(self.state, JobState::Queued | JobState::Running)
    }

    /// Whether it has stopped short of its count.
    pub fn can_resume(&self) -> bool {
        matches!(self.state, JobState::Cancelled | JobState::Failed { .. })
    }

    pub fn checkpoint(&self) -> CheckpointId {
        CheckpointId { job: self.id.clone(), plan: self.plan.clone() }
    }
}

mod stored_problem {
    use serde::de::Error;
    use serde::{Deserializer, Serializer};

    use super::*;

    #[derive(Default, Serialize, Deserialize)]
    struct Stored {
        n: u32,
        queens: Vec<[u32; 2]>,
        blocked: Vec<[u32; 2]>,
        excluded_sums: Vec<i64>,
        excluded_differences: Vec<i64>,
    }

    pub fn serialize<S: Serializer>(problem: &Problem, serializer: S) -> Result<S::Ok, S::Error> {
        let Constraints { queens, blocked, excluded_diagonals } = problem.constraints();
        let pairs = |squares: &[Square]| squares.iter().map(|it| [it.row, it.column]).collect();
        let queens = pairs(queens);
        let blocked = pairs(blocked);
        let mut stored = Stored { n: problem.n(), queens, blocked, ..Stored::default() };
        for diagonal in excluded_diagonals {
            match *diagonal {
                Diagonal::Sum(sum) => stored.excluded_sums.push(sum),
                Diagonal::Difference(difference) => stored.excluded_differences.push(difference),
            }
        }
        stored.serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Problem, D::Error> {
        let stored = Stored::deserialize(deserializer)?;
        let squares =
            |pairs: &[[u32; 2]]| pairs.iter().map(|it| Square::new(it[0], it[1])).collect();
        let sums = stored.excluded_sums.into_iter().map(Diagonal::Sum);
        let differences = stored.excluded_differences.into_iter().map(Diagonal::Difference);
        let constraints = Constraints {
            queens: squares(&stored.queens),
            blocked: squares(&stored.blocked),
            excluded_diagonals: sums.chain(differences).collect(),
        };
        Problem::new(stored.n.into(), constraints).map_err(D::Error::custom)
    }
}
