//! The other end of a connection: who it is, and whether the server has anything to do for it.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use super::new_connections::NewConnection;
use crate::server::grpc::access::Bearer;
use crate::server::values::{Client, Error, Permit, Quota};

/// The client's end of one connection, which all of its calls share.
pub struct Peer {
    /// The peer's address. The command that runs this server inside itself has none.
    pub address: Option<SocketAddr>,
    /// Whether it has shown a trusted certificate.
    pub is_certified: bool,
    standing: Mutex<Standing>,
    activity: Mutex<Activity>,
}

/// A remote peer is a newcomer until its first admitted call, and then has a permit for its
/// connection. The local peer has neither.
struct Standing {
    newcomer: Option<NewConnection>,
    _permit: Option<Permit>,
}

/// What the server is doing for a peer.
struct Activity {
    in_progress: usize,
    last_ended: Instant,
}

/// Keeps a peer from being idle. It is held while a call waits for the server, and not while it
/// waits for the client to read.
pub struct Busy(Arc<Peer>);

impl Peer {
    pub fn local() -> Self {
        Self::new(None, false, None)
    }

    pub fn remote(address: SocketAddr, is_certified: bool, newcomer: NewConnection) -> Self {
        Self::new(Some(address), is_certified, Some(newcomer))
    }

    fn new(
        address: Option<SocketAddr>,
        is_certified: bool,
        newcomer: Option<NewConnection>,
    ) -> Self {
        let activity = Mutex::new(Activity { in_progress: 0, last_ended: Instant::now() });
        let standing = Mutex::new(Standing { newcomer, _permit: None });
        Self { address, is_certified, standing, activity }
    }

    /// Whom a call with this `bearer` counts against. A client is a token at an address. With no
    /// file of tokens, all the programs of this machine would be one client, so on loopback each
    /// connection is its own.
    pub fn client(&self, bearer: Option<&Bearer>) -> Client {
        let Some(address) = self.address else { return Client::LOCAL };
        let host = address.ip().to_canonical();
        // The owner's token is in no file, and does not tell clients apart.
        let bearer = bearer.filter(|bearer| bearer.line.is_some());
        let port = (host.is_loopback() && bearer.is_none()).then_some(address.port());
        Client::known_by((host, port, bearer.map(|bearer| bearer.id)))
    }

    /// Gives a newcomer a permit among the `connections` of `client`.
    pub fn settle(&self, connections: &Quota, client: Client) -> Result<(), Error> {
        let mut standing = self.standing.lock().expect("nothing panics under the lock");
        if standing.newcomer.is_some() {
            *standing = Standing { newcomer: None, _permit: Some(connections.take(client)?) };
        }
        Ok(())
    }

    pub fn busy(self: &Arc<Self>) -> Busy {
        self.activity().in_progress += 1;
        Busy(self.clone())
    }

    /// Ends once the server has had nothing to do for this peer for `time`.
    pub async fn idle_for(&self, time: Duration) {
        while let Some(left) = time.checked_sub(self.idle_time()) {
            tokio::time::sleep(left).await;
        }
    }

    fn idle_time(&self) -> Duration {
        let activity = self.activity();
        if activity.in_progress > 0 { Duration::ZERO } else { activity.last_ended.elapsed() }
    }

    fn activity(&self) -> MutexGuard<'_, Activity> {
        self.activity.lock().expect("nothing panics under the lock")
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        let mut activity = self.0.activity();
        *activity = Activity { in_progress: activity.in_progress - 1, last_ended: Instant::now() };
    }
}
