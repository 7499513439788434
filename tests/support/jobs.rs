//! Short ways to start and follow jobs.

use tonic::Status;

use super::calls::all;
use super::proto::*;
use super::server::Server;
use super::waiting::eventually;

pub fn job_for(n: i32) -> CreateJobRequest {
    CreateJobRequest { n: Some(n), ..Default::default() }
}

/// How many units of `job` are finished.
pub fn units_done(job: &Job) -> u64 {
    job.progress.unwrap().units_done
}

impl Server {
    pub async fn create(&self, request: CreateJobRequest) -> Job {
        self.jobs().create_job(request).await.unwrap().into_inner().job.unwrap()
    }

    /// Starts a job for the empty board, and gives the job's id.
    pub async fn start_job(&self, n: i32, double_check: bool) -> String {
        self.create(CreateJobRequest { double_check, ..job_for(n) }).await.id
    }

    pub async fn job(&self, id: &str) -> Result<Job, Status> {
        Ok(self.jobs().get_job(GetJobRequest { id: id.into() }).await?.into_inner().job.unwrap())
    }

    /// Gives the first update of the job that passes `test`. The job must not end first.
    pub async fn watch(&self, id: &str, test: impl Fn(&Job) -> bool) -> Job {
        let mut updates = self.jobs().watch_job(WatchJobRequest { id: id.into() }).await.unwrap();
        let passed = async {
            let mut last = None;
            while let Some(update) = updates.get_mut().message().await.unwrap() {
                if test(last.insert(update.job.unwrap())) {
                    return last.unwrap();
                }
            }
            panic!("the job ended otherwise: {last:?}");
        };
        eventually("news of a job", passed).await
    }

    /// Waits until a server has taken the job up.
    pub async fn running(&self, id: &str) -> Job {
        self.watch(id, |job| job.state() == JobState::Running).await
    }

    /// Waits until the job says that it lacks a worker. By then its server has reached the broker.
    pub async fn waiting_for_a_worker(&self, id: &str) -> Job {
        self.watch(id, |job| job.waiting_for.starts_with("a worker")).await
    }

    /// Waits until the server sends again some tasks that the broker has lost. Only its log shows
    /// that.
    pub async fn resends_lost_tasks(&self) {
        self.logged("the broker has lost tasks").await;
    }

    /// Waits for the end of a job, for as long as it makes progress: each tenth of its units gets a
    /// time limit of its own.
    pub async fn finished(&self, id: &str) -> Job {
        let is_done = |job: &Job| job.state() == JobState::Done;
        let mut tenths = 0;
        let tenths_of = |job: &Job| 10 * units_done(job) / job.progress.unwrap().units_total;
        loop {
            match self.watch(id, |job| is_done(job) || tenths_of(job) > tenths).await {
                job if is_done(&job) => return job,
                job => tenths = tenths_of(&job),
            }
        }
    }

    pub async fn export_job(&self, id: &str, as_part_file: bool) -> Vec<ExportJobResponse> {
        let request = ExportJobRequest { id: id.into(), as_part_file };
        all(self.jobs().export_job(request).await).await.unwrap()
    }

    /// The record of each finished unit of a job.
    pub async fn records(&self, id: &str) -> Vec<UnitRecord> {
        self.export_job(id, false).await.into_iter().flat_map(|piece| piece.units).collect()
    }

    /// What `job show` prints.
    pub async fn show(&self, id: &str) -> String {
        self.run(&format!("job show {id}")).await.ok()
    }
}
