//! One client, which picks its next action at random. A wrong answer is a panic.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::net::{Shutdown, TcpStream};
use std::time::{Duration, Instant};

use futures::future::join_all;
use futures::{StreamExt, stream};
use hyper_util::rt::TokioIo;
use tokio::time::{sleep, timeout};
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Status, Streaming};

use crate::support::Server;
use crate::support::calls::{all, constrained, empty, in_mode, packed};
use crate::support::problems::{Dice, is_solution, solutions, total};
use crate::support::proto::batch_count_response::Result::Response;
use crate::support::proto::n_queens_service_client::NQueensServiceClient;
use crate::support::proto::*;

const BATCH_ITEMS: usize = 40;
/// So many items have more answers than a connection buffers.
const SLOW_BATCH_ITEMS: usize = 30_000;
const BURST_CALLS: usize = 500;
const LARGE_N: i32 = 1_000_000;
/// A board whose solutions outlast any reader's window.
const LONG_STREAM_N: usize = 16;

/// How often each thing has happened, over all clients.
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

/// A problem, with the solutions that the oracle gives.
struct Solved {
    request: CountRequest,
    boards: Vec<Vec<u8>>,
}

/// One user of the server, on a connection of its own.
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

    /// Acts at random until `end`. A refusal for overload is the only error that is allowed.
    pub async fn run(mut self, mean_pause: Duration, end: Instant) {
        while Instant::now() < end {
            sleep(self.up_to(2 * mean_pause)).await;
            let (action, outcome) = match self.dice.below(4000) {
                0 | 1 => ("calls: large finds", self.find_a_large_board().await),
                2..6 => ("calls: bursts of cancels", self.cancel_a_burst().await),
                6 => ("calls: slow batch readers", self.read_a_batch_slowly().await),
                ..2200 => ("calls: hits", self.hit().await),
                ..3400 => ("calls: new problems", self.miss().await),
                ..3560 => ("calls: batches", self.batch().await),
                ..3920 => ("calls: streams", self.stream().await),
                ..3940 => ("calls: stalled readers", self.stall().await),
                ..3980 => ("calls: cancelled", self.cancel().await),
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

    /// A random problem that is small enough for the oracle.
    fn problem(&mut self) -> Solved {
        let n = 7 + self.dice.below(3);
        let unique = self.dice.below(4) == 0;
        let constraints = self.dice.constraints(n);
        let boards = solutions(n, &constraints, unique);
        Solved { request: CountRequest { unique, ..constrained(n, constraints) }, boards }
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
        let Solved { request, boards } = self.problem();
        self.expect(request, boards.len().to_string()).await
    }

    async fn batch(&mut self) -> Result<(), Status> {
        let mut expected = BTreeMap::new();
        let items = Vec::from_iter((0..BATCH_ITEMS).map(|id| {
            let Solved { request, boards } = self.problem();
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
        let Solved { request, boards } = self.problem();
        let CountRequest { n, constraints, unique, .. } = request;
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
        let n = 18 + self.dice.below(3);
        let patience = self.up_to(Duration::from_millis(100));
        let counted = self.expect(in_mode(CacheMode::Recompute, empty(n)), total(n));
        timeout(patience, counted).await.unwrap_or(Ok(()))
    }

    async fn find_a_large_board(&mut self) -> Result<(), Status> {
        let seed = self.dice.below(1 << 30) as u64;
        let response =
            self.queens.find(FindRequest { n: Some(LARGE_N), seed, ..Default::default() });
        let columns = response.await?.into_inner().board.unwrap().columns;
        let check = tokio::task::spawn_blocking(move || is_solution(LARGE_N, &None, &columns));
        assert!(check.await.unwrap());
        self.tallies.add("boards checked", 1);
        Ok(())
    }

    /// Starts hundreds of calls and drops them at once, beside a stream that must outlast that.
    async fn cancel_a_burst(&mut self) -> Result<(), Status> {
        let mut reading = LongStream::open(&mut self.queens).await?;
        let call = async |_| self.queens.clone().count(empty(22)).await;
        let _ = timeout(Duration::from_millis(5), join_all((0..BURST_CALLS).map(call))).await;
        self.hit().await?;
        reading.check_a_batch(self.tallies).await
    }

    /// Sends small items, and reads no answer for a while. It has a connection of its own, as the
    /// docs advise, since h2 keeps the room for the unread frames until the connection closes.
    async fn read_a_batch_slowly(&mut self) -> Result<(), Status> {
        let item = |index: usize| {
            let n = index as i32 % 15;
            BatchCountRequest { id: n.to_string(), request: Some(empty(n)) }
        };
        // A pause makes each item a frame of its own.
        let items = stream::iter(0..SLOW_BATCH_ITEMS).then(move |index| async move {
            tokio::task::yield_now().await;
            item(index)
        });
        let answers = self.server.queens_on_new_connection().batch_count(items).await?;
        sleep(self.up_to(Duration::from_secs(10))).await;
        let answers = all(Ok(answers)).await?;
        assert_eq!(answers.len(), SLOW_BATCH_ITEMS);
        for answer in answers {
            let Some(Response(response)) = answer.result else { panic!("{answer:?}") };
            assert_eq!(response.count, total(answer.id.parse().unwrap()));
        }
        self.tallies.add("counts checked", SLOW_BATCH_ITEMS);
        Ok(())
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

/// A stream that is too long for the oracle, so that its boards are checked one by one.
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
            let columns = Vec::from_iter(board.iter().map(|&column| column.into()));
            assert!(is_solution(LONG_STREAM_N as i32, &None, &columns), "{board:?}");
            assert!(*board > *self.last_board, "{board:?}");
            board.clone_into(&mut self.last_board);
        }
        self.next_index += batch.board_count;
        tallies.add("boards checked", batch.board_count as usize);
        Ok(())
    }
}
