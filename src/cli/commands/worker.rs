//! `nqueens worker`: computes units for the jobs of servers elsewhere.

use crate::cli::failure::Failure;
use crate::cli::flags::nats::NatsOptions;
use crate::cli::flags::options::SolverOptions;
use crate::cli::flags::trust::Trust;
use crate::cli::process::signals;
use crate::server::cluster::MAX_NAME_BYTES;
use crate::server::jobs::run_worker;

#[derive(clap::Args)]
#[command(mut_arg("checkpoint_interval", |argument| argument.hide(true)), after_help = "\
It keeps no state, and waits for as long as the broker or the work is missing. On Ctrl-C or SIGTERM
it hands back its unfinished tasks.

Example:
  nats-server --jetstream --addr 127.0.0.1 &
  nqueens serve --nats nats://127.0.0.1:4222 &
  nqueens worker --nats nats://127.0.0.1:4222")]
pub struct Worker {
    /// What jobs and their records call this worker; give each its own [default: PID@HOST]
    #[arg(long, env = "NQUEENS_WORKER_NAME", value_name = "NAME", value_parser = name)]
    name: Option<String>,
    #[command(flatten)]
    nats: NatsOptions,
    #[command(flatten)]
    trust: Trust,
    #[command(flatten, next_help_heading = "Compute options")]
    solver: SolverOptions,
}

impl Worker {
    pub async fn run(self) -> Result<(), Failure> {
        let stop = signals::stop_request()?;
        let broker = self.nats.resolve(self.trust)?.ok_or_else(|| {
            Failure::BadInput("a worker needs its broker: give --nats nats://HOST:4222".to_owned())
        })?;
        let options = self.solver.resolve_without_cache()?;
        Ok(run_worker(&options, &broker, self.name, stop).await?)
    }
}

fn name(text: &str) -> Result<String, String> {
    match (1..=MAX_NAME_BYTES).contains(&text.len()) {
        true => Ok(text.to_owned()),
        false => Err(format!("a name has from 1 to {MAX_NAME_BYTES} bytes")),
    }
}
