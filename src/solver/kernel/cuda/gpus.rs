//! The machine's GPUs, which take batches from one queue.
//!
//! Each stream has a thread of its own. So a unit's thread holds nothing while it waits, and can give
//! way or stop at any time.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, Weak};
use std::thread;
use std::time::{Duration, Instant};

use super::batch::Batch;
use super::error::{GpuError, NoGpu};
use super::exit::in_driver;
use super::stream::{Gpu, Stream};
use crate::solver::runtime::cpu_time::add_gpu_time;
use crate::solver::runtime::lock::lock;
use crate::solver::runtime::pace::{Pace, Stopped};

/// One stream's batch keeps the GPU busy while the other's begins or ends.
const STREAMS_PER_GPU: usize = 2;
/// More would only wait, while their threads could count on the CPU.
const BATCHES_PER_STREAM: usize = 3;
const TICK: Duration = Duration::from_millis(1);

/// Whether a stream's answers can be trusted.
pub type SelfTest = fn(&mut Stream) -> Result<bool, GpuError>;

#[derive(Debug)]
pub struct Gpus {
    /// Sending fails once every stream's thread has ended.
    queue: Sender<Request>,
    /// The queue's other end, which each stream's thread holds until it ends.
    far_end: Weak<Mutex<Receiver<Request>>>,
    /// Each request holds a clone until it is answered.
    requests: Arc<()>,
}

struct Request {
    batch: Batch,
    /// Dropped unused if the batch fails.
    answer: Sender<Answer>,
    is_abandoned: Arc<AtomicBool>,
    _counted: Arc<()>,
}

pub struct Answer {
    pub sum: u128,
    pub gpu_time: Duration,
}

/// A batch that has been handed in. Dropping it withdraws the batch, unless that has begun.
pub struct Pending {
    answer: Receiver<Answer>,
    is_abandoned: Arc<AtomicBool>,
}

impl Gpus {
    /// Starts each GPU that passes `self_test`. It takes about a second.
    pub fn start(self_test: SelfTest) -> Result<Self, NoGpu> {
        let count = in_driver(Gpu::count)?;
        let opened = thread::scope(|scope| {
            let open = |number| scope.spawn(move || in_driver(|| open_tested(number, self_test)));
            let threads = Vec::from_iter((0..count).map(open));
            Vec::from_iter(threads.into_iter().map(|it| it.join().expect("no GPU's start panics")))
        });
        if opened.iter().all(Result::is_err)
            && let Some(Err(error)) = opened.first()
        {
            return Err(NoGpu::Unusable(error.clone()));
        }

        let (queue, requests) = mpsc::channel();
        let requests = Arc::new(Mutex::new(requests));
        let gpus = Self { queue, far_end: Arc::downgrade(&requests), requests: Arc::default() };
        for (number, opened) in opened.into_iter().enumerate() {
            match opened {
                Ok(streams) => spawn_threads(number, streams, &gpus.queue, &requests),
                Err(error) => tracing::warn!(gpu = number, "this GPU will not be used: {error}"),
            }
        }
        Ok(gpus)
    }

    /// So many batches can run at once.
    pub fn streams(&self) -> usize {
        self.far_end.strong_count()
    }

    pub fn has_room(&self) -> bool {
        self.unanswered() < BATCHES_PER_STREAM * self.streams()
    }

    pub fn are_idle(&self) -> bool {
        self.unanswered() == 0 && self.streams() > 0
    }

    fn unanswered(&self) -> usize {
        Arc::strong_count(&self.requests) - 1
    }

    pub fn hand_in(&self, batch: Batch) -> Pending {
        let (sender, answer) = mpsc::channel();
        let is_abandoned = Arc::<AtomicBool>::default();
        let request = Request {
            batch,
            answer: sender,
            is_abandoned: is_abandoned.clone(),
            _counted: self.requests.clone(),
        };
        // With no GPU left the request is dropped here, and so fails like any other.
        let _ = self.queue.send(request);
        Pending { answer, is_abandoned }
    }
}

impl Pending {
    /// None if the batch failed, and then the log says why.
    pub fn wait(self, pace: &dyn Pace) -> Result<Option<Answer>, Stopped> {
        loop {
            pace.tick()?;
            match self.answer.recv_timeout(TICK) {
                Ok(answer) => {
                    add_gpu_time(answer.gpu_time);
                    return Ok(Some(answer));
                }
                Err(RecvTimeoutError::Disconnected) => return Ok(None),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }
}

impl Drop for Pending {
    fn drop(&mut self) {
        self.is_abandoned.store(true, Ordering::Relaxed);
    }
}

fn open_tested(number: usize, self_test: SelfTest) -> Result<Vec<Stream>, GpuError> {
    let gpu = Gpu::open(number)?;
    let mut streams = (0..STREAMS_PER_GPU).map(|_| gpu.stream()).collect::<Result<Vec<_>, _>>()?;
    if !self_test(&mut streams[0])? {
        return Err(GpuError::FailedSelfTest);
    }
    tracing::info!(gpu = number, name = gpu.name()?, "a GPU is ready");
    Ok(streams)
}

fn spawn_threads(
    number: usize,
    streams: Vec<Stream>,
    queue: &Sender<Request>,
    requests: &Arc<Mutex<Receiver<Request>>>,
) {
    let state = GpuState { busy_until: Instant::now(), last_error: None, has_failed: false };
    let state = Arc::new(Mutex::new(state));
    for stream in streams {
        let worker = StreamThread { number, stream, state: state.clone(), queue: queue.clone() };
        let requests = requests.clone();
        let builder = thread::Builder::new().name(format!("gpu-{number}"));
        builder.spawn(move || worker.serve(requests)).expect("the system has room for a thread");
    }
}

/// What the streams of one GPU share.
struct GpuState {
    /// Its batches overlap, so each is charged only for the time since the last one ended.
    busy_until: Instant,
    /// The same error is not logged for batch after batch.
    last_error: Option<GpuError>,
    has_failed: bool,
}

struct StreamThread {
    number: usize,
    stream: Stream,
    state: Arc<Mutex<GpuState>>,
    queue: Sender<Request>,
}

impl StreamThread {
    /// Ends when the GPU has failed.
    fn serve(mut self, requests: Arc<Mutex<Receiver<Request>>>) {
        let next_request = || lock(&requests).recv();
        while !lock(&self.state).has_failed
            && let Ok(request) = next_request()
        {
            // The GPU's other stream may have failed while this one waited.
            if lock(&self.state).has_failed {
                let _ = self.queue.send(request);
                break;
            }
            if request.is_abandoned.load(Ordering::Relaxed) {
                continue;
            }
            if let Some(answer) = self.run(&request.batch) {
                let _ = request.answer.send(answer);
            }
        }
        drop(requests);
        in_driver(|| drop(self));
    }

    fn run(&mut self, batch: &Batch) -> Option<Answer> {
        let began = Instant::now();
        let outcome = in_driver(|| self.stream.run(batch));
        let mut state = lock(&self.state);
        let gpu_time = began.max(state.busy_until).elapsed();
        state.busy_until = Instant::now();
        match outcome {
            // What ran beside a failure is not trusted.
            _ if state.has_failed => None,
            Ok(sum) => Some(Answer { sum, gpu_time }),
            Err(error) if error.leaves_gpu_sound() => {
                if state.last_error.as_ref() != Some(&error) {
                    tracing::warn!(
                        gpu = self.number,
                        "the CPU counts in this GPU's place: {error}"
                    );
                }
                state.last_error = Some(error);
                None
            }
            Err(error) => {
                tracing::error!(gpu = self.number, "this GPU will not be used again: {error}");
                state.has_failed = true;
                None
            }
        }
    }
}
