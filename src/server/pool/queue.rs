//! The tasks that wait for a permit, and the choice of the next one.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::Sender;
use std::time::Duration;

use super::account::Account;
use super::fair::Fair;
use super::memory::{Load, Memory};
use super::turn::Turn;
use crate::server::values::{Caller, Client};

/// A task that has not begun.
pub struct NewTask {
    pub account: Account,
    /// Who is charged for its CPU time.
    pub caller: Option<Caller>,
    pub load: Load,
    pub abandoned: Arc<AtomicBool>,
    pub run: Box<dyn FnOnce(&Turn) + Send>,
}

/// What a sleeping thread is woken for.
pub enum Order {
    /// Run a new task, which has been given `bytes` of memory.
    Start {
        task: NewTask,
        bytes: usize,
    },
    /// Go on with the task that gave way.
    Resume,
    Exit,
}

/// A task that is to get the next permit.
pub enum Waiting {
    /// A task that has not begun, and the bytes that it may have.
    New { task: NewTask, bytes: usize },
    /// A task in progress that gave way, and the way to wake its thread.
    Parked(Sender<Order>),
}

/// The threads and the memory that are free, which decide what new tasks can start.
#[derive(Clone, Copy)]
pub struct Room<'a> {
    /// Threads that hold no task.
    pub threads: usize,
    pub memory: &'a Memory,
}

impl Room<'_> {
    /// The room that the client with these `requests` may use. Its threads count twice, so it gets
    /// at most half of those that others have left.
    fn left_for(self, requests: &Requests) -> Self {
        let held = requests.values().map(|request| request.live - request.new.len()).sum();
        Self { threads: self.threads.saturating_sub(held), ..self }
    }
}

/// The tasks of one share.
#[derive(Default)]
struct Request {
    /// How many of its tasks have not ended, whether they wait or run.
    live: usize,
    /// The threads of its tasks that have given way.
    parked: Vec<Sender<Order>>,
    new: VecDeque<NewTask>,
}

impl Request {
    /// Whether it has a task that could use a permit now.
    fn is_ready(&self, room: Room) -> bool {
        let fits = |task: &NewTask| {
            room.memory.offer(task.account, task.load).is_some() || task.abandoned.load(Relaxed)
        };
        let can_begin_one = || room.threads > 0 && self.new.front().is_some_and(fits);
        !self.parked.is_empty() || can_begin_one()
    }
}

/// The requests of one client, or of the background, by their numbers.
type Requests = Fair<u64, Request>;

/// Shares time first among clients, and then among each client's requests. The background gets what
/// no client wants.
#[derive(Default)]
pub struct Queue {
    clients: Fair<Client, Requests>,
    background: Requests,
}

impl Queue {
    pub fn push(&mut self, task: NewTask) {
        let request = self.requests(task.account).join(task.account.request);
        request.live += 1;
        request.new.push_back(task);
    }

    /// A running task that has run for `time` goes back to waiting.
    pub fn park(&mut self, account: Account, time: Duration, thread: Sender<Order>) {
        self.charge(account, time).parked.push(thread);
    }

    /// A running task has ended, after running for `time` since it last waited.
    pub fn finish(&mut self, account: Account, time: Duration) {
        let request = self.charge(account, time);
        request.live -= 1;
        if request.live == 0 {
            let requests = self.requests(account);
            requests.leave(&account.request);
            if let Some(client) = account.client.filter(|_| requests.is_empty()) {
                self.clients.leave(&client);
            }
        }
    }

    /// The next task of the neediest request of the neediest client. A request finishes the tasks
    /// that it has begun before it begins more, which bounds its threads and its memory.
    pub fn pop(&mut self, room: Room) -> Option<Waiting> {
        let client = self.clients.neediest(|requests| {
            let room = room.left_for(requests);
            requests.values().any(|request| request.is_ready(room))
        });
        let requests = client.map_or(&mut self.background, |(_, requests)| requests);
        let room = room.left_for(requests);
        let (_, request) = requests.neediest(|request| request.is_ready(room))?;
        if let Some(thread) = request.parked.pop() {
            return Some(Waiting::Parked(thread));
        }
        let task = request.new.pop_front()?;
        // A task that was abandoned while it waited has no offer, and will not run.
        let bytes = room.memory.offer(task.account, task.load).unwrap_or(0);
        Some(Waiting::New { task, bytes })
    }

    fn requests(&mut self, account: Account) -> &mut Requests {
        match account.client {
            Some(client) => self.clients.join(client),
            None => &mut self.background,
        }
    }

    fn charge(&mut self, account: Account, time: Duration) -> &mut Request {
        let requests = match account.client {
            Some(client) => self.clients.charge(&client, time),
            None => &mut self.background,
        };
        requests.charge(&account.request, time)
    }
}
