//! `nqueens sample`: draws solutions uniformly at random.

use futures::TryStreamExt;

use crate::cli::connection::{Feature, Release, Target};
use crate::cli::failure::Failure;
use crate::cli::input::problems::OneProblem;
use crate::cli::output::boards::{self, PackedBoards};
use crate::cli::output::note;
use crate::cli::output::progress::while_waiting;
use crate::notation::BoardFormat;
use crate::server::grpc::proto::n_queens_service_client::NQueensServiceClient;
use crate::server::grpc::proto::{Encoding, SampleRequest};

#[derive(clap::Args)]
#[command(after_help = "\
Each draw is independent, so a board can come twice, unless --distinct is given.

Examples:
  nqueens sample 12 --size 1000 --seed 7 --format columns
  nqueens sample 14 --size 100000 --distinct --format npy > boards.npy")]
pub struct Sample {
    #[command(flatten)]
    problem: OneProblem,
    /// How many boards to draw
    #[arg(long, value_name = "K", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    size: u64,
    /// Draw no board twice
    #[arg(long)]
    distinct: bool,
    /// The same seed draws the same boards
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// How to write the boards
    #[arg(long, value_enum, default_value_t = BoardFormat::Board)]
    format: BoardFormat,
    #[command(flatten)]
    target: Target,
}

impl Sample {
    pub async fn run(self) -> Result<(), Failure> {
        let posed = self.problem.read()?;
        boards::check_output(self.format)?;
        boards::check_capacity(self.format, self.size, "--size")?;
        posed.warn_of_unique();
        let request = SampleRequest {
            n: posed.n(),
            constraints: posed.constraints(),
            size: self.size,
            seed: self.seed,
            distinct: self.distinct,
            encoding: Encoding::Packed.into(),
        };
        let draw = async |channel| {
            Release::V0_2
                .require_for(&channel, &[Feature { name: "--distinct", is_used: self.distinct }])
                .await?;
            let mut client = NQueensServiceClient::new(channel);
            let batches = while_waiting("searching", client.sample(request)).await?;
            let batches = batches
                .into_inner()
                .map_ok(|batch| PackedBoards { count: batch.board_count, columns: batch.packed });
            if boards::print(batches, self.format, &posed.problem, "--size").await? == 0 {
                note("no solution");
            }
            Ok(())
        };
        self.target.call(draw).await
    }
}
