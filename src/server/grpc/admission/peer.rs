//! The other end of a connection: who it is, and whether the server has anything to do for it.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use super::new_connections::NewConnection;
use crate::server::grpc::access::Bearer;
use crate::server::values::{Client, Error, Permit, Quota};

pub struct Peer {
    /// None for the command that runs this server inside itself.
    pub address: Option<SocketAddr>,
    /// Whether it has shown a trusted certificate.
    pub is_certified: bool,
    /// A remote peer is a newcomer until its first admitted call, and then has a permit.
    standing: Mutex<(Option<NewConnection>, Option<Permit>)>,
    work: Mutex<Work>,
}

struct Work {
    in_progress: usize,
    last_ended: Instant,
}

/// Held while a call waits for the server, and not while it waits for the client to read.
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
        let work = Mutex::new(Work { in_progress: 0, last_ended: Instant::now() });
        Self { address, is_certified, standing: Mutex::new((newcomer, None)), work }
    }

    /// A client is a token at an address. With no file of tokens, all the programs of this machine would be
    /// one client, so on loopback each connection is its own.
    pub fn client(&self, bearer: Option<&Bearer>) -> Client {
        let Some(address) = self.address else { return Client::LOCAL };
        let host = address.ip().to_canonical();
        let bearer = bearer.filter(|bearer| bearer.line.is_some());
        let port = (host.is_loopback() && bearer.is_none()).then_some(address.port());
        Client::known_by((host, port, bearer.map(|bearer| bearer.id)))
    }

    /// Gives a newcomer a permit among the `connections` of `client`.
    pub fn settle(&self, connections: &Quota, client: Client) -> Result<(), Error> {
        let mut standing = self.standing.lock().expect("nothing panics under the lock");
        if standing.0.is_some() {
            *standing = (None, Some(connections.take(client)?));
        }
        Ok(())
    }

    pub fn busy(self: &Arc<Self>) -> Busy {
        self.work().in_progress += 1;
        Busy(self.clone())
    }

    /// Ends once the server has had nothing to do for it for `time`.
    pub async fn idle_for(&self, time: Duration) {
        while let Some(left) = time.checked_sub(self.idle_time()) {
            tokio::time::sleep(left).await;
        }
    }

    fn idle_time(&self) -> Duration {
        let work = self.work();
        if work.in_progress > 0 { Duration::ZERO } else { work.last_ended.elapsed() }
    }

    fn work(&self) -> MutexGuard<'_, Work> {
        self.work.lock().expect("nothing panics under the lock")
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        let mut work = self.0.work();
        *work = Work { in_progress: work.in_progress - 1, last_ended: Instant::now() };
    }
}
