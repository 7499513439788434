//! Runs a job with the workers on a broker, and keeps its list of them up to date.

use std::convert::Infallible;

use tokio::sync::watch;

use crate::engine::fleet::Fleet;
use crate::engine::units::Run;
use crate::engine::{Engine, Error, Progress, Reason};
use crate::store::{Crew, JobRow, UnitRecord};

impl Engine {
    /// `Run::complete` from `fleet`, which is then disbanded.
    pub(super) async fn complete_with_fleet<Saved: Future<Output = Result<(), Error>>>(
        &self,
        id: &str,
        run: &mut Run,
        mut fleet: Fleet,
        save: impl Fn(Vec<UnitRecord>, Progress) -> Saved,
        stop: impl Future<Output = ()>,
    ) -> Result<(), Error> {
        let (interval, unwatched) = (self.options.checkpoint_interval, watch::Sender::default());
        let crew = fleet.crew();
        let outcome = tokio::select! {
            outcome = run.complete(&mut fleet, interval, save, &unwatched, stop) => outcome,
            never = self.follow_crew(id, crew) => match never {},
        };
        let is_interrupted = outcome.as_ref().is_err_and(|error| {
            matches!(error.reason, Reason::ShuttingDown | Reason::StorageFailed)
        });
        let is_withdrawn =
            |row: Option<JobRow>| row.and_then(|row| row.job).is_none_or(|job| !job.is_active());
        let goes_on = is_interrupted && !self.store.job(id).is_ok_and(is_withdrawn);
        self.store_crew(id, fleet.disband(goes_on).await).await;
        outcome
    }

    async fn follow_crew(&self, id: &str, mut crew: watch::Receiver<Crew>) -> Infallible {
        let mut awaited = String::new();
        while crew.changed().await.is_ok() {
            let crew = crew.borrow_and_update().clone();
            if crew.waiting_for != awaited && !crew.waiting_for.is_empty() {
                tracing::warn!(job = id, "a job is waiting for {}", crew.waiting_for);
            }
            awaited.clone_from(&crew.waiting_for);
            self.store_crew(id, crew).await;
        }
        std::future::pending().await
    }

    /// The list is only for show, so the job goes on without it.
    pub(super) async fn store_crew(&self, id: &str, crew: Crew) {
        if let Err(error) = self.store.set_crew(id.to_owned(), crew).await {
            tracing::error!(job = id, "a job's workers were not stored: {error}");
        }
        self.job_signals.changed.send_replace(());
    }
}
