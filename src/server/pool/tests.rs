//! The pool's promises: fair turns, a kept budget, and tasks that stop or fail alone.

use std::sync::atomic::AtomicUsize;
use std::time::Duration;

use futures::future::join_all;
use tokio::sync::oneshot;

use super::memory::Memory;
use super::queue::{NewTask, Queue, Room, Waiting};
use super::*;
use crate::server::values::{Client, Reason};

const BUDGET: Budget = Budget { bytes: 1 << 30, is_shared: true };
const LARGE: Load = Load::UpTo(usize::MAX);

fn pool(threads: usize) -> Pool {
    Pool::new(threads.try_into().unwrap(), BUDGET)
}

fn other() -> Caller {
    Caller::new(Client::known_by("other"))
}

/// Starts a task that runs until it is dropped. The receiver hears when it has ended.
async fn endless(share: &Share, load: Load) -> (Task<()>, oneshot::Receiver<()>) {
    let (began, has_begun) = oneshot::channel();
    let (ended, has_ended) = oneshot::channel();
    let task = share.spawn(load, |turn| {
        began.send(()).unwrap();
        while turn.proceed() {}
        let _ = ended.send(());
    });
    has_begun.await.unwrap();
    (task, has_ended)
}

#[tokio::test]
async fn a_short_task_does_not_wait_for_the_end_of_a_long_one() {
    let pool = pool(1);
    let _long = endless(&pool.share(&Caller::local()), LARGE).await;
    assert_eq!(pool.share(&Caller::local()).spawn(Load::Small, |_| 7).await.unwrap(), 7);
}

#[tokio::test]
async fn more_long_tasks_of_one_client_than_there_are_threads_leave_one_for_another() {
    let pool = pool(1);
    let (turns, mut has_run) = tokio::sync::mpsc::unbounded_channel();
    let greedy = Caller::local();
    let long = |_| {
        let turns = turns.clone();
        pool.share(&greedy).spawn(Load::Small, move |turn| {
            while turn.proceed() && turn.time_run() < Duration::from_millis(5) {}
            let _ = turns.send(());
            while turn.proceed() {}
        })
    };
    let _long = Vec::from_iter((0..500).map(long));
    // By a task's third slice, the others have had their chance to begin.
    has_run.recv().await;
    let short = pool.share(&other()).spawn(Load::Small, |_| 7);
    assert_eq!(tokio::time::timeout(Duration::from_secs(120), short).await.unwrap().unwrap(), 7);
}

#[tokio::test]
async fn a_large_task_does_not_wait_for_the_end_of_a_job_or_of_another_clients() {
    let pool = pool(1);
    let _job = endless(&pool.background_share(), LARGE).await;
    let _other = endless(&pool.share(&Caller::local()), LARGE).await;
    let large = pool.share(&other()).spawn(LARGE, |turn| turn.granted());
    let granted = tokio::time::timeout(Duration::from_secs(120), large).await.unwrap().unwrap();
    assert_eq!(granted, BUDGET.bytes / 64 * 3);
}

#[tokio::test]
async fn a_reservation_waits_until_another_is_given_back() {
    let pool = pool(1);
    let share = pool.share(&Caller::local());
    let bytes = BUDGET.bytes / 2;
    let mut first = share.reserve(bytes).await.unwrap().unwrap();
    let other = pool.share(&Caller::local());
    let mut second = std::pin::pin!(other.reserve(bytes));
    assert!(futures::poll!(&mut second).is_pending());
    // A later task of another request has had its turn, so the second would have had one too.
    pool.share(&Caller::local()).spawn(Load::Small, |_| ()).await.unwrap();
    assert!(futures::poll!(&mut second).is_pending());
    first.shrink_to(1);
    assert!(second.await.unwrap().is_some());
}

#[tokio::test]
async fn dropping_a_task_stops_it() {
    let pool = pool(1);
    let (task, has_ended) = endless(&pool.share(&Caller::local()), Load::Small).await;
    drop(task);
    assert_eq!(has_ended.await, Ok(()));
}

#[tokio::test]
async fn a_panic_fails_its_own_task_alone() {
    let pool = pool(1);
    let share = pool.share(&Caller::local());
    let panicked: Result<(), _> = share.spawn(LARGE, |_| panic!("on purpose")).await;
    assert_eq!(panicked.unwrap_err().reason, Reason::Internal);
    assert_eq!(share.spawn(LARGE, |_| 7).await.unwrap(), 7);
}

#[tokio::test]
async fn the_tasks_in_progress_keep_within_the_budget() {
    let pool = pool(2);
    let in_use = Arc::new(AtomicUsize::new(0));
    let tasks = (0..32).map(|index| {
        let in_use = in_use.clone();
        pool.share(&Caller::new(Client::known_by(index % 3))).spawn(LARGE, move |turn| {
            let with_this = in_use.fetch_add(turn.granted(), Ordering::SeqCst) + turn.granted();
            while turn.proceed() && turn.time_run() < Duration::from_millis(5) {}
            in_use.fetch_sub(turn.granted(), Ordering::SeqCst);
            with_this
        })
    });
    assert!(join_all(tasks).await.into_iter().all(|with_this| with_this.unwrap() <= BUDGET.bytes));
}

/// Plays 1,200 turns of 1 ms among requests that always have work, and counts those of each.
fn turns_taken(clients: &[Option<Client>]) -> Vec<u32> {
    let work = |account| NewTask {
        account,
        caller: None,
        load: Load::Small,
        abandoned: Arc::default(),
        run: Box::new(|_| ()),
    };
    let mut queue = Queue::default();
    for (request, &client) in (0..).zip(clients) {
        queue.push(work(Account { client, request }));
    }
    let mut turns = vec![0; clients.len()];
    for _ in 0..1200 {
        let Some(Waiting::New { task: NewTask { account, .. }, .. }) =
            queue.pop(Room { threads: 100, memory: &Memory::new(BUDGET, 1) })
        else {
            panic!("there is always new work");
        };
        turns[account.request as usize] += 1;
        queue.push(work(account));
        queue.finish(account, Duration::from_millis(1));
    }
    turns
}

#[test]
fn time_is_shared_first_among_clients_and_then_among_their_requests() {
    let one = Some(Client::LOCAL);
    let other = Some(Client::known_by("other"));
    assert_eq!(turns_taken(&[one, one, one, other]), [200, 200, 200, 600]);
}

#[test]
fn background_work_gets_only_the_time_that_no_client_wants() {
    assert_eq!(turns_taken(&[None, Some(Client::LOCAL)]), [0, 1200]);
    assert_eq!(turns_taken(&[None, None]), [600, 600]);
}

#[tokio::test]
async fn a_task_gets_as_much_beside_loans_and_the_largest_is_recalled_to_make_room() {
    const MIB: usize = 1 << 20;
    let pool = pool(1);
    let small = pool.lend(100 * MIB, "small").unwrap();
    let large = pool.lend(400 * MIB, "large").unwrap();
    assert!(pool.lend(100 * MIB, "past half the budget").is_none());

    let share = pool.share(&Caller::local());
    share.spawn(Load::UpTo(500 * MIB), |_| ()).await.unwrap();
    assert_eq!(large.value().upgrade().as_deref(), Some(&"large"));
    assert_eq!(share.spawn(LARGE, |turn| turn.granted()).await.unwrap(), 768 * MIB);
    assert!(large.value().upgrade().is_none());
    assert_eq!(small.value().upgrade().as_deref(), Some(&"small"));
}

#[test]
fn a_loan_that_is_dropped_frees_its_value_and_its_memory() {
    let pool = pool(1);
    let value = pool.lend(BUDGET.bytes / 2, 1).unwrap().value().clone();
    assert!(value.upgrade().is_none() && pool.lend(BUDGET.bytes / 2, 2).is_some());
}
