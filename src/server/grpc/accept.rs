//! Takes connections from a port, whatever goes wrong with one of them.

use std::io::ErrorKind;
use std::net::SocketAddr;
use std::time::Duration;

use tokio::net::{TcpListener, TcpStream};
use tokio::time::sleep;

/// Waits for the next connection. A failure, such as a lack of file descriptors, is waited out.
pub async fn accept(listener: &TcpListener) -> (TcpStream, SocketAddr) {
    loop {
        match listener.accept().await {
            Ok(accepted) => return accepted,
            Err(error) if error.kind() == ErrorKind::ConnectionAborted => {}
            Err(error) => {
                tracing::error!("a connection could not be accepted: {error}");
                sleep(Duration::from_millis(250)).await;
            }
        }
    }
}
