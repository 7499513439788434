//! JobService: durable counts.

use futures::{StreamExt, TryStreamExt};
use prost::Message;
use tonic::{Request, Response};

use super::call::{Replies, Reply, identity_of};
use super::request;
use super::service::Service;
use crate::server::grpc::admission::Identity;
use crate::server::grpc::proto::job_service_server::JobService;
use crate::server::grpc::proto::*;
use crate::server::jobs::JobExport;
use crate::server::values::{Error, Reason, requested_version};

const DEFAULT_PAGE_SIZE: u32 = 100;
const MAX_PAGE_SIZE: u32 = 1000;
/// Jobs with many constraints end a page early, well within what clients accept.
const MAX_PAGE_BYTES: usize = 2 << 20;

impl Service {
    /// Gives `id` back if the job is the caller's, or the caller is an admin.
    fn own_job(&self, identity: &Identity, id: String) -> Result<String, Error> {
        let id = request::id(id)?;
        if identity.is_admin() || self.engine.jobs.get(&id)?.owner.id == identity.as_owner().id {
            return Ok(id);
        }
        Err(Reason::AdminOnly.because("the job is someone else's, so this needs an admin's token"))
    }
}

#[tonic::async_trait]
impl JobService for Service {
    async fn create_job(&self, request: Request<CreateJobRequest>) -> Reply<CreateJobResponse> {
        let owner = identity_of(&request).as_owner();
        let (call, request) = self.begin(request);
        let CreateJobRequest { n, constraints, unique, double_check, plan_version } = request;
        let problem = request::countable_problem(n, constraints)?;
        let version = requested_version(plan_version)?;
        let caller = call.caller();
        let created =
            self.engine.jobs.create(&caller, owner, problem, unique, double_check, version);
        let job = call.in_time(created).await?;
        Ok(Response::new(CreateJobResponse { job: Some(job.into()) }))
    }

    async fn get_job(&self, request: Request<GetJobRequest>) -> Reply<GetJobResponse> {
        let job = self.engine.jobs.get(&request::id(request.into_inner().id)?)?;
        Ok(Response::new(GetJobResponse { job: Some(job.into()) }))
    }

    async fn list_jobs(&self, request: Request<ListJobsRequest>) -> Reply<ListJobsResponse> {
        let ListJobsRequest { page_size, page_token } = request.into_inner();
        let size = if page_size == 0 { DEFAULT_PAGE_SIZE } else { page_size.min(MAX_PAGE_SIZE) };
        let after = match &*page_token {
            "" => 0,
            token => token.parse().map_err(|_| request::invalid("page_token", "is damaged"))?,
        };
        let page = self.engine.jobs.list(after, size).await?;
        let mut jobs = Vec::new();
        let mut bytes = 0;
        let mut next = page.next;
        for (position, job) in page.jobs {
            let job = Job::from(job);
            bytes += job.encoded_len();
            jobs.push(job);
            if bytes > MAX_PAGE_BYTES {
                next = Some(position);
                break;
            }
        }
        let next_page_token = next.map(|position| position.to_string()).unwrap_or_default();
        Ok(Response::new(ListJobsResponse { jobs, next_page_token }))
    }

    type WatchJobStream = Replies<WatchJobResponse>;

    async fn watch_job(&self, request: Request<WatchJobRequest>) -> Reply<Self::WatchJobStream> {
        let (call, WatchJobRequest { id }) = self.begin(request);
        let id = request::id(id)?;
        let jobs =
            call.stream(self, |engine, jobs| async move { engine.jobs.watch(&id, &jobs).await });
        Ok(Response::new(jobs.map_ok(|job| WatchJobResponse { job: Some(job.into()) }).boxed()))
    }

    async fn cancel_job(&self, request: Request<CancelJobRequest>) -> Reply<CancelJobResponse> {
        let id = self.own_job(&identity_of(&request), request.into_inner().id)?;
        let job = self.engine.jobs.cancel(&id).await?;
        Ok(Response::new(CancelJobResponse { job: Some(job.into()) }))
    }

    async fn resume_job(&self, request: Request<ResumeJobRequest>) -> Reply<ResumeJobResponse> {
        let id = self.own_job(&identity_of(&request), request.into_inner().id)?;
        let job = self.engine.jobs.resume(&id).await?;
        Ok(Response::new(ResumeJobResponse { job: Some(job.into()) }))
    }

    async fn delete_job(&self, request: Request<DeleteJobRequest>) -> Reply<DeleteJobResponse> {
        self.engine.jobs.delete(&request::id(request.into_inner().id)?).await?;
        Ok(Response::new(DeleteJobResponse {}))
    }

    type ExportJobStream = Replies<ExportJobResponse>;

    async fn export_job(&self, request: Request<ExportJobRequest>) -> Reply<Self::ExportJobStream> {
        let (call, ExportJobRequest { id, as_part_file }) = self.begin(request);
        let id = request::id(id)?;
        let chunks = call.stream(self, |engine, chunks| async move {
            engine.jobs.export(&id, as_part_file, &chunks).await
        });
        let message = |chunk| match chunk {
            JobExport::File(data) => ExportJobResponse { data, units: Vec::new() },
            JobExport::Records(records) => {
                let units = records.into_iter().map(Into::into).collect();
                ExportJobResponse { units, ..Default::default() }
            }
        };
        Ok(Response::new(chunks.map_ok(message).boxed()))
    }
}
