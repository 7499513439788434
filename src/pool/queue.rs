//! The tasks that wait for a permit, and the choice of the next one.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::Sender;
use std::time::Duration;

use super::fair::Fair;
use super::turn::{SLICE, Turn};
use crate::values::Client;

/// How much memory a task may need. No more heavy tasks are in progress than there are permits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Load {
    Light,
    Heavy,
}

/// A task that has not begun.
pub struct Work {
    pub account: Account,
    pub load: Load,
    pub abandoned: Arc<AtomicBool>,
    pub run: Box<dyn FnOnce(&Turn) + Send>,
}

/// What a sleeping thread is woken for.
pub enum Order {
    Start(Work),
    Resume,
    Exit,
}

/// Whose time a task spends.
#[derive(Clone, Copy)]
pub struct Account {
    /// None for background work, which runs only when no client wants the permit.
    pub client: Option<Client>,
    pub request: u64,
}

pub enum Waiting {
    New(Work),
    /// A task in progress that gave way, and the way to wake its thread.
    Parked(Sender<Order>),
}

/// Which new tasks could start now.
#[derive(Clone, Copy)]
pub struct Room {
    /// Threads that hold no task.
    pub threads: usize,
    pub heavy: bool,
}

impl Room {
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
    new: VecDeque<Work>,
}

impl Request {
    fn is_ready(&self, room: Room) -> bool {
        let fits = |work: &Work| room.threads > 0 && (room.heavy || work.load == Load::Light);
        !self.parked.is_empty() || self.new.front().is_some_and(fits)
    }
}

type Requests = Fair<u64, Request>;

#[derive(Default)]
pub struct Queue {
    clients: Fair<Client, Requests>,
    background: Requests,
}

impl Queue {
    pub fn push(&mut self, work: Work) {
        let request = self.requests(work.account).join(work.account.request);
        request.live += 1;
        request.new.push_back(work);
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
        // Background tasks may hold the heavy slots, and would never end while any client is busy.
        // So a client that waits for a slot spends its turns on them.
        let is_parked = |request: &Request| !request.parked.is_empty();
        let hoped = Room { heavy: room.heavy || self.background.values().any(is_parked), ..room };
        let client = self.clients.neediest(|requests| {
            let room = hoped.left_for(requests);
            requests.values().any(|request| request.is_ready(room))
        });
        let Some((client, requests)) = client else { return take(&mut self.background, room) };
        take(requests, room).or_else(|| {
            self.clients.charge(&client, SLICE);
            take(&mut self.background, Room { threads: 0, heavy: false })
        })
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

fn take(requests: &mut Requests, room: Room) -> Option<Waiting> {
    let room = room.left_for(requests);
    let (_, request) = requests.neediest(|request| request.is_ready(room))?;
    let parked = request.parked.pop().map(Waiting::Parked);
    parked.or_else(|| request.new.pop_front().map(Waiting::New))
}
