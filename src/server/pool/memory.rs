//! Shares out the memory budget, so that nobody waits for the end of another's unit.
//!
//! A unit runs with any memory, though more slowly with little. So each request is given only most
//! of what the others have left, and there is always some for the next one.

use std::collections::HashMap;

use super::account::Account;
use crate::server::values::Client;

/// The least that a unit is given. It needs about this much beside its tables anyway.
const LEAST_GRANT: usize = 1 << 20;
/// A client's further units wait rather than take less than this fraction of a thread's part.
const LEAST_FRACTION: usize = 32;
/// Every unit of a job waits rather than take less than this fraction of a thread's part, since it
/// may have to live with its grant for hours.
const LEAST_FRACTION_FOR_JOBS: usize = 8;
/// Reservations get half the budget. They cannot be split, so however small that is, they may begin
/// until they hold this much.
const OVERDRAFT: usize = 88 << 20;

/// The memory that a task needs, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Load {
    /// So little that it is not counted.
    Small,
    /// What a unit would like. It keeps within what it is given.
    UpTo(usize),
    /// What a reservation must have.
    Exactly(usize),
}

/// The memory that all of a pool's tasks and reservations share.
#[derive(Clone, Copy)]
pub struct Budget {
    pub bytes: usize,
    /// False if the pool has one client, who may then have all of it.
    pub is_shared: bool,
}

/// The bytes that one holder has.
#[derive(Clone, Copy, Default, PartialEq)]
struct Held {
    by_units: usize,
    reserved: usize,
}

impl Held {
    fn all(self) -> usize {
        self.by_units + self.reserved
    }

    fn of_kind(&mut self, load: Load) -> &mut usize {
        if matches!(load, Load::Exactly(_)) { &mut self.reserved } else { &mut self.by_units }
    }
}

/// Who holds how much of the budget.
pub struct Memory {
    budget: Budget,
    threads: usize,
    total: Held,
    by_client: HashMap<Option<Client>, Held>,
    by_request: HashMap<u64, Held>,
}

impl Memory {
    pub fn new(budget: Budget, threads: usize) -> Self {
        Self {
            budget,
            threads,
            total: Held::default(),
            by_client: HashMap::new(),
            by_request: HashMap::new(),
        }
    }

    /// The bytes that a task would be given now. None if it must wait.
    pub fn offer(&self, account: Account, load: Load) -> Option<usize> {
        match load {
            Load::Small => Some(0),
            Load::Exactly(bytes) => self.may_reserve(account, bytes).then_some(bytes),
            Load::UpTo(wanted) => self.offer_to_unit(account, wanted),
        }
    }

    /// Whether a reservation of `bytes` may begin now.
    fn may_reserve(&self, account: Account, bytes: usize) -> bool {
        let client = self.held_by_client(account);
        let fits =
            bytes <= self.room_for(client) && client.reserved + bytes <= self.reservable_by(client);
        let is_overdraft = client.reserved < OVERDRAFT.saturating_sub(self.total.reserved);
        fits || is_overdraft || self.has_reserved_most(account)
    }

    /// A unit gets at most one thread's part of what its request may have. None if that is so
    /// little that it had better wait. A client's first unit never waits.
    fn offer_to_unit(&self, account: Account, wanted: usize) -> Option<usize> {
        let client = self.held_by_client(account);
        let request = self.by_request.get(&account.request).copied().unwrap_or_default();
        let rest = self.most_of_the_rest(request, 4).saturating_sub(request.reserved);
        let bytes = wanted.min(rest / self.threads).min(self.room_for(client));
        let has_part = |fraction| bytes >= wanted.min(self.budget.bytes / self.threads / fraction);
        let may_begin = match account.client {
            Some(_) => has_part(LEAST_FRACTION) || client.by_units == 0,
            None => has_part(LEAST_FRACTION_FOR_JOBS),
        };
        may_begin.then_some(bytes.max(LEAST_GRANT))
    }

    fn held_by_client(&self, account: Account) -> Held {
        self.by_client.get(&account.client).copied().unwrap_or_default()
    }

    /// How many more bytes a client may take, beside what it holds.
    fn room_for(&self, client: Held) -> usize {
        self.most_of_the_rest(client, 8).saturating_sub(client.all())
    }

    /// The most that a client may reserve in all. A stream that is not being read keeps what it
    /// holds, so a client leaves a quarter for newcomers.
    fn reservable_by(&self, client: Held) -> usize {
        let rest = (self.budget.bytes / 2).saturating_sub(self.total.reserved - client.reserved);
        if self.budget.is_shared { rest - rest / 4 } else { rest }
    }

    /// Whether no request has reserved more than this one, which may then always have more.
    /// Otherwise some that each held a part could wait for ever.
    fn has_reserved_most(&self, account: Account) -> bool {
        let own = self.by_request.get(&account.request).map_or(0, |held| held.reserved);
        own > 0 && self.by_request.values().all(|other| other.reserved <= own)
    }

    /// What all but the holder of `own` have left, less one part in `parts` for newcomers.
    fn most_of_the_rest(&self, own: Held, parts: usize) -> usize {
        let rest = self.budget.bytes.saturating_sub(self.total.all() - own.all());
        if self.budget.is_shared { rest - rest / parts } else { rest }
    }

    /// The most that may be lent now: what no task holds, up to half the budget. What reservations
    /// hold past their own half is beside the budget.
    pub fn to_spare(&self) -> usize {
        let half = self.budget.bytes / 2;
        let held = self.total.by_units + self.total.reserved.min(half);
        self.budget.bytes.saturating_sub(held).min(half)
    }

    pub fn take(&mut self, account: Account, load: Load, bytes: usize) {
        for held in self.holdings(account) {
            *held.of_kind(load) += bytes;
        }
    }

    pub fn give_back(&mut self, account: Account, load: Load, bytes: usize) {
        let [_, client, request] = self.holdings(account).map(|held| {
            *held.of_kind(load) -= bytes;
            held.all()
        });
        if client == 0 {
            self.by_client.remove(&account.client);
        }
        if request == 0 {
            self.by_request.remove(&account.request);
        }
    }

    /// The three tallies that a task's memory counts in: the pool's, its client's and its
    /// request's.
    fn holdings(&mut self, account: Account) -> [&mut Held; 3] {
        let client = self.by_client.entry(account.client).or_default();
        [&mut self.total, client, self.by_request.entry(account.request).or_default()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MIB: usize = 1 << 20;

    /// The MiB of each task that begins, of `tasks` that never end. Client 0 is the background.
    fn begin(
        memory: &mut Memory,
        client: u64,
        request: u64,
        load: Load,
        tasks: usize,
    ) -> Vec<usize> {
        let account = Account { client: (client > 0).then(|| Client::known_by(client)), request };
        let begin_one = |_| {
            let bytes = memory.offer(account, load)?;
            memory.take(account, load, bytes);
            Some(bytes / MIB)
        };
        (0..tasks).map_while(begin_one).collect()
    }

    #[test]
    fn endless_units_leave_room_for_each_newcomer() {
        let mut memory = Memory::new(Budget { bytes: 2048 * MIB, is_shared: true }, 2);
        let greedy = Load::UpTo(usize::MAX);
        let given = (0..6).map(|client| begin(&mut memory, client, client, greedy, 2));
        let expected: [&[usize]; 6] = [&[768; 2], &[192; 2], &[48; 2], &[12], &[7], &[4]];
        assert_eq!(Vec::from_iter(given), expected);
    }

    #[test]
    fn one_client_leaves_an_eighth_however_many_requests_it_makes() {
        let mut memory = Memory::new(Budget { bytes: 2048 * MIB, is_shared: true }, 2);
        let given = (0..100).flat_map(|it| begin(&mut memory, 1, it, Load::UpTo(64 * MIB), 2));
        assert_eq!(given.sum::<usize>(), 1792);
        assert_eq!(begin(&mut memory, 2, 100, Load::UpTo(64 * MIB), 2), [64; 2]);
    }

    #[test]
    fn a_job_waits_for_a_fair_grant_where_a_client_takes_what_there_is() {
        let mut memory = Memory::new(Budget { bytes: 2048 * MIB, is_shared: true }, 2);
        let greedy = Load::UpTo(usize::MAX);
        let given = [1, 2, 0, 3].map(|client| begin(&mut memory, client, client, greedy, 2).len());
        assert_eq!(given, [2, 2, 0, 2]);
    }

    #[test]
    fn the_only_client_of_a_pool_gets_all_of_it() {
        let mut memory = Memory::new(Budget { bytes: 2048 * MIB, is_shared: false }, 2);
        assert_eq!(begin(&mut memory, 1, 1, Load::UpTo(usize::MAX), 3), [1024; 2]);
    }

    #[test]
    fn reservations_past_the_budget_go_a_few_at_a_time_and_not_all_to_one_client() {
        let mut memory = Memory::new(Budget { bytes: 32 * MIB, is_shared: true }, 2);
        let load = Load::Exactly(40 * MIB);
        let begun = (1..5).map(|client| reserve_apart(&mut memory, client, load));
        assert_eq!(Vec::from_iter(begun), [2, 1, 0, 0]);
    }

    /// How many of a hundred requests of `client` begin.
    fn reserve_apart(memory: &mut Memory, client: u64, load: Load) -> usize {
        (0..100).map(|at| begin(memory, client, 100 * client + at, load, 1).len()).sum()
    }

    #[test]
    fn one_clients_reservations_leave_room_for_anothers() {
        let mut memory = Memory::new(Budget { bytes: 2048 * MIB, is_shared: true }, 2);
        let begun =
            (1..4).map(|client| reserve_apart(&mut memory, client, Load::Exactly(32 * MIB)));
        assert_eq!(Vec::from_iter(begun), [24, 6, 1]);
    }

    #[test]
    fn of_requests_that_fill_the_budget_and_all_want_more_just_one_goes_on() {
        let mut memory = Memory::new(Budget { bytes: 32 * MIB, is_shared: true }, 2);
        let mut grow = |request| begin(&mut memory, request, request, Load::Exactly(30 * MIB), 1);
        assert_eq!([1, 2, 3].map(&mut grow), [[30]; 3]);
        assert_eq!([2, 1, 3, 2].map(|request| grow(request).len()), [1, 0, 0, 1]);
    }
}
