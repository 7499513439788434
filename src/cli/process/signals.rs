//! Signals to the process. Ctrl-C asks it to stop, as do the SIGTERM or SIGUSR1 of service managers
//! and batch schedulers. SIGHUP asks a server to read its files again.

use futures::{Stream, stream};

use crate::cli::failure::Failure;

/// Catches the signals to stop from now on. The future ends when the first comes.
#[cfg(unix)]
pub fn stop_request() -> Result<impl Future<Output = ()> + Send + use<>, Failure> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut interrupt = signal(SignalKind::interrupt()).map_err(Failure::other)?;
    let mut terminate = signal(SignalKind::terminate()).map_err(Failure::other)?;
    let mut warning = signal(SignalKind::user_defined1()).map_err(Failure::other)?;
    Ok(async move {
        tokio::select! {
            _ = warning.recv() => {}
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

/// Catches Ctrl-C, Ctrl-Break and the closing of the console from now on. The future ends when the
/// first comes. Only a service hears of a shutdown.
#[cfg(windows)]
pub fn stop_request() -> Result<impl Future<Output = ()> + Send + use<>, Failure> {
    use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close, ctrl_shutdown};

    let mut interrupt = ctrl_c().map_err(Failure::other)?;
    let mut terminate = ctrl_break().map_err(Failure::other)?;
    let mut close = ctrl_close().map_err(Failure::other)?;
    let mut shutdown = ctrl_shutdown().map_err(Failure::other)?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            _ = close.recv() => {}
            _ = shutdown.recv() => {}
        }
        // Windows ends the process at once if nobody listens for these.
        std::mem::forget((close, shutdown));
    })
}

/// Waits for the end of standard input. A pipe ends with the last process that can write to it,
/// however that process ends.
pub async fn end_of_stdin() {
    let drain = || std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
    // Input that cannot be read has ended too.
    let _ = tokio::task::spawn_blocking(drain).await;
}

/// Catches SIGHUP from now on, and yields once for each.
#[cfg(unix)]
pub fn reload_requests() -> Result<impl Stream<Item = ()> + use<>, Failure> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut hangups = signal(SignalKind::hangup()).map_err(Failure::other)?;
    Ok(stream::poll_fn(move |context| hangups.poll_recv(context)))
}

#[cfg(windows)]
pub fn reload_requests() -> Result<impl Stream<Item = ()> + use<>, Failure> {
    Ok(stream::empty())
}
