//! The count that a job stands for.

use crate::board::Problem;
use crate::server::values::{CountQuery, Error};
use crate::solver::Tally;

/// The query of a job with these fields. It fails if the problem cannot be counted.
pub fn query_of(problem: &Problem, unique: bool, double_check: bool) -> Result<CountQuery, Error> {
    let query = CountQuery::new(&problem.countable()?, Tally::unique_if(unique));
    Ok(CountQuery { double_check, ..query })
}
