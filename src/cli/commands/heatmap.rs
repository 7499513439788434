//! `nqueens heatmap`: shows how many solutions have a queen on each square.

use std::io::{self, IsTerminal};

use clap::ColorChoice;

use crate::cli::connection::Target;
use crate::cli::failure::{Failure, malformed};
use crate::cli::input::problems::OneProblem;
use crate::cli::output;
use crate::cli::output::progress::while_waiting;
use crate::notation::HeatMap;
use crate::server::grpc::proto::CountBySquareRequest;
use crate::server::grpc::proto::n_queens_service_client::NQueensServiceClient;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nqueens heatmap 8
  nqueens heatmap 12 --queen a1 --format svg > corner.svg")]
pub struct Heatmap {
    #[command(flatten)]
    problem: OneProblem,
    /// How to write the counts
    #[arg(long, value_enum, default_value_t = Format::Board)]
    format: Format,
    /// When to colour the board; auto means on a terminal, unless NO_COLOR is set
    #[arg(long, alias = "colour", value_name = "WHEN", default_value_t = ColorChoice::Auto)]
    color: ColorChoice,
    #[command(flatten)]
    target: Target,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// A table with ranks and letters, coloured on a terminal
    Board,
    /// A line of counts for each row, from the top, with no header
    Csv,
    /// A picture
    Svg,
    /// One object, with the counts row by row
    Json,
}

impl Heatmap {
    pub async fn run(self) -> Result<(), Failure> {
        let posed = self.problem.read()?;
        posed.warn_of_unique();
        let request = CountBySquareRequest { n: posed.n(), constraints: posed.constraints() };
        let draw = async |channel| {
            let mut client = NQueensServiceClient::new(channel);
            let response = while_waiting("counting", client.count_by_square(request)).await?;
            let response = response.into_inner();
            let map = heat_map(posed.problem.n() as usize, &response.counts)
                .ok_or_else(|| malformed("it lacks a count for each square"))?;
            let out = &mut io::stdout().lock();
            match self.format {
                Format::Board => map.write_board(out, self.is_in_colour())?,
                Format::Csv => map.write_csv(out)?,
                Format::Svg => map.write_svg(out)?,
                Format::Json => posed.print_json("CountBySquareResponse", &response)?,
            }
            Ok(())
        };
        self.target.call(draw).await
    }

    fn is_in_colour(&self) -> bool {
        match self.color {
            ColorChoice::Auto => output::wants_colour(io::stdout().is_terminal()),
            choice => choice == ColorChoice::Always,
        }
    }
}

/// The map of an `n` × `n` board, or None unless `counts` has a number for each square.
fn heat_map(n: usize, counts: &[String]) -> Option<HeatMap> {
    let counts = counts.iter().map(|count| count.parse().ok()).collect::<Option<_>>()?;
    HeatMap::new(n, counts)
}
