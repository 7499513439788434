//! `nqueens call`: lists and cancels a server's calls.

use std::time::Duration;

use crate::cli::connection::Remote;
use crate::cli::failure::Failure;
use crate::cli::output::json;
use crate::cli::output::{self, human_seconds};
use crate::server::grpc::proto::admin_service_client::AdminServiceClient;
use crate::server::grpc::proto::{self, CancelCallRequest, ListCallsRequest};

#[derive(clap::Args)]
#[command(after_help = "\
These commands call a running `nqueens serve`, as its owner or with an admin's token.

Example:
  nqueens call list
  nqueens call cancel 17")]
pub struct Call {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    remote: Remote,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the calls in progress, oldest first, with their CPU time
    List {
        /// Print a JSON object for each call
        #[arg(long)]
        json: bool,
    },
    /// End a call, and stop its work
    Cancel {
        /// The id that `call list` printed
        id: String,
    },
}

impl Call {
    pub async fn run(self) -> Result<(), Failure> {
        let mut client = AdminServiceClient::new(self.remote.connect().await?);
        match self.action {
            Action::List { json } => {
                let calls = client.list_calls(ListCallsRequest {}).await?.into_inner().calls;
                match json {
                    true => calls.iter().try_for_each(|call| json::print("Call", call)),
                    false => print_list(calls),
                }
            }
            Action::Cancel { id } => {
                client.cancel_call(CancelCallRequest { id }).await?;
                output::print("cancelled")
            }
        }
    }
}

fn print_list(calls: Vec<proto::Call>) -> Result<(), Failure> {
    if calls.is_empty() {
        output::note("no call is in progress");
        return Ok(());
    }
    let header = ["id", "client", "method", "problem", "age", "CPU time"].map(str::to_owned);
    let mut rows = vec![header];
    for proto::Call { id, client, method, problem, age, cpu_seconds, .. } in calls {
        let age = age.and_then(|age| Duration::try_from(age).ok()).unwrap_or_default();
        let age = human_seconds(age.as_secs_f64());
        rows.push([id, client, method, problem, age, human_seconds(cpu_seconds)]);
    }
    output::print_columns(&rows)
}
