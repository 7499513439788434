//! A GPU's units are the CPU's, so the two can share a count and check each other.

use crate::stand_in::{BOARD_COUNT, count_and_kernel, home_with_board, self_test_batches};
use crate::support::Home;
use crate::support::broker::{Broker, hear, subscribe};
use crate::support::problems::total;
use crate::support::wire::Status;

#[tokio::test]
#[ignore = "needs a C++ compiler"]
async fn parts_from_several_gpus_and_from_the_cpu_merge() {
    let home = Home::new();
    let files = home.parts("17", 8).await;
    std::fs::remove_file(home.path("p3")).unwrap();
    let part = "part 17 --index 3 --of 8 --out p3 --kernel cuda --threads 6";
    let ran = home.run_on_stand_in("GPUS=2", part).await;
    for gpu in 0..2 {
        let batches = ran.stderr.matches(&format!("GPU {gpu} ran a batch")).count();
        assert!(batches > self_test_batches().await, "GPU {gpu} took no unit");
    }
    ran.ok();
    assert!(home.read("p3").contains(r#""kernel":"cuda""#));
    assert_eq!(home.run(&format!("merge {files}")).await.ok().trim(), total(17));
}

#[tokio::test]
#[ignore = "needs a C++ compiler"]
async fn an_interrupted_count_keeps_the_gpus_units_and_goes_on_with_the_cpu() {
    let home = Home::new();
    let count = home.start_on_stand_in("", "count 17 --kernel cuda --threads 1");
    count.logged_times("ran a batch", self_test_batches().await + 2).await;
    count.signal("INT").await;
    count.finish().await.says(1, "interrupted");
    let resumed = home.run("count 17 --kernel portable --json").await;
    assert_eq!(count_and_kernel(resumed), (total(17), "cuda+portable".into()));
}

#[tokio::test]
#[ignore = "needs nats-server and a C++ compiler"]
async fn a_double_check_puts_a_worker_with_a_gpu_against_one_without() {
    let broker = Broker::start().await;
    let home = home_with_board();
    let server = broker.serve(&home, "").await;
    let client = async_nats::connect(broker.url()).await.unwrap();
    let mut greetings = subscribe(&client, "nqueens.status").await;
    let worker = format!("worker --nats {} --name ada --kernel cuda", broker.url());
    let _ada = home.start_on_stand_in("", &worker);
    hear(&mut greetings, |status: &Status| status.kernel == "cuda" && status.threads > 0).await;
    let _bob = broker.worker("bob").await;

    let start = format!("job start board --double-check --server {}", server.address);
    let id = home.run(&start).await.ok();
    assert_eq!(server.finished(id.trim()).await.count, BOARD_COUNT);
    for record in server.records(id.trim()).await {
        let on_gpu = record.witnesses.iter().filter(|witness| witness.kernel == "cuda");
        assert_eq!((on_gpu.count(), record.witnesses.len()), (1, 2), "{record:?}");
    }
}
