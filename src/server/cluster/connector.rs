//! Makes the connection to the broker, and makes it again for as long as anybody holds it.

use std::error::Error as _;
use std::fmt::Display;
use std::io;
use std::time::{Duration, Instant};

use async_nats::{Client, ConnectError, ConnectErrorKind, Event, ServerError, rustls};
use tokio::sync::{mpsc, watch};

use super::queues::{Queues, is_harmful_denial};
use super::{BrokerError, Settings};

/// The pause after a connection or a session has failed.
pub const RETRY_PERIOD: Duration = Duration::from_millis(500);
/// A broker that vanishes without a word is noticed after three of these.
const PING_PERIOD: Duration = Duration::from_secs(10);
/// The longest pause between the client's tries to connect again.
pub const MAX_RECONNECT_PAUSE: Duration = Duration::from_secs(2);
/// A connection that has been denied something is made anew after this. Only that shows whether
/// its permissions have been mended.
const DENIAL_TIME: Duration = Duration::from_secs(15);

/// The state of the connection.
#[derive(Clone)]
pub enum Link {
    Untried,
    Up(Client),
    Down(BrokerError),
}

/// What has happened to the latest connection.
#[derive(Default)]
pub struct LinkHistory {
    pub connected_at: Option<Instant>,
    /// Whether there was a connection before this one.
    pub is_reconnection: bool,
    /// The first harmful thing that the broker's permissions have denied it.
    pub denial: Option<BrokerError>,
}

/// The background task of a `Broker`, which it tells of the connection through two channels.
pub struct Connector {
    pub settings: Settings,
    pub queues: Queues,
    pub link: watch::Sender<Link>,
    pub history: watch::Sender<LinkHistory>,
}

impl Connector {
    /// Ends when the last clone of its `Broker` is dropped.
    pub async fn keep_connected(self) {
        let keep_trying = async {
            loop {
                match connect(&self.settings).await {
                    Ok(connection) => self.follow(connection).await,
                    Err(error) => self.go_down(error),
                }
                tokio::time::sleep(RETRY_PERIOD).await;
            }
        };
        tokio::select! {
            () = keep_trying => {}
            () = self.link.closed() => {}
        }
    }

    /// Keeps the link up to date with a client's events, until the client closes for good.
    async fn follow(&self, BrokerConnection { client, mut events }: BrokerConnection) {
        while let Some(event) = events.recv().await {
            let is_up = matches!(*self.link.borrow(), Link::Up(_));
            match event {
                Event::Connected => self.go_up(&client),
                Event::Disconnected => self.note_loss("the connection broke"),
                Event::ClientError(error) if !is_up => self.note_loss(error),
                Event::ServerError(ServerError::Other(text)) if is_harmful_denial(&text) => {
                    self.note_denial(&client, self.queues.denial(&text));
                }
                Event::Closed => break,
                other => tracing::warn!("from the broker: {other}"),
            }
        }
        self.note_loss("the connection closed");
    }

    fn go_up(&self, client: &Client) {
        let address = &self.settings.address;
        tracing::info!(%address, "connected to the broker");
        let is_reconnection = self.history.borrow().connected_at.is_some();
        let connected_at = Some(Instant::now());
        self.history.send_replace(LinkHistory { connected_at, is_reconnection, denial: None });
        self.link.send_replace(Link::Up(client.clone()));
    }

    /// An error that repeats at each try is logged once.
    fn go_down(&self, error: BrokerError) {
        if !matches!(&*self.link.borrow(), Link::Down(known) if *known == error) {
            tracing::warn!("{error}");
        }
        self.link.send_replace(Link::Down(error));
    }

    fn note_loss(&self, cause: impl Display) {
        let address = &self.settings.address;
        self.go_down(BrokerError::new(format_args!("lost the broker at {address}: {cause}")));
    }

    /// Keeps a connection's first denial, and has the connection made anew after `DENIAL_TIME`.
    fn note_denial(&self, client: &Client, denial: BrokerError) {
        if self.history.borrow().denial.is_some() {
            return;
        }
        tracing::error!("{denial}");
        self.history.send_modify(|history| history.denial = Some(denial));
        let client = client.clone();
        tokio::spawn(async move {
            tokio::time::sleep(DENIAL_TIME).await;
            let _ = client.force_reconnect().await;
        });
    }
}

/// A client that has connected, and the news of its connection from then on.
struct BrokerConnection {
    client: Client,
    events: mpsc::UnboundedReceiver<Event>,
}

/// Makes a client's first connection, here where its error is seen. After that the client
/// reconnects by itself.
async fn connect(settings: &Settings) -> Result<BrokerConnection, BrokerError> {
    let (sender, events) = mpsc::unbounded_channel();
    let options = settings.connect_options().map_err(BrokerError::new)?;
    let options = options
        .name("nqueens")
        .ping_interval(PING_PERIOD)
        .reconnect_delay_callback(|attempts| {
            MAX_RECONNECT_PAUSE / 16 * (attempts.clamp(1, 17) as u32 - 1)
        })
        .event_callback(move |event| {
            let _ = sender.send(event);
            std::future::ready(())
        });
    let client = options.connect(&settings.address.0[..]).await.map_err(|error| BrokerError {
        cause: format!("cannot connect to the broker at {}: {error}", settings.address),
        is_rejection: is_rejection(&error),
    })?;
    Ok(BrokerConnection { client, events })
}

/// Whether `error` is the fault of the settings, and not of a broker that is away.
fn is_rejection(error: &ConnectError) -> bool {
    use ConnectErrorKind::{Authentication, AuthorizationViolation, Configuration, Tls};
    // A failed handshake comes as an error of input and output.
    let inner = error.source().and_then(|cause| cause.downcast_ref::<io::Error>()?.get_ref());
    inner.is_some_and(|cause| cause.is::<rustls::Error>())
        || matches!(error.kind(), Authentication | AuthorizationViolation | Configuration | Tls)
}
