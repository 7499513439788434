//! The broker, as dispatchers and workers use it.

use std::convert::Infallible;
use std::time::Instant;

use async_nats::Client;
use tokio::sync::watch;

use super::connector::{Connector, Link, LinkHistory, RETRY_PERIOD};
use super::queues::Queues;
use super::{BrokerError, Settings};
use crate::server::values::{Error, Reason};

/// A handle on the connection to the broker, which its clones share.
#[derive(Clone)]
pub struct Broker {
    link: watch::Receiver<Link>,
    history: watch::Receiver<LinkHistory>,
    pub(super) queues: Queues,
}

impl Broker {
    /// Checks the settings, and connects in the background. Call it inside the runtime.
    pub fn connect(settings: &Settings) -> Result<Self, Error> {
        settings.connect_options().map_err(|fault| Reason::InvalidOption.because(fault))?;
        let queues = Queues::new(settings.namespace.clone());
        let (link_sender, link) = watch::channel(Link::Untried);
        let (history_sender, history) = watch::channel(LinkHistory::default());
        let connector = Connector {
            settings: settings.clone(),
            queues: queues.clone(),
            link: link_sender,
            history: history_sender,
        };
        tokio::spawn(connector.keep_connected());
        Ok(Self { link, history, queues })
    }

    /// The client, if it is connected now.
    pub(super) fn client(&self) -> Option<Client> {
        match &*self.link.borrow() {
            Link::Up(client) => Some(client.clone()),
            _ => None,
        }
    }

    /// When the latest connection was made.
    pub(super) fn connected_at(&self) -> Option<Instant> {
        self.history.borrow().connected_at
    }

    /// Whether the latest connection took the place of an earlier one.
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

    /// Does `session` with the client until it fails or the connection breaks, and gives the cause.
    /// It waits for the first try to connect, and after that fails at once if there is no
    /// connection.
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
