//! Creates and purges streams, in the way that the broker at hand needs.

use std::time::Duration;

use async_nats::jetstream::context::{CreateStreamError, CreateStreamErrorKind};
use async_nats::jetstream::stream::{
    Config, DiscardPolicy, RawMessageErrorKind, RetentionPolicy, Stream,
};
use async_nats::jetstream::{Context, ErrorCode};

use super::BrokerError;
use crate::server::values::AttemptId;

/// What a server that never came back has left is removed after this.
pub const RETENTION: Duration = Duration::from_secs(7 * 86_400);
/// The fewest replicas that outlast the loss of one member of a NATS cluster.
const REPLICAS: usize = 3;
/// The size of a stream in an account that requires a limit. It holds the largest window of tasks
/// twice over.
const MAX_BYTES: i64 = 64 << 20;

/// The stream, which is created if need be. In a NATS cluster it is given replicas.
pub async fn open(broker: &Context, name: String, subject: String) -> Result<Stream, BrokerError> {
    let is_cluster = broker.client().server_info().cluster.is_some();
    let mut config = Config {
        name,
        // A random description tells this stream from one that takes its place when the broker's
        // store is lost.
        description: Some(format!("nqueens {}", AttemptId::random())),
        subjects: vec![subject],
        retention: RetentionPolicy::WorkQueue,
        max_age: RETENTION,
        num_replicas: if is_cluster { REPLICAS } else { 1 },
        ..Default::default()
    };
    let stream = loop {
        let error = match broker.get_or_create_stream(config.clone()).await {
            Ok(stream) => break stream,
            Err(error) => error,
        };
        match code_of(&error) {
            Some(ErrorCode::STREAM_MAX_BYTES_REQUIRED) if config.max_bytes != MAX_BYTES => {
                config.max_bytes = MAX_BYTES;
                config.discard = DiscardPolicy::New;
            }
            // Another server has just created it.
            Some(ErrorCode::STREAM_NAME_EXIST) => {}
            // The cluster may be small, or the account may allow no replicas.
            Some(_) if config.num_replicas > 1 => config.num_replicas = 1,
            _ => return Err(explain(&error, is_cluster)),
        }
    };
    if is_cluster && stream.cached_info().config.num_replicas == 1 {
        replicate(broker, &stream.cached_info().config).await;
    }
    Ok(stream)
}

/// Gives replicas to a stream that has only one, or warns that the broker refuses.
async fn replicate(broker: &Context, config: &Config) {
    if let Err(error) =
        broker.update_stream(Config { num_replicas: REPLICAS, ..config.clone() }).await
    {
        tracing::warn!(
            stream = config.name,
            "a stream has one replica, so jobs will wait if its member is lost. The broker \
             refuses it {REPLICAS}: {error}"
        );
    }
}

fn code_of(error: &CreateStreamError) -> Option<ErrorCode> {
    match error.kind() {
        CreateStreamErrorKind::JetStream(error) => Some(error.error_code()),
        _ => None,
    }
}

/// Why a stream could not be opened, with a hint where the likely cause is known.
fn explain(error: &CreateStreamError, is_cluster: bool) -> BrokerError {
    let hint = match (error.kind(), code_of(error)) {
        (CreateStreamErrorKind::JetStreamUnavailable, _) => " (does it run with --jetstream?)",
        (_, None | Some(ErrorCode::CLUSTER_NOT_AVAILABLE)) if is_cluster => {
            " (most members of its cluster must be up, and elect a leader)"
        }
        _ => "",
    };
    BrokerError::to(&format!("open a stream{hint}"))(error)
}

/// Removes the messages of `subject`, and no others.
pub async fn purge(
    broker: &Context,
    name: String,
    subject: String,
) -> Result<(), async_nats::Error> {
    let stream = broker.get_stream_no_info(name).await?;
    if broker.client().is_server_compatible(2, 9, 15) {
        stream.purge().filter(subject).await?;
        return Ok(());
    }
    // On an older broker, a purge makes consumers skip or repeat the messages of other subjects.
    let mut next = 1;
    loop {
        match stream.get_first_raw_message_by_subject(&subject, next).await {
            Ok(message) => {
                // It fails if a worker has just acknowledged the message, which also removes it.
                let _ = stream.delete_message(message.sequence).await;
                next = message.sequence + 1;
            }
            Err(error) if error.kind() == RawMessageErrorKind::NoMessageFound => return Ok(()),
            Err(error) => return Err(error.into()),
        }
    }
}
