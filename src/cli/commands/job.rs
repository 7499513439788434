//! `nqueens job`: manages the long counts that a server keeps running.

use std::time::SystemTime;

use futures::TryStreamExt;

use crate::cli::connection::{Channel, Remote, require_support_for};
use crate::cli::failure::{Failure, malformed};
use crate::cli::flags::counting::CountKind;
use crate::cli::input::problems::OneProblem;
use crate::cli::output::destination::Destination;
use crate::cli::output::{self, human_seconds};
use crate::cli::output::{json, progress};
use crate::server::grpc::describe_problem;
use crate::server::grpc::proto::job_service_client::JobServiceClient;
use crate::server::grpc::proto::{
    self, CancelJobRequest, CreateJobRequest, DeleteJobRequest, ExportJobRequest, GetJobRequest,
    JobState, ListJobsRequest, Provenance, ResumeJobRequest, WatchJobRequest,
};
use crate::server::values::{JobWorkers, Reason};

#[derive(clap::Args)]
#[command(after_help = "\
These commands call a running `nqueens serve`. Its jobs go on when it restarts.

Example:
  nqueens job watch \"$(nqueens job start 21 --double-check)\"")]
pub struct Job {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    remote: Remote,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Start a count and print the job's id; the same count gives the same job
    Start {
        #[command(flatten)]
        problem: OneProblem,
        #[command(flatten)]
        kind: CountKind,
    },
    /// List the jobs, oldest first
    List {
        /// Print a JSON object for each job
        #[arg(long)]
        json: bool,
    },
    /// Describe a job
    Show {
        #[command(flatten)]
        job: Id,
        /// Print a JSON object
        #[arg(long)]
        json: bool,
    },
    /// Show a job's progress until it ends, and print its count
    Watch {
        #[command(flatten)]
        job: Id,
        /// Print the job as a JSON object whenever it changes, and no bare count
        #[arg(long)]
        json: bool,
    },
    /// Stop a job, and keep its checkpoint
    Cancel(Id),
    /// Queue a cancelled or failed job again; it goes on from its checkpoint
    Resume(Id),
    /// Remove a job and its unit records; its count stays in the cache
    Delete(Id),
    /// Write the record of each finished unit, as a part file that `merge` reads
    Export {
        #[command(flatten)]
        job: Id,
        #[command(flatten)]
        destination: Destination,
    },
}

#[derive(clap::Args)]
struct Id {
    /// The id that `job start` printed
    id: String,
}

type Client = JobServiceClient<Channel>;

impl Job {
    pub async fn run(self) -> Result<(), Failure> {
        // Each action connects for itself, so that bad input is refused without a server.
        let client = async || self.remote.connect().await.map(Client::new);
        match self.action {
            Action::Start { problem, kind } => start(&self.remote, &problem, &kind).await,
            Action::List { json } => list(client().await?, json).await,
            Action::Show { job: Id { id }, json } => {
                let response = client().await?.get_job(GetJobRequest { id }).await?;
                let job = present(response.into_inner().job)?;
                if json { json::print("Job", &job) } else { show(&job) }
            }
            Action::Watch { job: Id { id }, json } => watch(client().await?, id, json).await,
            Action::Cancel(Id { id }) => {
                let response = client().await?.cancel_job(CancelJobRequest { id }).await?;
                output::print(state_name(&present(response.into_inner().job)?))
            }
            Action::Resume(Id { id }) => {
                let response = client().await?.resume_job(ResumeJobRequest { id }).await?;
                output::print(state_name(&present(response.into_inner().job)?))
            }
            Action::Delete(Id { id }) => {
                client().await?.delete_job(DeleteJobRequest { id }).await?;
                Ok(())
            }
            Action::Export { job: Id { id }, destination } => {
                destination.check()?;
                let request = ExportJobRequest { id, as_part_file: true };
                let chunks = client().await?.export_job(request).await?.into_inner();
                destination.save(chunks.map_ok(|chunk| chunk.data)).await
            }
        }
    }
}

async fn start(remote: &Remote, problem: &OneProblem, kind: &CountKind) -> Result<(), Failure> {
    let posed = problem.read()?;
    let channel = remote.connect().await?;
    require_support_for(&channel, kind).await?;
    let request = CreateJobRequest {
        n: posed.n(),
        constraints: posed.constraints(),
        unique: kind.unique || posed.unique,
        double_check: kind.double_check,
        plan_version: kind.plan_version.unwrap_or_default(),
    };
    let response = Client::new(channel).create_job(request).await?;
    output::print(present(response.into_inner().job)?.id)
}

/// The job that a response must have.
fn present(job: Option<proto::Job>) -> Result<proto::Job, Failure> {
    job.ok_or_else(|| malformed("it has no job"))
}

async fn list(mut client: Client, as_json: bool) -> Result<(), Failure> {
    let mut request = ListJobsRequest::default();
    loop {
        let page = client.list_jobs(request).await?.into_inner();
        for job in &page.jobs {
            if as_json {
                json::print("Job", job)?;
                continue;
            }
            let done = progress::percentage(&job.progress.unwrap_or_default());
            let line = format!(
                "{}  {:9}  {done:>6}  {}  {}",
                job.id,
                state_name(job),
                describe_job_problem(job),
                job.count
            );
            output::print(line.trim_end())?;
        }
        if page.next_page_token.is_empty() {
            return Ok(());
        }
        request = ListJobsRequest { page_size: 0, page_token: page.next_page_token };
    }
}

async fn watch(mut client: Client, id: String, as_json: bool) -> Result<(), Failure> {
    let mut updates = client.watch_job(WatchJobRequest { id }).await?.into_inner();
    let mut meter = progress::Meter::new();
    let mut last: Option<proto::Job> = None;
    let reassure = |status| match Failure::from(status) {
        Failure::Fatal(cause) => {
            Failure::Fatal(format!("{cause}; the job goes on when the server is back"))
        }
        other => other,
    };
    while let Some(update) = updates.message().await.map_err(reassure)? {
        let awaited_before = last.take().map(|job| job.waiting_for).unwrap_or_default();
        let job = last.insert(present(update.job)?);
        if as_json {
            json::print("Job", job)?;
            continue;
        }
        if !job.waiting_for.is_empty() && job.waiting_for != awaited_before {
            // Dropping the old meter clears its bar, to make room for the note.
            meter = progress::Meter::new();
            output::note(format_args!("waiting for {}", awaited_with_advice(job)));
        }
        meter.update(&job.progress.unwrap_or_default());
    }
    drop(meter);
    conclude(present(last)?, as_json)
}

/// Prints the count of a job that has ended, or fails with the reason why it has none.
fn conclude(job: proto::Job, as_json: bool) -> Result<(), Failure> {
    match (job.state(), &job.error) {
        (JobState::Done, _) if as_json => Ok(()),
        (JobState::Done, _) => output::print(job.count),
        (_, Some(error)) if error.reason == Reason::CheckFailed.name() => {
            Err(Failure::Wrong(format!("the job failed: {}", error.message)))
        }
        (_, Some(error)) => Err(Failure::Fatal(format!("the job failed: {}", error.message))),
        _ => Err(Failure::Fatal(format!("the job is {}, and has no count", state_name(&job)))),
    }
}

/// What the job waits for. It is empty if the job waits for nothing.
fn awaited_with_advice(job: &proto::Job) -> String {
    let lacks_worker = job.waiting_for == JobWorkers::NONE_CONNECTED;
    let advice = if lacks_worker { "; `nqueens worker` starts one" } else { "" };
    format!("{}{advice}", job.waiting_for)
}

fn show(job: &proto::Job) -> Result<(), Failure> {
    let provenance = job.provenance.as_ref();
    let rows = [
        ("id", Some(job.id.clone())),
        ("problem", Some(describe_job_problem(job))),
        ("state", Some(state_name(job))),
        ("waiting for", Some(awaited_with_advice(job)).filter(|what| !what.is_empty())),
        ("owner", Some(job.owner.clone()).filter(|owner| !owner.is_empty())),
        ("created", job.created_at.map(|time| time.to_string())),
        ("progress", job.progress.as_ref().map(progress::describe)),
        ("plan version", Some(job.plan_version.to_string())),
        ("count", Some(job.count.clone()).filter(|count| !count.is_empty())),
        ("computed by", provenance.map(describe_origin)),
        ("CPU time", provenance.map(|provenance| human_seconds(provenance.cpu_seconds))),
        ("checks", provenance.map(describe_checks)),
        ("error", job.error.as_ref().map(|error| error.message.clone())),
    ];
    let rows = rows.into_iter().filter_map(|(name, value)| Some((name, value?)));
    let workers = job.workers.iter().map(|it| ("worker", describe_worker(it)));
    output::print_table(&Vec::from_iter(rows.chain(workers)))
}

fn describe_worker(worker: &proto::Worker) -> String {
    let proto::Worker { name, kernel, threads, units_run, units_per_second, .. } = worker;
    let contact = worker.last_contact.and_then(|time| SystemTime::try_from(time).ok());
    let silence = contact.and_then(|time| time.elapsed().ok()).unwrap_or_default();
    let work = match &*worker.refusal {
        "" => format!("{units_run} units, {units_per_second:.3} a second"),
        reason => format!("refuses, since {reason}"),
    };
    let silence = human_seconds(silence.as_secs_f64());
    format!("{name}: {kernel} x {threads}, {work}, last contact {silence} ago")
}

fn state_name(job: &proto::Job) -> String {
    job.state().as_str_name().trim_start_matches("JOB_STATE_").to_lowercase()
}

fn describe_job_problem(job: &proto::Job) -> String {
    let mut parts = vec![describe_problem(job.n, &job.constraints)];
    parts.extend(job.unique.then(|| "unique".to_owned()));
    parts.extend(job.double_check.then(|| "double check".to_owned()));
    parts.join(", ")
}

fn describe_origin(Provenance { method, kernel, program_version, .. }: &Provenance) -> String {
    format!("{method} on {kernel}, version {program_version}")
}

fn describe_checks(provenance: &Provenance) -> String {
    let Provenance { double_checked, spot_checks, disagreements, confirmations, .. } = provenance;
    let runs = if *double_checked { "twice" } else { "once" };
    format!(
        "each unit computed {runs}, {spot_checks} spot checks, \
         {disagreements} disagreements, {confirmations} other counts agree"
    )
}
