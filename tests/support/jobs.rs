//! Short ways to start and follow jobs.

use tonic::Status;

use super::Server;
use super::calls::all;
use super::eventually;
use super::proto::*;

pub fn job_for(n: i32) -> CreateJobRequest {
    CreateJobRequest { n: Some(n), ..Default::default() }
}

pub fn done(job: &Job) -> u64 {
    job.progress.unwrap().units_done
}

impl Server {
    pub async fn create(&self, request: CreateJobRequest) -> Job {
        self.jobs().create_job(request).await.unwrap().into_inner().job.unwrap()
    }

    /// Gives the job's id.
    pub async fn start_job(&self, n: i32, double_check: bool) -> String {
        self.create(CreateJobRequest { double_check, ..job_for(n) }).await.id
    }

    pub async fn job(&self, id: &str) -> Result<Job, Status> {
        Ok(self.jobs().get_job(GetJobRequest { id: id.into() }).await?.into_inner().job.unwrap())
    }

    /// Watches until the job passes `test`.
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

    /// It waits for as long as the job makes progress.
    pub async fn finished(&self, id: &str) -> Job {
        let is_done = |job: &Job| job.state() == JobState::Done;
        let mut tenths = 0;
        let tenths_of = |job: &Job| 10 * done(job) / job.progress.unwrap().units_total;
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

    pub async fn records(&self, id: &str) -> Vec<UnitRecord> {
        self.export_job(id, false).await.into_iter().flat_map(|piece| piece.units).collect()
    }

    /// What `job show` prints.
    pub async fn show(&self, id: &str) -> String {
        self.run(&format!("job show {id}")).await.ok()
    }
}
