//! The log, on standard error.

use std::io::{self, IsTerminal};

use tracing_subscriber::EnvFilter;
use tracing_subscriber::filter::LevelFilter;

use super::output;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

/// Starts the log. Servers say more than commands do, unless NQUEENS_LOG says otherwise.
pub fn start(format: Format, is_server: bool) {
    let default = if is_server { LevelFilter::INFO } else { LevelFilter::WARN };
    let filter = EnvFilter::builder().with_default_directive(default.into());
    let mut filter = filter.with_env_var("NQUEENS_LOG").from_env_lossy();
    // At low levels these log what they send and receive, which includes tokens.
    for directive in ["async_nats=off", "h2=off", "rustls=off"] {
        filter = filter.add_directive(directive.parse().expect("it is a directive"));
    }
    let log = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(io::stderr)
        // The subscriber would complain of a closed standard error there too, and so panic.
        .log_internal_errors(false);
    match format {
        Format::Text => log.with_ansi(output::wants_colour(io::stderr().is_terminal())).init(),
        Format::Json => {
            log.json().flatten_event(true).init();
            std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
        }
    }
}
