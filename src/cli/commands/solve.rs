//! `nqueens solve`: lists solutions in lexicographic order.

use futures::TryStreamExt;

use crate::cli::connection::Target;
use crate::cli::failure::Failure;
use crate::cli::flags::counting::CacheUse;
use crate::cli::input::problems::OneProblem;
use crate::cli::output::boards::{self, PackedBoards};
use crate::cli::output::note;
use crate::cli::output::progress::while_waiting;
use crate::notation::BoardFormat;
use crate::server::grpc::proto::n_queens_service_client::NQueensServiceClient;
use crate::server::grpc::proto::{Encoding, StreamSolutionsRequest};

/// With more rows to fill, the least board of an open problem can be minutes or years away.
const MAX_PROMPT_ROWS: usize = 38;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nqueens solve 6
  nqueens solve 16 --offset 1000000 --limit 10 --format columns
  nqueens solve 8 --unique --format svg > twelve.svg")]
pub struct Solve {
    #[command(flatten)]
    problem: OneProblem,
    /// Stop after K boards [default: all]
    #[arg(long, value_name = "K")]
    limit: Option<u64>,
    /// Skip the first K boards, without listing them
    #[arg(long, value_name = "K", default_value_t = 0)]
    offset: u64,
    /// List only the first of the solutions that are rotations or reflections of each other
    #[arg(long)]
    unique: bool,
    /// How to write the boards
    #[arg(long, value_enum, default_value_t = BoardFormat::Board)]
    format: BoardFormat,
    #[command(flatten)]
    cache_use: CacheUse,
    #[command(flatten)]
    target: Target,
}

impl Solve {
    pub async fn run(self) -> Result<(), Failure> {
        let posed = self.problem.read()?;
        boards::check_output(self.format)?;
        let request = StreamSolutionsRequest {
            n: posed.n(),
            constraints: posed.constraints(),
            limit: self.limit,
            offset: self.offset,
            resume_token: String::new(),
            unique: self.unique || posed.unique,
            encoding: Encoding::Packed.into(),
            cache_mode: self.cache_use.mode().into(),
        };
        let placed = posed.problem.constraints().queens.len();
        if (posed.problem.n() as usize).saturating_sub(placed) > MAX_PROMPT_ROWS {
            note(
                "note: boards come in lexicographic order, and at this size the first can take very \
                 long. `nqueens find` gives some board, and another for each --seed",
            );
        }
        let list = async |channel| {
            let mut client = NQueensServiceClient::new(channel);
            let batches = while_waiting("searching", client.stream_solutions(request)).await?;
            let batches = batches
                .into_inner()
                .map_ok(|batch| PackedBoards { count: batch.board_count, columns: batch.packed });
            let printed = boards::print(batches, self.format, &posed.problem, "--limit").await?;
            if printed == 0 && self.limit != Some(0) {
                match self.offset {
                    0 => note("no solution"),
                    offset => note(format!("no solution after the first {offset}")),
                }
            }
            Ok(())
        };
        self.target.call(list).await
    }
}
