//! A limit on something that clients hold, such as streams, which no one client can use up.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use super::{Client, Error};

/// A limit that clients share. A client gets more only while it holds less than is free. So one
/// client can get half, the next half of the rest, and so on.
#[derive(Clone)]
pub struct Quota {
    limit: usize,
    /// What is limited, in words that follow the limit in messages: "open streams (--max-streams)".
    what: &'static str,
    holdings: Arc<Mutex<Holdings>>,
}

#[derive(Default)]
struct Holdings {
    total: usize,
    by_client: HashMap<Client, usize>,
}

/// An amount that a client holds. Dropping the permit gives it back.
pub struct Permit {
    quota: Quota,
    client: Client,
    amount: usize,
}

impl Quota {
    pub fn new(limit: usize, what: &'static str) -> Self {
        Self { limit, what, holdings: Arc::default() }
    }

    pub fn take(&self, client: Client) -> Result<Permit, Error> {
        self.take_many(client, 1)
    }

    pub fn take_many(&self, client: Client, amount: usize) -> Result<Permit, Error> {
        let mut holdings = self.lock();
        let held = holdings.by_client.get(&client).copied().unwrap_or(0);
        self.check(amount, held, holdings.total)?;
        holdings.total += amount;
        *holdings.by_client.entry(client).or_default() += amount;
        Ok(Permit { quota: self.clone(), client, amount })
    }

    /// Fails unless a client that has `held` of the `total` in use may have `amount` more.
    pub fn check(&self, amount: usize, held: usize, total: usize) -> Result<(), Error> {
        let Self { limit, what, .. } = self;
        let free = limit.saturating_sub(total);
        if amount > free {
            return Err(Error::overloaded(format!("the server is at its limit of {limit} {what}")));
        }
        if held >= free {
            let cause = format!("this client has its whole share of the {limit} {what}");
            return Err(Error::overloaded(cause));
        }
        Ok(())
    }

    pub fn in_use(&self) -> usize {
        self.lock().total
    }

    fn lock(&self) -> MutexGuard<'_, Holdings> {
        self.holdings.lock().expect("nothing panics under the lock")
    }
}

impl Permit {
    pub fn amount(&self) -> usize {
        self.amount
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        let mut holdings = self.quota.lock();
        holdings.total -= self.amount;
        let held = holdings.by_client.entry(self.client).or_default();
        *held -= self.amount;
        if *held == 0 {
            holdings.by_client.remove(&self.client);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_greedy_client_gets_half_of_what_is_left_until_places_are_given_back() {
        let quota = Quota::new(16, "things");
        let grab = |name: u32| {
            Vec::from_iter(std::iter::from_fn(|| quota.take(Client::known_by(name)).ok()))
        };
        let mut held = Vec::from_iter((0..6).map(grab));
        assert_eq!(Vec::from_iter(held.iter().map(Vec::len)), [8, 4, 2, 1, 1, 0]);
        held.remove(0);
        assert_eq!(grab(5).len(), 4);
        drop(held);
        assert!(quota.in_use() == 0 && quota.lock().by_client.is_empty());
    }
}
