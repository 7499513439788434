//! Finds the tasks that the broker has lost, from what it says of its queue as a whole.

use std::collections::HashMap;

/// A worker reports before it acknowledges, but the report may still be on its way when the task
/// is first missed.
const AUDITS_MISSED: u8 = 3;

/// The state of the work queue.
#[derive(Clone)]
pub struct Queue {
    /// Changes if the broker's store is lost. The times that the broker gives would not do: they
    /// change at any restart.
    pub description: Option<String>,
    pub last_sequence: u64,
    /// None if it is empty.
    pub oldest_sequence: Option<u64>,
}

/// The tasks that have had no report, by number.
#[derive(Default)]
pub struct Posted {
    tasks: HashMap<u64, Place>,
    queue_description: Option<String>,
}

#[derive(Default)]
struct Place {
    /// None until the broker confirms the task.
    sequence: Option<u64>,
    audits_missed: u8,
}

impl Posted {
    pub fn sending(&mut self, number: u64) {
        self.tasks.insert(number, Place::default());
    }

    pub fn confirmed(&mut self, number: u64, sequence: u64) {
        self.tasks.entry(number).and_modify(|place| place.sequence = Some(sequence));
    }

    pub fn reported(&mut self, number: u64) {
        self.tasks.remove(&number);
    }

    /// After a broken session: gives up on the tasks that were on their way.
    pub fn take_unconfirmed(&mut self) -> Vec<u64> {
        self.take(|place| place.sequence.is_none())
    }

    /// Gives up on the tasks that have been gone from `queue` for some time.
    pub fn audit(&mut self, queue: Queue) -> Vec<u64> {
        let is_new = self.queue_description != queue.description;
        self.queue_description = queue.description;
        self.take(|place| {
            let Some(sequence) = place.sequence else { return false };
            let is_gone = queue.oldest_sequence.is_none_or(|oldest| sequence < oldest)
                || sequence > queue.last_sequence;
            place.audits_missed = if is_gone { place.audits_missed + 1 } else { 0 };
            is_new || place.audits_missed == AUDITS_MISSED
        })
    }

    fn take(&mut self, mut is_lost: impl FnMut(&mut Place) -> bool) -> Vec<u64> {
        self.tasks.extract_if(|_, place| is_lost(place)).map(|(number, _)| number).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_task_is_lost_once_it_has_left_the_queue_without_a_report() {
        let queue = Queue { description: None, last_sequence: 12, oldest_sequence: Some(12) };
        let mut posted = Posted::default();
        posted.audit(queue.clone());
        for number in 0..4 {
            posted.sending(number);
        }
        (0..3).for_each(|number| posted.confirmed(number, 10 + number));
        assert!(posted.audit(queue.clone()).is_empty());
        posted.reported(0);
        assert!(posted.audit(queue.clone()).is_empty());
        assert_eq!(posted.audit(queue.clone()), [1]);
        assert_eq!(posted.audit(Queue { description: Some("another".into()), ..queue }), [2]);
        assert_eq!(posted.take_unconfirmed(), [3]);
    }
}
