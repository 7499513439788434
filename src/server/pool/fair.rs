//! Fair shares of time among whoever is competing for it.

use std::collections::BTreeMap;
use std::time::Duration;

/// The most time that a member can be owed, and so about the longest that a newcomer waits.
const MAX_CREDIT: Duration = Duration::from_millis(2);
/// The most time that a member can owe. Time that nobody else wanted is not held against it.
const MAX_DEBT: Duration = Duration::from_millis(20);

/// Members with the time that each has had, against a clock that runs at the fair rate.
pub struct Fair<K, V> {
    clock: Duration,
    members: BTreeMap<K, Member<V>>,
}

struct Member<V> {
    /// The time that it has had. It is owed time while this is behind the clock.
    used: Duration,
    value: V,
}

impl<K, V> Default for Fair<K, V> {
    fn default() -> Self {
        Self { clock: Duration::ZERO, members: BTreeMap::new() }
    }
}

impl<K: Copy + Ord, V: Default> Fair<K, V> {
    /// The member `key`, who is added if it is new. A newcomer neither owes nor is owed.
    pub fn join(&mut self, key: K) -> &mut V {
        let newcomer = || Member { used: self.clock, value: V::default() };
        &mut self.members.entry(key).or_insert_with(newcomer).value
    }

    pub fn leave(&mut self, key: &K) {
        self.members.remove(key);
    }

    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    /// Records that the member `key` has run for `time`.
    pub fn charge(&mut self, key: &K, time: Duration) -> &mut V {
        self.clock += time / self.members.len() as u32;
        let member = self.members.get_mut(key).expect("only members run");
        let least = self.clock.saturating_sub(MAX_CREDIT);
        let most = self.clock + MAX_DEBT;
        member.used = (member.used + time).clamp(least, most);
        &mut member.value
    }

    /// The member that is owed most, among those that are `ready`.
    pub fn neediest(&mut self, ready: impl Fn(&V) -> bool) -> Option<(K, &mut V)> {
        let candidates = self.members.iter_mut().filter(|(_, member)| ready(&member.value));
        candidates.min_by_key(|(_, member)| member.used).map(|(&key, it)| (key, &mut it.value))
    }

    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.members.values().map(|member| &member.value)
    }
}
