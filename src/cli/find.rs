//! `nqueens find`.

use std::io::{self, Write};

use super::boards::check_output;
use super::connection::{Channel, Target};
use super::failure::{Failure, malformed};
use super::problems::{ManyProblems, Posed};
use super::progress::while_waiting;
use super::{json, output};
use crate::grpc::proto::n_queens_service_client::NQueensServiceClient;
use crate::grpc::proto::{FindRequest, FindResponse, Outcome};
use crate::notation::{BoardFormat, BoardWriter};

#[derive(clap::Args)]
#[command(after_help = "\
It prints a verified board, or \"no solution\" after a complete search. If the search of a large
board gives up, it says so and exits with 1.

Examples:
  nqueens find 1000000 > million.txt
  nqueens find 30 --queen a1 --seed 7 --format board
  nqueens find instances/*.param --json")]
pub struct Find {
    #[command(flatten)]
    problems: ManyProblems,
    /// The same seed finds the same board
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// How to write the board
    #[arg(long, value_enum, default_value_t = BoardFormat::Columns)]
    format: BoardFormat,
    /// Print a JSON object for each problem, with the outcome; the same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    #[command(flatten)]
    target: Target,
}

impl Find {
    pub async fn run(self) -> Result<(), Failure> {
        let problems = self.problems.read();
        if self.format.is_document() && problems.are_several() {
            return Err(Failure::BadInput("--format svg, csv or npy takes one problem".to_owned()));
        }
        check_output(self.format)?;
        let find =
            async |channel| problems.answer_each(async |p| self.find(&channel, p).await).await;
        self.target.call(find).await
    }

    async fn find(&self, channel: &Channel, posed: &Posed) -> Result<(), Failure> {
        let request =
            FindRequest { n: posed.n(), constraints: posed.constraints(), seed: self.seed };
        let mut client = NQueensServiceClient::new(channel.clone());
        let response = while_waiting("searching", client.find(request)).await?.into_inner();
        match response.outcome() {
            _ if self.json || self.format == BoardFormat::Json => {
                json::print_answer(posed, "FindResponse", &response)?;
            }
            Outcome::Found => self.print_board(posed, &response)?,
            Outcome::Impossible if self.format.is_document() => {
                output::note("no solution");
                BoardWriter::new(io::stdout(), self.format, &posed.problem).finish()?;
            }
            Outcome::Impossible => output::print(posed.labelled("no solution"))?,
            Outcome::Unknown | Outcome::Unspecified => {}
        }
        match response.outcome() {
            Outcome::Found | Outcome::Impossible => Ok(()),
            Outcome::Unknown | Outcome::Unspecified => Err(Failure::Unanswered(
                "the search gave up, so it is unknown whether there is a solution; \
                 another --seed may find one"
                    .to_owned(),
            )),
        }
    }

    fn print_board(&self, posed: &Posed, response: &FindResponse) -> Result<(), Failure> {
        let columns = response.board.iter().flat_map(|board| &board.columns);
        let columns: Vec<u32> = columns.map(|&column| column as u32).collect();
        if !posed.problem.is_solved_by(&columns) {
            return Err(malformed("its board does not solve the problem"));
        }
        if let Some(label) = &posed.label {
            let takes_one_line = matches!(self.format, BoardFormat::Columns | BoardFormat::Fen);
            write!(io::stdout(), "{label}{}", if takes_one_line { '\t' } else { '\n' })?;
        }
        let mut writer = BoardWriter::new(io::stdout(), self.format, &posed.problem);
        writer.write(&columns)?;
        Ok(writer.finish()?)
    }
}
