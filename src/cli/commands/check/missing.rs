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

const MAX_SHOWN: usize = 5;

#[derive(Default)]
pub struct Missing {
    pub count: u128,
    /// The columns of the first few.
    pub first: Vec<Vec<u8>>,
}

/// False only if a complete search finds none, for any of `problems`.
pub async fn may_have_solution(channel: Channel, problems: &[Problem]) -> Result<bool, Failure> {
    let mut client =
        NQueensServiceClient::new(channel).max_decoding_message_size(MAX_RESPONSE_BYTES);
    for problem in problems {
        let request = FindRequest {
            n: Some(problem.n() as i32),
            constraints: Some(problem.constraints().into()),
            ..FindRequest::default()
        };
        if while_waiting("searching", client.find(request)).await?.into_inner().outcome()
            != Outcome::Impossible
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Walks the lists of several problems, one after another. Its methods block.
pub struct Gaps {
    channel: Channel,
    runtime: Handle,
    /// Those that are still to come, from the smallest up.
    problems: vec::IntoIter<Problem>,
    list: Option<List>,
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

    pub fn finish(mut self) -> Result<Missing, Failure> {
        while self.list.is_some() || self.problems.len() > 0 {
            self.next_list()?;
        }
        Ok(self.missing)
    }

    fn next_list(&mut self) -> Result<(), Failure> {
        if let Some(Missing { count, first }) = self.list.take().map(List::finish).transpose()? {
            self.missing.count += count;
            self.missing.first.extend(first);
            self.missing.first.truncate(MAX_SHOWN);
        }
        let open = |problem| self.runtime.block_on(List::new(self.channel.clone(), &problem));
        self.list = self.problems.next().map(open).transpose()?;
        Ok(())
    }
}

/// The solutions of one problem.
struct List {
    n: usize,
    solutions: u128,
    /// How many of them the file has had.
    valid: u128,
    batches: Streaming<StreamSolutionsResponse>,
    /// What is left of the latest batch.
    boards: u64,
    packed: Bytes,
    first: Vec<Vec<u8>>,
    runtime: Handle,
}

impl List {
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

    /// Goes on to `board`, or else to the end.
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
            (self.boards, self.packed) = (batch.board_count, batch.packed);
        }
        self.boards -= 1;
        Ok(Some(self.packed.split_to(self.n)))
    }

    fn finish(mut self) -> Result<Missing, Failure> {
        self.pass(None)?;
        let count = self.solutions.checked_sub(self.valid);
        let count = count.filter(|&count| count.min(MAX_SHOWN as u128) == self.first.len() as u128);
        let count = count.ok_or_else(|| malformed("its count and its list disagree"))?;
        Ok(Missing { count, first: self.first })
    }
}
