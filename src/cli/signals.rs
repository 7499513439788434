//! Requests to stop: Ctrl-C, and the SIGTERM of service managers and batch schedulers.

use super::failure::Failure;

/// Catches the signals from now on, and ends when the first comes.
#[cfg(unix)]
pub fn stop_request() -> Result<impl Future<Output = ()> + Send + use<>, Failure> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut interrupt = signal(SignalKind::interrupt()).map_err(Failure::other)?;
    let mut terminate = signal(SignalKind::terminate()).map_err(Failure::other)?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

/// Catches Ctrl-C from now on, and ends when it comes.
#[cfg(windows)]
pub fn stop_request() -> Result<impl Future<Output = ()> + Send + use<>, Failure> {
    let mut interrupt = tokio::signal::windows::ctrl_c().map_err(Failure::other)?;
    Ok(async move {
        interrupt.recv().await;
    })
}
