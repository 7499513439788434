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
    /// With the bytes that the task is given.
    Start(NewTask, usize),
    Resume,
    Exit,
}

pub enum Waiting {
    /// With the bytes that it may have.
    New(NewTask, usize),
    /// A task in progress that gave way, and the way to wake its thread.
    Parked(Sender<Order>),
}

/// Which new tasks could start now.
#[derive(Clone, Copy)]
pub struct Room<'a> {
    /// Threads that hold no task.
    pub threads: usize,
    pub memory: &'a Memory,
}

impl Room<'_> {
    /// One client cannot take all the threads. It gets at most half of those that are free.
    fn left_for(self, requests: &Requests) -> Self {
        let held = requests.values().map(|request| request.live - request.new.len()).sum();
        Self { threads: self.threads.saturating_sub(held), ..self }
    }
}

#[derive(Default)]
struct Request {
    /// Tasks waiting or running.
    live: usize,
    parked: Vec<Sender<Order>>,
    new: VecDeque<NewTask>,
}

impl Request {
    fn is_ready(&self, room: Room) -> bool {
        let fits = |task: &NewTask| {
            room.memory.offer(task.account, task.load).is_some() || task.abandoned.load(Relaxed)
        };
        !self.parked.is_empty() || room.threads > 0 && self.new.front().is_some_and(fits)
    }
}

type Requests = Fair<u64, Request>;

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
        Some(Waiting::New(task, bytes))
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
