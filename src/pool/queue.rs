//! The tasks that wait for a permit, and the choice of the next one.

use std::collections::VecDeque;
use std::sync::mpsc::Sender;
use std::time::Duration;

use super::fair::Fair;
use super::worker::{Order, Work};
use super::{Client, Load};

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
    /// A client gets another thread only while it holds fewer than are free, so that its many long
    /// tasks leave some for the next client.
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
        let client = self.clients.neediest(|requests| {
            let room = room.left_for(requests);
            requests.values().any(|request| request.is_ready(room))
        });
        let requests = client.unwrap_or(&mut self.background);
        let room = room.left_for(requests);
        let request = requests.neediest(|request| request.is_ready(room))?;
        let parked = request.parked.pop().map(Waiting::Parked);
        parked.or_else(|| request.new.pop_front().map(Waiting::New))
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
