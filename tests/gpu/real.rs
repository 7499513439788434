//! Whole counts on a real GPU, against the published ones.

use crate::stand_in::count_and_kernel;
use crate::support::problems::total;
use crate::support::{Home, Process, Ran};

async fn run_with_gpus(arguments: &str) -> Ran {
    let home = Home::new();
    let mut command = home.command(arguments);
    match std::env::var_os("CUDA_VISIBLE_DEVICES") {
        Some(devices) => command.env("CUDA_VISIBLE_DEVICES", devices),
        None => command.env_remove("CUDA_VISIBLE_DEVICES"),
    };
    Process::run(&mut command).await
}

#[tokio::test]
#[ignore = "needs a real GPU"]
async fn both_routes_on_a_gpu_give_the_published_counts() {
    for n in 17..=21 {
        let ran = run_with_gpus(&format!("count {n} --kernel cuda --double-check --json")).await;
        assert_eq!(count_and_kernel(ran), (total(n), "cuda".into()));
    }
}

#[tokio::test]
#[ignore = "needs a real GPU"]
async fn a_long_count_shares_its_units_between_a_gpu_and_the_cpu() {
    let (count, kernel) = count_and_kernel(run_with_gpus("count 22 --threads 8 --json").await);
    assert!(count == total(22) && kernel.contains("cuda"), "{count} on {kernel}");
}

#[tokio::test]
#[ignore = "needs a real GPU"]
async fn the_signature_of_bench_is_the_same_on_a_gpu() {
    let on_gpu = run_with_gpus("bench --kernel cuda --json").await.json().remove(0);
    assert_eq!(on_gpu["colours"]["signature"], "c12285b80543f3e0");
}
