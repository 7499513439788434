//! Finds the solutions that a file lacks, by walking the server's list beside the file's.

use std::vec;

use bytes::Bytes;
use tokio::runtime::Handle;
use tonic::Streaming;

use crate::board::Problem;
use crate::cli::connection::{Channel, MAX_RESPONSE_BYTES};
use crate::cli::failure::{Failure, malformed};
use crate::cli::output::progress::while_waiting;
use crate::server::grpc::proto::n_queens_service_client::NQueensServiceClient;
use crate::server::grpc::proto::{
    CountRequest, Encoding, FindRequest, Outcome, StreamSolutionsRequest, StreamSolutionsResponse,
};

/// How many missing boards are shown.
const MAX_SHOWN: usize = 5;

/// The solutions that a file lacks.
#[derive(Default)]
pub struct Missing {
    pub count: u128,
    /// The columns of the first few.
    pub first: Vec<Vec<u8>>,
}

/// Whether any of `problems` may have a solution. It is false only if complete searches find none.
pub async fn may_have_solution(channel: Channel, problems: &[Problem]) -> Result<bool, Failure> {
    let mut client =
        NQueensServiceClient::new(channel).max_decoding_message_size(MAX_RESPONSE_BYTES);
    for problem in problems {
        let request = FindRequest {
            n: Some(problem.n() as i32),
            constraints: Some(problem.constraints().into()),
            ..FindRequest::default()
        };
        let response = while_waiting("searching", client.find(request)).await?.into_inner();
        if response.outcome() != Outcome::Impossible {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Walks the lists of several problems, one after another. Its methods block.
pub struct Gaps {
    channel: Channel,
    runtime: Handle,
    /// The problems that are still to come, from the smallest up.
    problems: vec::IntoIter<Problem>,
    /// The list that is being walked.
    list: Option<SolutionList>,
    missing: Missing,
}

impl Gaps {
    pub fn new(channel: Channel, problems: Vec<Problem>) -> Self {
        Self {
            channel,
            runtime: Handle::current(),
            problems: problems.into_iter(),
            list: None,
            missing: Missing::default(),
        }
    }

    /// Goes on to `board`, the file's next valid one in order.
    pub fn pass(&mut self, board: &[u8]) -> Result<(), Failure> {
        loop {
            if let Some(list) = self.list.as_mut().filter(|list| list.n == board.len()) {
                list.valid += 1;
                return list.pass(Some(board));
            }
            self.next_list()?;
            assert!(self.list.is_some(), "a valid board has a problem");
        }
    }

    /// Walks what is left of all the lists, since the file has no more boards.
    pub fn finish(mut self) -> Result<Missing, Failure> {
        while self.list.is_some() || self.problems.len() > 0 {
            self.next_list()?;
        }
        Ok(self.missing)
    }

    /// Finishes the current list, and opens the next problem's if there is one.
    fn next_list(&mut self) -> Result<(), Failure> {
        if let Some(list) = self.list.take() {
            let Missing { count, first } = list.finish()?;
            self.missing.count += count;
            self.missing.first.extend(first);
            self.missing.first.truncate(MAX_SHOWN);
        }
        if let Some(problem) = self.problems.next() {
            let opening = SolutionList::new(self.channel.clone(), &problem);
            self.list = Some(self.runtime.block_on(opening)?);
        }
        Ok(())
    }
}

/// The server's list of one problem's solutions.
///
/// It is read only until the first few missing boards are known. The number that are missing comes
/// from the count.
struct SolutionList {
    n: usize,
    solutions: u128,
    /// How many of them the file has had.
    valid: u128,
    batches: Streaming<StreamSolutionsResponse>,
    /// How many boards are left of the latest batch.
    boards: u64,
    /// The columns of those boards.
    packed: Bytes,
    /// The first few solutions that the file lacks.
    first: Vec<Vec<u8>>,
    runtime: Handle,
}

impl SolutionList {
    async fn new(channel: Channel, problem: &Problem) -> Result<Self, Failure> {
        let mut client = NQueensServiceClient::new(channel);
        let n = Some(problem.n() as i32);
        let constraints = Some(problem.constraints().into());
        let request = CountRequest { n, constraints, ..CountRequest::default() };
        let count = while_waiting("counting", client.count(request.clone())).await?.into_inner();
        let request = StreamSolutionsRequest {
            n,
            constraints: request.constraints,
            encoding: Encoding::Packed.into(),
            ..StreamSolutionsRequest::default()
        };
        Ok(Self {
            n: problem.n() as usize,
            solutions: count.count.parse().map_err(|_| malformed("its count is no number"))?,
            valid: 0,
            batches: client.stream_solutions(request).await?.into_inner(),
            boards: 0,
            packed: Bytes::new(),
            first: Vec::new(),
            runtime: Handle::current(),
        })
    }

    /// Goes on to `board`, or to the end for None, and notes the solutions on the way as missing.
    fn pass(&mut self, board: Option<&[u8]>) -> Result<(), Failure> {
        while self.first.len() < MAX_SHOWN {
            match self.next_solution()? {
                solution if solution.as_deref() == board => break,
                Some(solution) => self.first.push(solution.into()),
                None => return Err(malformed("its list lacks a valid board")),
            }
        }
        Ok(())
    }

    fn next_solution(&mut self) -> Result<Option<Bytes>, Failure> {
        while self.boards == 0 {
            let Some(batch) = self.runtime.block_on(self.batches.message())? else {
                return Ok(None);
            };
            if batch.board_count.checked_mul(self.n as u64) != Some(batch.packed.len() as u64) {
                return Err(malformed("its boards do not fit the problem"));
            }
            self.boards = batch.board_count;
            self.packed = batch.packed;
        }
        self.boards -= 1;
        Ok(Some(self.packed.split_to(self.n)))
    }

    fn finish(mut self) -> Result<Missing, Failure> {
        self.pass(None)?;
        match self.solutions.checked_sub(self.valid) {
            Some(count) if count.min(MAX_SHOWN as u128) == self.first.len() as u128 => {
                Ok(Missing { count, first: self.first })
            }
            _ => Err(malformed("its count and its list disagree")),
        }
    }
}
