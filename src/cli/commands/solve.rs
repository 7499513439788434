//! `nqueens solve` and `nqueens sample`, which print streams of boards.

use std::io::{self, IsTerminal};

use bytes::Bytes;
use futures::{Stream, TryStreamExt};
use tonic::Status;

use crate::board::Problem;
use crate::cli::connection::Target;
use crate::cli::connection::release::Release;
use crate::cli::failure::{Failure, malformed};
use crate::cli::flags::counting::CacheUse;
use crate::cli::input::problems::OneProblem;
use crate::cli::output::note;
use crate::cli::output::progress::while_waiting;
use crate::notation::{BoardFormat, BoardWriter};
use crate::server::grpc::proto::n_queens_service_client::NQueensServiceClient;
use crate::server::grpc::proto::{Encoding, SampleRequest, StreamSolutionsRequest};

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

impl Solve {
    pub async fn run(self) -> Result<(), Failure> {
        let posed = self.problem.read()?;
        check_output(self.format)?;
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
            let batches = batches.into_inner().map_ok(|batch| (batch.board_count, batch.packed));
            let printed = print(batches, self.format, &posed.problem, "--limit").await?;
            match (printed, self.offset) {
                _ if self.limit == Some(0) => {}
                (0, 0) => note("no solution"),
                (0, offset) => note(format!("no solution after the first {offset}")),
                _ => {}
            }
            Ok(())
        };
        self.target.call(list).await
    }
}

impl Sample {
    pub async fn run(self) -> Result<(), Failure> {
        let posed = self.problem.read()?;
        check_output(self.format)?;
        check_capacity(self.format, self.size, "--size")?;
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
            Release::V0_2.require_for(&channel, &[("--distinct", self.distinct)]).await?;
            let mut client = NQueensServiceClient::new(channel);
            let batches = while_waiting("searching", client.sample(request)).await?;
            let batches = batches.into_inner().map_ok(|batch| (batch.board_count, batch.packed));
            if print(batches, self.format, &posed.problem, "--size").await? == 0 {
                note("no solution");
            }
            Ok(())
        };
        self.target.call(draw).await
    }
}

pub fn check_output(format: BoardFormat) -> Result<(), Failure> {
    if format == BoardFormat::Npy && io::stdout().is_terminal() {
        return Err(Failure::BadInput(
            "--format npy is binary; send it to a file with > FILE".to_owned(),
        ));
    }
    Ok(())
}

pub fn check_capacity(format: BoardFormat, boards: u64, flag: &str) -> Result<(), Failure> {
    match format.capacity() {
        Some(most) if boards > most => Err(Failure::BadInput(format!(
            "one picture holds at most {most} boards; ask for fewer with {flag}"
        ))),
        _ => Ok(()),
    }
}

/// Prints `batches`, each a number of boards and their packed bytes, and returns how many boards
/// there were. `size_flag` is the flag that asks for fewer.
async fn print(
    mut batches: impl Stream<Item = Result<(u64, Bytes), Status>> + Unpin,
    format: BoardFormat,
    problem: &Problem,
    size_flag: &str,
) -> Result<u64, Failure> {
    let n = problem.n() as usize;
    let mut writer = BoardWriter::new(io::stdout(), format, problem);
    let mut printed = 0u64;
    while let Some((count, packed)) = while_waiting("searching", batches.try_next()).await? {
        let highest = packed.iter().copied().max().map(usize::from);
        if count.checked_mul(n as u64) != Some(packed.len() as u64) || highest >= Some(n) {
            return Err(malformed("its boards do not fit the problem"));
        }
        printed = printed.saturating_add(count);
        check_capacity(format, printed, size_flag)?;
        (0..count as usize).try_for_each(|index| writer.write(&packed[index * n..][..n]))?;
        writer.flush()?;
    }
    writer.finish()?;
    Ok(printed)
}
