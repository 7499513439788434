//! Whatever goes wrong on a GPU, the log says so and the count is right.

use crate::stand_in::{BOARD_COUNT, count_and_kernel, home_with_board, self_test_batches};
use crate::support::sizes::LONG_N;
use crate::support::{Home, seals};

/// Counts the board on a GPU that passes its self-test. The log must have `message` once.
async fn falls_back_to_the_cpu(settings: &str, message: &str) {
    let settings = format!("{settings} SOUND_BATCHES={}", self_test_batches().await);
    let count = "count board --kernel cuda --double-check --json";
    let ran = home_with_board().run_on_stand_in(&settings, count).await;
    assert_eq!(ran.stderr.matches(message).count(), 1, "{ran:?}");
    let (count, kernel) = count_and_kernel(ran);
    assert!(count == BOARD_COUNT && !kernel.contains("cuda"), "{count} on {kernel}");
}

#[tokio::test]
#[ignore = "needs a C++ compiler"]
async fn after_a_device_error_the_cpu_counts() {
    falls_back_to_the_cpu("FAULT=breaks", "this GPU will not be used again").await;
}

#[tokio::test]
#[ignore = "needs a C++ compiler"]
async fn without_memory_on_the_gpu_the_cpu_counts() {
    falls_back_to_the_cpu("FAULT=runs-out-of-memory", "too little free memory").await;
}

#[tokio::test]
#[ignore = "needs a C++ compiler"]
async fn a_board_that_is_too_wide_for_the_gpu_is_left_to_the_cpu() {
    let home = Home::new();
    let part = "part 24 --index 9 --of 4000000000";
    home.run(&format!("{part} --out cpu")).await.ok();
    let on_gpu = format!("{part} --kernel cuda --out gpu");
    home.run_on_stand_in("SHARED_BYTES=10000", &on_gpu).await.says(0, "bytes of shared memory");
    let record = |file| seals::values(&home.read(file)).remove(1);
    assert_eq!(record("gpu")["value"], record("cpu")["value"]);
    assert_eq!(record("gpu")["witnesses"], record("cpu")["witnesses"]);
}

#[tokio::test]
#[ignore = "needs a C++ compiler"]
async fn a_gpu_that_fails_its_self_test_is_refused_if_named_and_else_passed_over() {
    let home = Home::new();
    for sound_batches in [0, self_test_batches().await - 1] {
        let settings = format!("FAULT=miscounts SOUND_BATCHES={sound_batches}");
        home.run_on_stand_in(&settings, "count 8 --kernel cuda")
            .await
            .says(2, "failed its self-test");
    }
    let count = home.start_on_stand_in("FAULT=miscounts", &format!("count {LONG_N}"));
    count.logged("failed its self-test; the CPU counts alone").await;
}

#[tokio::test]
#[ignore = "needs a C++ compiler"]
async fn a_sound_gpu_counts_beside_one_that_fails_its_self_test() {
    let count = "count board --kernel cuda --json";
    let ran = home_with_board().run_on_stand_in("GPUS=2 FAULT=miscounts", count).await;
    assert!(ran.stderr.contains("this GPU will not be used"), "{ran:?}");
    assert_eq!(count_and_kernel(ran), (BOARD_COUNT.into(), "cuda".into()));
}

#[tokio::test]
#[ignore = "needs a C++ compiler"]
async fn an_audit_on_the_cpu_catches_a_gpu_that_miscounts_after_its_self_test() {
    let home = home_with_board();
    let settings = format!("FAULT=miscounts SOUND_BATCHES={}", self_test_batches().await);
    home.run_on_stand_in(&settings, "part board --index 0 --of 1 --kernel cuda --out p").await.ok();
    let audit = home.run("audit p --kernel portable --json").await;
    let report: serde_json::Value = serde_json::from_str(&audit.says(3, "")).unwrap();
    assert_eq!(report["disagreements"].as_array().unwrap().len(), 1, "{report}");
}
