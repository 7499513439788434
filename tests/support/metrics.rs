//! What a server's metrics show.

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::server::Server;
use super::waiting::poll_until;

impl Server {
    /// The value of a metric, named without its prefix and with its labels.
    pub async fn metric(&self, name: &str) -> Option<f64> {
        let mut socket = TcpStream::connect(&self.metrics_address).await.unwrap();
        let mut page = String::new();
        socket.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").await.unwrap();
        socket.read_to_string(&mut page).await.unwrap();
        let start = format!("nqueens_{name} ");
        page.lines().find_map(|line| line.strip_prefix(&start)).map(|it| it.parse().unwrap())
    }

    /// How many units the server has taken from checkpoints.
    pub async fn units_resumed(&self) -> u64 {
        self.metric("units_resumed_total").await.unwrap() as u64
    }

    /// Waits until the server has taken units from a checkpoint, and says how many.
    pub async fn resumes(&self) -> u64 {
        poll_until("it resumes a checkpoint", async || self.units_resumed().await > 0).await;
        self.units_resumed().await
    }
}
