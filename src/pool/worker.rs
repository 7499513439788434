//! The threads, and the permits that say which of them may run.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::time::{Duration, Instant};

use super::Load;
use super::queue::{Account, Order, Queue, Room, SLICE, Waiting, Work};

/// Threads beyond two for each permit. They hold the tasks that have given way.
const SPARE_THREADS: usize = 128;

pub struct Scheduler(Mutex<State>);

struct State {
    queue: Queue,
    free_permits: usize,
    free_heavy_slots: usize,
    unspawned_threads: usize,
    /// The most recently used is last, and is used first while its caches are warm.
    idle_threads: Vec<Sender<Order>>,
    closed: bool,
}

impl Scheduler {
    pub fn new(permits: usize) -> Self {
        Self(Mutex::new(State {
            queue: Queue::default(),
            free_permits: permits,
            free_heavy_slots: permits,
            unspawned_threads: 2 * permits + SPARE_THREADS,
            idle_threads: Vec::new(),
            closed: false,
        }))
    }

    pub fn submit(self: &Arc<Self>, work: Work) {
        let mut state = self.lock();
        state.queue.push(work);
        self.dispatch(state);
    }

    /// Ends each thread once it has nothing to do.
    pub fn close(self: &Arc<Self>) {
        let mut state = self.lock();
        state.closed = true;
        self.dispatch(state);
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().expect("tasks never run under the lock")
    }

    /// Hands out the free permits. Threads are woken after the lock is released, since a woken
    /// thread may take the core of the one that woke it.
    fn dispatch(self: &Arc<Self>, mut state: MutexGuard<'_, State>) {
        let mut orders = Vec::new();
        while state.free_permits > 0 {
            let threads = state.idle_threads.len() + state.unspawned_threads;
            let room = Room { threads, heavy: state.free_heavy_slots > 0 };
            let Some(next) = state.queue.pop(room) else { break };
            state.free_permits -= 1;
            orders.push(match next {
                Waiting::Parked(thread) => (Some(thread), Order::Resume),
                Waiting::New(work) => {
                    state.free_heavy_slots -= usize::from(work.load == Load::Heavy);
                    let thread = state.idle_threads.pop();
                    state.unspawned_threads -= usize::from(thread.is_none());
                    (thread, Order::Start(work))
                }
            });
        }
        if state.closed {
            let idle = std::mem::take(&mut state.idle_threads);
            state.unspawned_threads += idle.len();
            orders.extend(idle.into_iter().map(|thread| (Some(thread), Order::Exit)));
        }
        drop(state);
        for (thread, order) in orders {
            let thread = thread.unwrap_or_else(|| self.spawn());
            thread.send(order).expect("a thread lives until it is told to exit");
        }
    }

    fn spawn(self: &Arc<Self>) -> Sender<Order> {
        let (address, orders) = mpsc::channel();
        let worker = Worker { scheduler: self.clone(), address: address.clone(), orders };
        let builder = thread::Builder::new().name("solver".to_owned());
        builder.spawn(move || worker.serve()).expect("the system has room for a thread");
        address
    }
}

struct Worker {
    scheduler: Arc<Scheduler>,
    address: Sender<Order>,
    orders: Receiver<Order>,
}

impl Worker {
    fn serve(self) {
        while let Ok(Order::Start(Work { account, load, abandoned, run })) = self.orders.recv() {
            let turn = Turn {
                worker: &self,
                account,
                abandoned: &abandoned,
                slice_began: Cell::new(Instant::now()),
                earlier_slices: Cell::default(),
            };
            if !abandoned.load(Ordering::Relaxed) {
                run(&turn);
            }
            let mut state = self.scheduler.lock();
            state.queue.finish(account, turn.slice_began.get().elapsed());
            state.free_permits += 1;
            state.free_heavy_slots += usize::from(load == Load::Heavy);
            state.idle_threads.push(self.address.clone());
            self.scheduler.dispatch(state);
        }
    }
}

/// A running task's hold on its permit.
pub struct Turn<'a> {
    worker: &'a Worker,
    account: Account,
    abandoned: &'a AtomicBool,
    slice_began: Cell<Instant>,
    earlier_slices: Cell<Duration>,
}

impl Turn<'_> {
    /// Lets a needier task run first if this one has had its slice. False once nobody wants this
    /// task's result. A task calls this at least every millisecond or so.
    pub fn proceed(&self) -> bool {
        let slice = self.slice_began.get().elapsed();
        if slice >= SLICE {
            self.give_way(slice);
        }
        !self.abandoned.load(Ordering::Relaxed)
    }

    /// How long the task has run, without the time that it gave to others.
    pub fn time_run(&self) -> Duration {
        self.earlier_slices.get() + self.slice_began.get().elapsed()
    }

    /// Queues this task with the rest. If it is still the neediest, its order is there at once.
    fn give_way(&self, slice: Duration) {
        let Worker { scheduler, address, orders } = self.worker;
        let mut state = scheduler.lock();
        state.queue.park(self.account, slice, address.clone());
        state.free_permits += 1;
        scheduler.dispatch(state);
        orders.recv().expect("the worker holds a sender");
        self.earlier_slices.set(self.earlier_slices.get() + slice);
        self.slice_began.set(Instant::now());
    }
}
