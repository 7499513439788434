//! When a GPU is used, and when it is left alone.

use crate::stand_in::{BOARD_COUNT, count_and_kernel, home_with_board, self_test_batches};
use crate::support::Home;
use crate::support::problems::total;
use crate::support::sizes::LONG_N;

#[tokio::test]
async fn naming_the_kernel_without_a_gpu_is_an_error_that_says_so() {
    // A home hides any real GPU.
    let ran = Home::new().run("count 8 --kernel cuda").await;
    assert!(
        ran.stderr.contains("no NVIDIA driver") || ran.stderr.contains("finds no GPU"),
        "{ran:?}"
    );
    ran.says(2, "the cuda kernel cannot run");
}

#[tokio::test]
#[ignore = "needs a C++ compiler"]
async fn a_named_gpu_counts_by_colours_and_leaves_the_rest_to_the_cpu() {
    let home = home_with_board();
    let by_halves = home.run("count board --plan-version 1 --json").await;
    assert_eq!(count_and_kernel(by_halves).0, BOARD_COUNT);

    let by_colours = home.run_on_stand_in("", "count board --recompute --kernel cuda --json").await;
    assert_eq!(count_and_kernel(by_colours).0, BOARD_COUNT);
    let fresh = home_with_board().run_on_stand_in("", "count board --kernel cuda --json").await;
    assert_eq!(count_and_kernel(fresh), (BOARD_COUNT.into(), "cuda".into()));

    let (count, kernel) =
        count_and_kernel(home.run_on_stand_in("", "count 15 --kernel cuda --json").await);
    assert!(count == total(15) && !kernel.contains("cuda"), "{count} on {kernel}");
}

#[tokio::test]
#[ignore = "needs a C++ compiler"]
async fn a_short_count_never_starts_the_driver() {
    let ran = Home::new().run_on_stand_in("", "count 17").await;
    assert_eq!((ran.stderr.as_str(), ran.stdout.trim()), ("", &*total(17)));
}

#[tokio::test]
#[ignore = "needs a C++ compiler"]
async fn a_long_count_starts_the_gpu_and_gives_it_work() {
    // The stand-in would take minutes for a batch of this count, so it refuses the first.
    let settings = format!("FAULT=breaks SOUND_BATCHES={}", self_test_batches().await);
    let count = Home::new().start_on_stand_in(&settings, &format!("count {LONG_N}"));
    count.logged("this GPU will not be used again").await;
}

#[tokio::test]
#[ignore = "needs a C++ compiler"]
async fn naming_a_kernel_of_the_cpu_keeps_the_driver_closed() {
    let part = format!("part {LONG_N} --index 9 --of 1000 --kernel portable --out p");
    let ran = Home::new().run_on_stand_in("", &part).await;
    assert!(!ran.stderr.contains("stand-in"), "{ran:?}");
    ran.ok();
}

#[tokio::test]
#[ignore = "needs a C++ compiler"]
async fn an_estimate_times_a_named_gpu_and_gives_the_same_count() {
    let home = home_with_board();
    let on_cpu = home.run("estimate board --json").await.json().remove(0);
    let ran = home.run_on_stand_in("", "estimate board --kernel cuda --json").await;
    assert!(ran.stderr.matches("ran a batch").count() > self_test_batches().await);
    let on_gpu = ran.json().remove(0);
    assert_eq!((&on_gpu["kernel"], &on_gpu["count"]), (&"cuda".into(), &on_cpu["count"]));
}
