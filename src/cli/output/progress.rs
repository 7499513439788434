//! Shows how far a count has come: a bar on a terminal, and a line a minute in a log.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use tokio::sync::watch;

use super::note;
use crate::server::grpc::proto::Progress;
use crate::server::values;

const LOG_INTERVAL: Duration = Duration::from_secs(60);

/// Shows a count's progress in units. It shows nothing until the first update, and clears its bar
/// when it is dropped.
pub struct Meter {
    bar: Option<ProgressBar>,
    last_logged: Instant,
}

impl Meter {
    pub fn new() -> Self {
        Self { bar: None, last_logged: Instant::now() }
    }

    pub fn update(&mut self, progress: &Progress) {
        if progress.units_total == 0 {
            return;
        }
        if io::stderr().is_terminal() {
            let bar = self.bar.get_or_insert_with(|| {
                ProgressBar::new(progress.units_total).with_style(style("{wide_bar} {msg}"))
            });
            bar.set_position(progress.units_done);
            bar.set_message(describe(progress));
        } else if self.last_logged.elapsed() >= LOG_INTERVAL {
            self.last_logged = Instant::now();
            note(describe(progress));
        }
    }
}

/// Shows progress that comes in words.
pub struct Activity {
    spinner: Option<ProgressBar>,
    last_logged: Option<Instant>,
}

impl Activity {
    pub fn new() -> Self {
        Self { spinner: None, last_logged: None }
    }

    /// Shows `words`. If they are empty, results come next, so it clears a line in their way.
    pub fn update(&mut self, words: &str) {
        if words.is_empty() {
            if self.spinner.is_some() && io::stdout().is_terminal() {
                self.spinner = None;
            }
        } else if io::stderr().is_terminal() {
            self.spinner
                .get_or_insert_with(|| spinner("{spinner} {wide_msg}"))
                .set_message(words.to_owned());
        } else if self.last_logged.is_none_or(|last| last.elapsed() >= LOG_INTERVAL / 2) {
            self.last_logged = Some(Instant::now());
            note(words);
        }
    }
}

/// Awaits `work` of this process, and shows the progress that it sends.
pub async fn metered<Work: Future>(
    work: impl FnOnce(watch::Sender<values::Progress>) -> Work,
) -> Work::Output {
    let (sender, mut updates) = watch::channel(values::Progress::default());
    let mut meter = Meter::new();
    let show = async {
        while updates.changed().await.is_ok() {
            let progress = *updates.borrow_and_update();
            meter.update(&progress.into());
        }
        std::future::pending().await
    };
    tokio::select! {
        outcome = work(sender) => outcome,
        never = show => never,
    }
}

/// The share that is done. It is rounded down, so that 100% means all.
pub fn percentage(progress: &Progress) -> String {
    let Progress { units_done, units_total, units_in_progress, .. } = *progress;
    let done = units_done as f64 + units_in_progress;
    let tenths = (done * 1000.0 / units_total.max(1) as f64) as u64;
    let tenths = tenths.min(if units_done < units_total { 999 } else { 1000 });
    format!("{}.{}%", tenths / 10, tenths % 10)
}

/// One line with the share that is done, and the speed and the time left if they are known.
pub fn describe(progress: &Progress) -> String {
    let Progress { units_done, units_total, units_per_second, time_left, .. } = *progress;
    let mut text = format!("{}, {units_done} of {units_total} units", percentage(progress));
    if let Some(Ok(left)) = time_left.filter(|_| units_done < units_total).map(Duration::try_from) {
        text += &format!(", {units_per_second:.2} a second, {} left", HumanDuration(left));
    }
    text
}

/// A line that shows activity on a terminal until it is dropped.
pub fn spinner(template: &str) -> ProgressBar {
    let spinner = ProgressBar::new_spinner().with_style(style(template));
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(Duration::from_millis(100));
    }
    spinner
}

/// Awaits `work`, with a spinner if it takes more than a moment.
pub async fn while_waiting<T>(activity: &str, work: impl Future<Output = T>) -> T {
    let mut work = std::pin::pin!(work);
    if let Ok(outcome) = tokio::time::timeout(Duration::from_millis(500), &mut work).await {
        return outcome;
    }
    let _spinner = spinner(&format!("{{spinner}} {activity}, {{elapsed}}"));
    work.await
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("templates are the program's own")
}
