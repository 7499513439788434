//! The threads, and the permits that say which of them may run.

use std::cell::Cell;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

use super::account::Account;
use super::grant::Grant;
use super::lent::{Lent, Value};
use super::memory::{Budget, Load, Memory};
use super::queue::{NewTask, Order, Queue, Room, Waiting};
use super::turn::Turn;
use crate::solver::thread_cpu_time;

/// Threads beyond two for each permit. They hold the tasks that have given way.
const SPARE_THREADS: usize = 128;

/// Gives permits, threads and memory to the tasks in its queue, whenever any of those changes.
pub struct Scheduler(Mutex<State>);

struct State {
    queue: Queue,
    free_permits: usize,
    memory: Memory,
    lent: Lent,
    /// How many more threads may be started. They are started only when they are needed.
    unspawned_threads: usize,
    /// The threads that hold no task. The most recently used is last, and is used first while its
    /// caches are warm.
    idle_threads: Vec<Sender<Order>>,
    closed: bool,
}

/// An order that waits to be sent until the lock is released.
struct Wakeup {
    /// None if a thread has to be started for it.
    thread: Option<Sender<Order>>,
    order: Order,
}

impl Scheduler {
    pub fn new(permits: usize, budget: Budget) -> Self {
        Self(Mutex::new(State {
            queue: Queue::default(),
            free_permits: permits,
            memory: Memory::new(budget, permits),
            lent: Lent::default(),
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

    /// Holds `value` and gives the id of its loan, if so many `bytes` can be spared.
    pub fn lend(&self, bytes: usize, value: Value) -> Option<u64> {
        let mut state = self.lock();
        let fits = state.lent.bytes() + bytes <= state.memory.to_spare();
        fits.then(|| state.lent.add(bytes, value))
    }

    pub fn end_loan(&self, id: u64) {
        let value = self.lock().lent.remove(id);
        // Freeing a large value takes a while, so that is not done under the lock.
        drop(value);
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

    /// Hands out the free permits, and recalls the lent memory that new tasks were given. Threads
    /// are woken after the lock is released, since a woken thread may take the core of the one that
    /// woke it.
    fn dispatch(self: &Arc<Self>, mut state: MutexGuard<'_, State>) {
        let mut wakeups = Vec::new();
        while let Some(wakeup) = state.give_a_permit() {
            wakeups.push(wakeup);
        }
        if state.closed {
            let idle = std::mem::take(&mut state.idle_threads);
            state.unspawned_threads += idle.len();
            for thread in idle {
                wakeups.push(Wakeup { thread: Some(thread), order: Order::Exit });
            }
        }
        let to_spare = state.memory.to_spare();
        let recalled = state.lent.recall_down_to(to_spare);
        drop(state);
        drop(recalled);
        for Wakeup { thread, order } in wakeups {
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

impl State {
    /// Gives a permit to the next task, with a thread and memory if it is new. None if there is no
    /// free permit, or no task that can use one.
    fn give_a_permit(&mut self) -> Option<Wakeup> {
        if self.free_permits == 0 {
            return None;
        }
        let threads = self.idle_threads.len() + self.unspawned_threads;
        let next = self.queue.pop(Room { threads, memory: &self.memory })?;
        self.free_permits -= 1;
        match next {
            Waiting::Parked(thread) => Some(Wakeup { thread: Some(thread), order: Order::Resume }),
            Waiting::New { task, bytes } => {
                if bytes > 0 {
                    self.memory.take(task.account, task.load, bytes);
                }
                let thread = self.idle_threads.pop();
                self.unspawned_threads -= usize::from(thread.is_none());
                Some(Wakeup { thread, order: Order::Start { task, bytes } })
            }
        }
    }
}

/// One of the pool's threads. It sleeps until it gets an order.
struct PoolThread {
    scheduler: Arc<Scheduler>,
    /// The sender of its own orders, which it leaves with the scheduler whenever it goes to sleep.
    address: Sender<Order>,
    orders: Receiver<Order>,
}

impl PoolThread {
    fn serve(self) {
        while let Ok(Order::Start { task, bytes }) = self.orders.recv() {
            let account = task.account;
            let slice = self.run(task, bytes);
            let mut state = self.scheduler.lock();
            state.queue.finish(account, slice);
            state.free_permits += 1;
            state.idle_threads.push(self.address.clone());
            self.scheduler.dispatch(state);
        }
    }

    /// Runs `task` to its end, and returns the length of its last slice.
    fn run(&self, task: NewTask, bytes: usize) -> Duration {
        let NewTask { account, caller, load, abandoned, run } = task;
        let charged_until = Cell::new(thread_cpu_time());
        let charge = || {
            let now = thread_cpu_time();
            if let Some(caller) = &caller {
                caller.charge(now - charged_until.replace(now));
            }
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

    /// Queues the running task with the rest, and sleeps until it has a permit again. If it is
    /// still the neediest, its order is there at once.
    fn give_way(&self, account: Account, slice: Duration) {
        let mut state = self.scheduler.lock();
        state.queue.park(account, slice, self.address.clone());
        state.free_permits += 1;
        self.scheduler.dispatch(state);
        self.orders.recv().expect("the thread holds a sender");
    }
}
