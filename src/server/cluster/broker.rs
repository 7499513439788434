//! The connection to the broker, which is tried again for as long as anybody holds it.

use std::convert::Infallible;
use std::error::Error as _;
use std::fmt::Display;
use std::io;
use std::time::{Duration, Instant};

use async_nats::{Client, ConnectError, ConnectErrorKind, Event, ServerError, rustls};
use tokio::sync::{mpsc, watch};

use super::queues::{Queues, is_harmful_denial};
use super::{BrokerError, Settings};
use crate::server::values::{Error, Reason};

const RETRY_PERIOD: Duration = Duration::from_millis(500);
/// A broker that vanishes without a word is noticed after three of these.
const PING_PERIOD: Duration = Duration::from_secs(10);
/// The longest pause between the client's tries to connect again.
pub const MAX_RECONNECT_PAUSE: Duration = Duration::from_secs(2);
/// A connection that has been denied something is made anew after this. Only that shows whether
/// its permissions have been mended.
const DENIAL_TIME: Duration = Duration::from_secs(15);

#[derive(Clone)]
enum Link {
    Untried,
    Up(Client),
    Down(BrokerError),
}

#[derive(Clone)]
pub struct Broker {
    link: watch::Receiver<Link>,
    history: watch::Receiver<History>,
    pub(super) queues: Queues,
}

/// What has happened to the present connection.
#[derive(Default)]
struct History {
    connected_at: Option<Instant>,
    is_reconnection: bool,
    denial: Option<BrokerError>,
}

impl Broker {
    /// Checks the settings, and connects in the background. Call it inside the runtime.
    pub fn connect(settings: &Settings) -> Result<Self, Error> {
        settings.connect_options().map_err(|fault| Reason::InvalidOption.because(fault))?;
        let queues = Queues::new(settings.namespace.clone());
        let (sender, link) = watch::channel(Link::Untried);
        let settings = settings.clone();
        let (recorder, history) = watch::channel(History::default());
        let subjects = queues.clone();
        tokio::spawn(async move {
            tokio::select! {
                () = keep_connected(&settings, &subjects, &sender, &recorder) => {}
                () = sender.closed() => {}
            }
        });
        Ok(Self { link, history, queues })
    }

    /// The client, if it is connected now.
    pub(super) fn client(&self) -> Option<Client> {
        match &*self.link.borrow() {
            Link::Up(client) => Some(client.clone()),
            _ => None,
        }
    }

    pub(super) fn connected_at(&self) -> Option<Instant> {
        self.history.borrow().connected_at
    }

    pub(super) fn has_reconnected(&self) -> bool {
        self.history.borrow().is_reconnection
    }

    /// What the broker's permissions keep this connection from doing. A request that they deny
    /// just gets no answer.
    pub(super) fn denial(&self) -> Option<BrokerError> {
        self.history.borrow().denial.clone()
    }

    /// Ends once there is a `denial`.
    pub(super) async fn denied(&self) -> BrokerError {
        let mut history = self.history.clone();
        let history = history.wait_for(|history| history.denial.is_some()).await;
        history.ok().and_then(|it| it.denial.clone()).expect("it is kept for as long as the broker")
    }

    /// Runs `session` until it fails or the connection breaks. Without one, it fails at once.
    pub(super) async fn session<Session: Future<Output = Result<Infallible, BrokerError>>>(
        &self,
        session: impl FnOnce(Client) -> Session,
    ) -> BrokerError {
        let mut link = self.link.clone();
        let tried = link.wait_for(|link| !matches!(link, Link::Untried)).await.map(|it| it.clone());
        if let Ok(Link::Up(client)) = tried {
            tokio::select! {
                Err(error) = session(client) => return error,
                _ = link.changed() => {}
            }
        }
        match &*link.borrow() {
            Link::Down(error) => error.clone(),
            _ => BrokerError::new("the connection to the broker was interrupted"),
        }
    }

    /// Waits until another session is worth a try.
    pub(super) async fn pause(&self) {
        let mut link = self.link.clone();
        link.mark_unchanged();
        let _ = tokio::time::timeout(RETRY_PERIOD, link.changed()).await;
    }
}

async fn keep_connected(
    settings: &Settings,
    queues: &Queues,
    link: &watch::Sender<Link>,
    history: &watch::Sender<History>,
) {
    let address = &settings.address;
    let go_down = |error: BrokerError| {
        if !matches!(&*link.borrow(), Link::Down(known) if *known == error) {
            tracing::warn!("{error}");
        }
        link.send_replace(Link::Down(error));
    };
    let lost = |cause: &dyn Display| {
        go_down(BrokerError::new(format_args!("lost the broker at {address}: {cause}")));
    };
    loop {
        match connect(settings).await {
            Err(error) => go_down(error),
            Ok((client, mut events)) => {
                while let Some(event) = events.recv().await {
                    let is_up = matches!(*link.borrow(), Link::Up(_));
                    match event {
                        Event::Connected => {
                            tracing::info!(%address, "connected to the broker");
                            let is_reconnection = history.borrow().connected_at.is_some();
                            let connected_at = Some(Instant::now());
                            history.send_replace(History {
                                connected_at,
                                is_reconnection,
                                denial: None,
                            });
                            link.send_replace(Link::Up(client.clone()));
                        }
                        Event::Disconnected => lost(&"the connection broke"),
                        Event::ClientError(error) if !is_up => lost(&error),
                        Event::ServerError(ServerError::Other(text))
                            if is_harmful_denial(&text) =>
                        {
                            note_denial(&client, history, queues.denial(&text));
                        }
                        Event::Closed => break,
                        other => tracing::warn!("from the broker: {other}"),
                    }
                }
                lost(&"the connection closed");
            }
        }
        tokio::time::sleep(RETRY_PERIOD).await;
    }
}

fn note_denial(client: &Client, history: &watch::Sender<History>, denial: BrokerError) {
    if history.borrow().denial.is_some() {
        return;
    }
    tracing::error!("{denial}");
    history.send_modify(|history| history.denial = Some(denial));
    let client = client.clone();
    tokio::spawn(async move {
        tokio::time::sleep(DENIAL_TIME).await;
        let _ = client.force_reconnect().await;
    });
}

/// The client reconnects by itself. The first connection is made here, where its error is seen.
async fn connect(
    settings: &Settings,
) -> Result<(Client, mpsc::UnboundedReceiver<Event>), BrokerError> {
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
    Ok((client, events))
}

fn is_rejection(error: &ConnectError) -> bool {
    use ConnectErrorKind::{Authentication, AuthorizationViolation, Configuration, Tls};
    // A failed handshake comes as an error of input and output.
    let inner = error.source().and_then(|cause| cause.downcast_ref::<io::Error>()?.get_ref());
    inner.is_some_and(|cause| cause.is::<rustls::Error>())
        || matches!(error.kind(), Authentication | AuthorizationViolation | Configuration | Tls)
}
