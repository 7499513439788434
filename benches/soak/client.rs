//! One client, which picks its next action at random. A wrong answer is a panic.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::net::{Shutdown, TcpStream};
use std::time::{Duration, Instant};

use futures::stream;
use hyper_util::rt::TokioIo;
use tokio::time::{sleep, timeout};
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Status, Streaming};

use crate::support::Server;
use crate::support::calls::{all, constrained, empty, in_mode, packed};
use crate::support::problems::{Dice, solutions, total};
use crate::support::proto::batch_count_response::Result::Response;
use crate::support::proto::n_queens_service_client::NQueensServiceClient;
use crate::support::proto::*;

const BATCH_ITEMS: usize = 40;
/// Its boards outlast any reader's window.
const LONG_STREAM_N: usize = 16;

#[derive(Default)]
pub struct Tallies(RefCell<BTreeMap<&'static str, u64>>);

impl Tallies {
    fn add(&self, what: &'static str, count: usize) {
        *self.0.borrow_mut().entry(what).or_default() += count as u64;
    }

    pub fn all(&self) -> BTreeMap<&'static str, u64> {
        self.0.borrow().clone()
    }
}

pub struct Client<'a> {
    server: &'a Server,
    tallies: &'a Tallies,
    queens: NQueensServiceClient<Channel>,
    dice: Dice,
}

impl<'a> Client<'a> {
    pub fn new(server: &'a Server, tallies: &'a Tallies, seed: u64) -> Self {
        let dice = Dice(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        Self { server, tallies, queens: server.queens_on_new_connection(), dice }
    }

    pub async fn run(mut self, mean_pause: Duration, end: Instant) {
        while Instant::now() < end {
            sleep(self.up_to(2 * mean_pause)).await;
            let (action, outcome) = match self.dice.below(200) {
                ..110 => ("calls: hits", self.hit().await),
                ..170 => ("calls: new problems", self.miss().await),
                ..178 => ("calls: batches", self.batch().await),
                ..196 => ("calls: streams", self.stream().await),
                196 => ("calls: stalled readers", self.stall().await),
                197 | 198 => ("calls: cancelled", self.cancel().await),
                _ => ("calls: connections dropped", self.vanish().await),
            };
            match outcome {
                Ok(()) => self.tallies.add(action, 1),
                Err(it) if it.code() == Code::ResourceExhausted => self.tallies.add("refusals", 1),
                Err(status) => panic!("{action}: {status:?}"),
            }
        }
    }

    fn up_to(&mut self, most: Duration) -> Duration {
        most * self.dice.below(1000) as u32 / 1000
    }

    /// A random problem, and the oracle's solutions.
    fn problem(&mut self) -> (CountRequest, Vec<Vec<u8>>) {
        let (n, unique) = (7 + self.dice.below(3), self.dice.below(4) == 0);
        let constraints = self.dice.constraints(n);
        let boards = solutions(n, &constraints, unique);
        (CountRequest { unique, ..constrained(n, constraints) }, boards)
    }

    async fn expect(&mut self, request: CountRequest, count: String) -> Result<(), Status> {
        assert_eq!(self.queens.count(request.clone()).await?.get_ref().count, count, "{request:?}");
        self.tallies.add("counts checked", 1);
        Ok(())
    }

    async fn hit(&mut self) -> Result<(), Status> {
        let n = self.dice.below(15);
        self.expect(empty(n), total(n)).await
    }

    async fn miss(&mut self) -> Result<(), Status> {
        let (request, boards) = self.problem();
        self.expect(request, boards.len().to_string()).await
    }

    async fn batch(&mut self) -> Result<(), Status> {
        let mut expected = BTreeMap::new();
        let items = Vec::from_iter((0..BATCH_ITEMS).map(|id| {
            let (request, boards) = self.problem();
            expected.insert(id.to_string(), boards.len().to_string());
            BatchCountRequest { id: id.to_string(), request: Some(request) }
        }));
        for answer in all(self.queens.batch_count(stream::iter(items)).await).await? {
            let Some(Response(response)) = answer.result else { panic!("{answer:?}") };
            assert_eq!(Some(response.count), expected.remove(&answer.id));
        }
        assert!(expected.is_empty());
        self.tallies.add("counts checked", BATCH_ITEMS);
        Ok(())
    }

    async fn stream(&mut self) -> Result<(), Status> {
        let (CountRequest { n, constraints, unique, .. }, boards) = self.problem();
        let offset = self.dice.below(2) as usize * boards.len() / 2;
        let request =
            StreamSolutionsRequest { n, constraints, unique, offset: offset as u64, ..packed(0) };
        let batches = all(self.queens.stream_solutions(request).await).await?;
        assert!(batches.into_iter().flat_map(|it| it.packed).eq(boards[offset..].concat()));
        self.tallies.add("boards checked", boards.len() - offset);
        Ok(())
    }

    /// Stops reading for a while, and then goes on for a batch or two.
    async fn stall(&mut self) -> Result<(), Status> {
        let mut reading = LongStream::open(&mut self.queens).await?;
        reading.check_a_batch(self.tallies).await?;
        sleep(self.up_to(Duration::from_secs(15))).await;
        reading.check_a_batch(self.tallies).await?;
        reading.check_a_batch(self.tallies).await
    }

    /// Leaves a long count early. Its checkpoints add up, so now and then it does end.
    async fn cancel(&mut self) -> Result<(), Status> {
        let (n, patience) = (18 + self.dice.below(3), self.up_to(Duration::from_millis(100)));
        let counted = self.expect(in_mode(CacheMode::Recompute, empty(n)), total(n));
        timeout(patience, counted).await.unwrap_or(Ok(()))
    }

    /// Cuts a connection, with no farewell, while a count and a stream are open on it.
    async fn vanish(&mut self) -> Result<(), Status> {
        let socket = TcpStream::connect(&self.server.address)?;
        socket.set_nonblocking(true)?;
        let mut twin = Some(tokio::net::TcpStream::from_std(socket.try_clone()?)?);
        let connector = tower::service_fn(move |_| {
            std::future::ready(twin.take().map(TokioIo::new).ok_or("it was cut"))
        });
        let channel = Endpoint::from_static("http://soak").connect_with_connector_lazy(connector);
        let mut queens = NQueensServiceClient::new(channel);
        let request = Some(in_mode(CacheMode::Recompute, empty(21)));
        let _count = queens.watch_count(WatchCountRequest { request }).await?;
        let mut reading = LongStream::open(&mut queens).await?;
        reading.check_a_batch(self.tallies).await?;
        Ok(socket.shutdown(Shutdown::Both)?)
    }
}

/// Too long for the oracle, so its boards are checked one by one.
struct LongStream {
    batches: Streaming<StreamSolutionsResponse>,
    next_index: u64,
    last_board: Vec<u8>,
}

impl LongStream {
    async fn open(queens: &mut NQueensServiceClient<Channel>) -> Result<Self, Status> {
        let batches = queens.stream_solutions(packed(LONG_STREAM_N as i32)).await?.into_inner();
        Ok(Self { batches, next_index: 0, last_board: Vec::new() })
    }

    async fn check_a_batch(&mut self, tallies: &Tallies) -> Result<(), Status> {
        let batch = self.batches.message().await?.unwrap();
        assert_eq!(batch.first_index, self.next_index);
        assert_eq!(batch.packed.len(), batch.board_count as usize * LONG_STREAM_N);
        for board in batch.packed.chunks(LONG_STREAM_N) {
            assert!(is_solution(board) && *board > *self.last_board, "{board:?}");
            board.clone_into(&mut self.last_board);
        }
        self.next_index += batch.board_count;
        tallies.add("boards checked", batch.board_count as usize);
        Ok(())
    }
}

fn is_solution(board: &[u8]) -> bool {
    let n = board.len();
    let lines = |line: fn(usize, usize, usize) -> usize| {
        let queens = board.iter().enumerate();
        queens.fold(0u64, |used, (row, &column)| used | 1 << line(n, row, column.into()))
    };
    lines(|_, _, column| column) == (1 << n) - 1
        && lines(|_, row, column| row + column).count_ones() as usize == n
        && lines(|n, row, column| n + row - column).count_ones() as usize == n
}
