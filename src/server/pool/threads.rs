//! The threads, and the permits that say which of them may run.

use std::cell::Cell;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

use super::account::Account;
use super::grant::Grant;
use super::memory::{Budget, Load, Memory};
use super::queue::{NewTask, Order, Queue, Room, Waiting};
use super::turn::Turn;
use crate::solver::thread_cpu_time;

/// Threads beyond two for each permit. They hold the tasks that have given way.
const SPARE_THREADS: usize = 128;

pub struct Scheduler(Mutex<State>);

struct State {
    queue: Queue,
    free_permits: usize,
    memory: Memory,
    unspawned_threads: usize,
    /// The most recently used is last, and is used first while its caches are warm.
    idle_threads: Vec<Sender<Order>>,
    closed: bool,
}

impl Scheduler {
    pub fn new(permits: usize, budget: Budget) -> Self {
        Self(Mutex::new(State {
            queue: Queue::default(),
            free_permits: permits,
            memory: Memory::new(budget, permits),
            unspawned_threads: 2 * permits + SPARE_THREADS,
            idle_threads: Vec::new(),
            closed: false,
        }))
    }

    pub fn submit(self: &Arc<Self>, task: NewTask) {
        let mut state = self.lock();
        state.queue.push(task);
        self.dispatch(state);
    }

    pub fn give_back(self: &Arc<Self>, account: Account, load: Load, bytes: usize) {
        let mut state = self.lock();
        state.memory.give_back(account, load, bytes);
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
            let State { queue, memory, .. } = &mut *state;
            let Some(next) = queue.pop(Room { threads, memory }) else { break };
            state.free_permits -= 1;
            orders.push(match next {
                Waiting::Parked(thread) => (Some(thread), Order::Resume),
                Waiting::New(task, bytes) => {
                    if bytes > 0 {
                        state.memory.take(task.account, task.load, bytes);
                    }
                    let thread = state.idle_threads.pop();
                    state.unspawned_threads -= usize::from(thread.is_none());
                    (thread, Order::Start(task, bytes))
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
        let thread = PoolThread { scheduler: self.clone(), address: address.clone(), orders };
        let builder = thread::Builder::new().name("solver".to_owned());
        builder.spawn(move || thread.serve()).expect("the system has room for a thread");
        address
    }
}

struct PoolThread {
    scheduler: Arc<Scheduler>,
    address: Sender<Order>,
    orders: Receiver<Order>,
}

impl PoolThread {
    fn serve(self) {
        while let Ok(Order::Start(task, bytes)) = self.orders.recv() {
            let account = task.account;
            let slice = self.run(task, bytes);
            let mut state = self.scheduler.lock();
            state.queue.finish(account, slice);
            state.free_permits += 1;
            state.idle_threads.push(self.address.clone());
            self.scheduler.dispatch(state);
        }
    }

    /// Gives the length of the task's last slice.
    fn run(
        &self,
        NewTask { account, caller, load, abandoned, run }: NewTask,
        bytes: usize,
    ) -> Duration {
        let charged_until = Cell::new(thread_cpu_time());
        let charge = || {
            let now = thread_cpu_time();
            caller.iter().for_each(|caller| caller.charge(now - charged_until.replace(now)));
        };
        let give_way = |slice| {
            charge();
            self.give_way(account, slice);
        };
        let scheduler = self.scheduler.clone();
        let give_back = Box::new(move |bytes| scheduler.give_back(account, load, bytes));
        let grant = Grant { give_back, load, bytes };
        let turn = Turn::new(&abandoned, &give_way, grant);
        if !abandoned.load(Ordering::Relaxed) {
            run(&turn);
        }
        charge();
        turn.slice()
    }

    /// Queues the running task with the rest. If it is still the neediest, its order is there at once.
    fn give_way(&self, account: Account, slice: Duration) {
        let mut state = self.scheduler.lock();
        state.queue.park(account, slice, self.address.clone());
        state.free_permits += 1;
        self.scheduler.dispatch(state);
        self.orders.recv().expect("the thread holds a sender");
    }
}
