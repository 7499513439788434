use std::sync::atomic::AtomicUsize;
use std::time::Duration;

use futures::future::join_all;

use super::queue::{Queue, Room, Waiting};
use super::*;
use crate::values::Reason;

fn pool(threads: usize) -> Pool {
    Pool::new(threads.try_into().unwrap())
}

/// Starts a task that runs until it is dropped. The receiver hears when it has ended.
async fn endless(share: &Share, load: Load) -> (Task<()>, oneshot::Receiver<()>) {
    let ((began, has_begun), (ended, has_ended)) = (oneshot::channel(), oneshot::channel());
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
    let _long = endless(&pool.share(Client::LOCAL), Load::Heavy).await;
    assert_eq!(pool.share(Client::LOCAL).spawn(Load::Light, |_| 7).await.unwrap(), 7);
}

#[tokio::test]
async fn more_long_tasks_of_one_client_than_there_are_threads_leave_one_for_another() {
    let pool = pool(1);
    let ((turns, mut has_run), greedy) = (tokio::sync::mpsc::unbounded_channel(), Client::LOCAL);
    let long = |_| {
        let turns = turns.clone();
        pool.share(greedy).spawn(Load::Light, move |turn| {
            while turn.proceed() && turn.time_run() < Duration::from_millis(5) {}
            let _ = turns.send(());
            while turn.proceed() {}
        })
    };
    let _long = Vec::from_iter((0..500).map(long));
    // By a task's third slice, the others have had their chance to begin.
    has_run.recv().await;
    let short = pool.share(Client::known_by("other")).spawn(Load::Light, |_| 7);
    assert_eq!(tokio::time::timeout(Duration::from_secs(120), short).await.unwrap().unwrap(), 7);
}

#[tokio::test]
async fn a_busy_client_does_not_keep_another_waiting_for_the_slot_of_a_background_task() {
    let pool = pool(1);
    let (background, _) = endless(&pool.background_share(), Load::Heavy).await;
    let _busy = endless(&pool.share(Client::LOCAL), Load::Light).await;
    // It is parked by now, and ends at its next turn.
    drop(background);
    let heavy = pool.share(Client::known_by("other")).spawn(Load::Heavy, |_| 7);
    assert_eq!(tokio::time::timeout(Duration::from_secs(120), heavy).await.unwrap().unwrap(), 7);
}

#[tokio::test]
async fn dropping_a_task_stops_it() {
    let pool = pool(1);
    let (task, has_ended) = endless(&pool.share(Client::LOCAL), Load::Light).await;
    drop(task);
    assert_eq!(has_ended.await, Ok(()));
}

#[tokio::test]
async fn a_panic_fails_its_own_task_alone() {
    let pool = pool(1);
    let share = pool.share(Client::LOCAL);
    let panicked: Result<(), _> = share.spawn(Load::Heavy, |_| panic!("on purpose")).await;
    assert_eq!(panicked.unwrap_err().reason, Reason::Internal);
    assert_eq!(share.spawn(Load::Heavy, |_| 7).await.unwrap(), 7);
}

#[tokio::test]
async fn no_more_heavy_tasks_are_in_progress_than_threads() {
    let pool = pool(2);
    let in_progress = Arc::new(AtomicUsize::new(0));
    let tasks = (0..8).map(|_| {
        let in_progress = in_progress.clone();
        pool.share(Client::LOCAL).spawn(Load::Heavy, move |turn| {
            let with_this = in_progress.fetch_add(1, Ordering::SeqCst) + 1;
            while turn.proceed() && turn.time_run() < Duration::from_millis(10) {}
            in_progress.fetch_sub(1, Ordering::SeqCst);
            with_this
        })
    });
    assert!(join_all(tasks).await.into_iter().all(|with_this| with_this.unwrap() <= 2));
}

/// Plays 1,200 turns of 1 ms among requests that always have work, and counts those of each.
fn turns_taken(clients: &[Option<Client>]) -> Vec<u32> {
    let work = |account| Work {
        account,
        load: Load::Light,
        abandoned: Arc::default(),
        run: Box::new(|_| ()),
    };
    let mut queue = Queue::default();
    (0..).zip(clients).for_each(|(request, &client)| queue.push(work(Account { client, request })));
    let mut turns = vec![0; clients.len()];
    for _ in 0..1200 {
        let Some(Waiting::New(Work { account, .. })) =
            queue.pop(Room { threads: 100, heavy: true })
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
    let (one, other) = (Some(Client::LOCAL), Some(Client::known_by("other")));
    assert_eq!(turns_taken(&[one, one, one, other]), [200, 200, 200, 600]);
}

#[test]
fn background_work_gets_only_the_time_that_no_client_wants() {
    assert_eq!(turns_taken(&[None, Some(Client::LOCAL)]), [0, 1200]);
    assert_eq!(turns_taken(&[None, None]), [600, 600]);
}
