//! `nqueens count`: counts the solutions of each problem.

use crate::cli::connection::{Channel, Target, require_support_for};
use crate::cli::failure::{Failure, malformed};
use crate::cli::flags::counting::{CacheUse, CountKind};
use crate::cli::input::posed::Posed;
use crate::cli::input::problems::ManyProblems;
use crate::cli::output;
use crate::cli::output::progress::Meter;
use crate::server::grpc::proto::n_queens_service_client::NQueensServiceClient;
use crate::server::grpc::proto::watch_count_response::Update;
use crate::server::grpc::proto::{CountRequest, CountResponse, WatchCountRequest};

#[derive(clap::Args)]
#[command(after_help = "\
One problem prints the bare count. Several print a line each: the size or file, a tab and the count.

Examples:
  nqueens count 16
  nqueens count 8 --queen b4 --block c5
  nqueens count puzzles/*.txt --json")]
pub struct Count {
    #[command(flatten)]
    problems: ManyProblems,
    #[command(flatten)]
    kind: CountKind,
    #[command(flatten)]
    cache_use: CacheUse,
    /// Print a JSON object for each problem, with how its count was obtained
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    target: Target,
}

impl Count {
    pub async fn run(self) -> Result<(), Failure> {
        let problems = self.problems.read();
        let answer_all = async |channel| {
            problems.answer_each(async |posed| self.answer(&channel, posed).await).await
        };
        self.target.call(answer_all).await
    }

    async fn answer(&self, channel: &Channel, posed: &Posed) -> Result<(), Failure> {
        let response = self.count(channel.clone(), posed).await?;
        if self.json {
            posed.print_json("CountResponse", &response)
        } else {
            output::print(posed.labelled(&response.count))
        }
    }

    /// Asks for the count, and shows its progress until it comes.
    async fn count(&self, channel: Channel, posed: &Posed) -> Result<CountResponse, Failure> {
        require_support_for(&channel, &self.kind).await?;
        let request = Some(CountRequest {
            n: posed.n(),
            constraints: posed.constraints(),
            unique: self.kind.unique || posed.unique,
            cache_mode: self.cache_use.mode().into(),
            double_check: self.kind.double_check,
            plan_version: self.kind.plan_version.unwrap_or_default(),
        });
        let mut client = NQueensServiceClient::new(channel);
        let mut updates = client.watch_count(WatchCountRequest { request }).await?.into_inner();
        let mut meter = Meter::new();
        let mut answer = None;
        while let Some(message) = updates.message().await? {
            match message.update {
                Some(Update::Progress(progress)) => meter.update(&progress),
                Some(Update::Response(response)) => answer = Some(response),
                None => {}
            }
        }
        answer.ok_or_else(|| malformed("it ends without a count"))
    }
}
