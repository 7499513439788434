//! Finds the tasks that the broker has lost, from what it says of its queue as a whole.

use std::collections::HashMap;

/// A task is lost once this many inspections in a row have missed it. One is not enough: a worker
/// reports before it acknowledges, but the report may still be on its way.
const TIMES_MISSED: u8 = 3;

/// The state of the work queue.
#[derive(Clone)]
pub struct QueueState {
    /// The stream's description, which changes if the broker's store is lost. The times that the
    /// broker gives would not do: they change at any restart.
    pub description: Option<String>,
    /// The sequence number of the last task that the queue was given.
    pub last_sequence: u64,
    /// No task before this one is left in the queue. It is None if the queue is empty.
    pub oldest_sequence: Option<u64>,
}

/// The tasks that have had no report, by number.
#[derive(Default)]
pub struct Posted {
    tasks: HashMap<u64, PostedTask>,
    queue_description: Option<String>,
}

#[derive(Default)]
struct PostedTask {
    /// The task's sequence number in the queue, once the broker has confirmed it.
    sequence: Option<u64>,
    times_missed: u8,
}

impl Posted {
    pub fn sending(&mut self, number: u64) {
        self.tasks.insert(number, PostedTask::default());
    }

    pub fn confirmed(&mut self, number: u64, sequence: u64) {
        self.tasks.entry(number).and_modify(|task| task.sequence = Some(sequence));
    }

    pub fn reported(&mut self, number: u64) {
        self.tasks.remove(&number);
    }

    /// Gives up on the tasks that were on their way to the broker, and gives their numbers. It is
    /// called after a session has broken.
    pub fn take_unconfirmed(&mut self) -> Vec<u64> {
        self.take(|task| task.sequence.is_none())
    }

    /// Gives up on the tasks that have been gone from `queue` for some time, and gives their
    /// numbers. If the queue is a new one, every confirmed task went with the old.
    pub fn inspect(&mut self, queue: QueueState) -> Vec<u64> {
        let is_new = self.queue_description != queue.description;
        self.queue_description = queue.description;
        self.take(|task| {
            let Some(sequence) = task.sequence else { return false };
            let is_gone = queue.oldest_sequence.is_none_or(|oldest| sequence < oldest)
                || sequence > queue.last_sequence;
            task.times_missed = if is_gone { task.times_missed + 1 } else { 0 };
            is_new || task.times_missed == TIMES_MISSED
        })
    }

    fn take(&mut self, mut is_lost: impl FnMut(&mut PostedTask) -> bool) -> Vec<u64> {
        self.tasks.extract_if(|_, task| is_lost(task)).map(|(number, _)| number).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_task_is_lost_once_it_has_left_the_queue_without_a_report() {
        let queue = QueueState { description: None, last_sequence: 12, oldest_sequence: Some(12) };
        let mut posted = Posted::default();
        posted.inspect(queue.clone());
        for number in 0..4 {
            posted.sending(number);
        }
        (0..3).for_each(|number| posted.confirmed(number, 10 + number));
        assert!(posted.inspect(queue.clone()).is_empty());
        posted.reported(0);
        assert!(posted.inspect(queue.clone()).is_empty());
        assert_eq!(posted.inspect(queue.clone()), [1]);
        assert_eq!(
            posted.inspect(QueueState { description: Some("another".into()), ..queue }),
            [2]
        );
        assert_eq!(posted.take_unconfirmed(), [3]);
    }
}
