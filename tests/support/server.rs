//! The real binary as a server, on port 0.

use std::process::ExitStatus;

use tokio::process::Command;
use tonic::service::Interceptor;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::Channel;
use tonic::{Request, Status};

use super::home::Home;
use super::process::Process;
use super::proto::admin_service_client::AdminServiceClient;
use super::proto::cache_service_client::CacheServiceClient;
use super::proto::job_service_client::JobServiceClient;
use super::proto::n_queens_service_client::NQueensServiceClient;
use super::ran::Ran;

/// A running `nqueens serve`. Dropping it kills the process.
pub struct Server {
    process: Process,
    pub home: Home,
    pub address: String,
    /// Empty if it was launched without `--metrics-listen`.
    pub metrics_address: String,
    /// The connection that most calls share. It connects at its first call.
    pub channel: Channel,
}

/// A channel whose calls carry the token of the server's owner.
type AsOwner = InterceptedService<Channel, Token>;

/// A bearer token to send with each call. An empty one is not sent.
#[derive(Clone)]
pub struct Token(String);

impl Interceptor for Token {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        if !self.0.is_empty() {
            let header = format!("Bearer {}", self.0.trim()).parse().unwrap();
            request.metadata_mut().insert("authorization", header);
        }
        Ok(request)
    }
}

/// A server with a new cache.
pub async fn serve(flags: &str) -> Server {
    Home::new().serve(flags).await
}

impl Home {
    /// Starts a server on this folder's cache, with metrics and a full log.
    pub async fn serve(&self, flags: &str) -> Server {
        let mut command = self.command(&format!("serve {flags}"));
        command.args(["--metrics-listen", "127.0.0.1:0"]);
        self.launch(command.env("NQUEENS_LOG", "nqueens=debug")).await
    }

    /// Starts a command that becomes `nqueens serve`.
    pub async fn launch(&self, command: &mut Command) -> Server {
        let has_metrics = command.as_std().get_args().any(|it| it == "--metrics-listen");
        let mut process = Process::start("server", command.env("NQUEENS_LISTEN", "127.0.0.1:0"));
        let mut announced =
            async |what| process.line().await.strip_prefix(what).unwrap().to_owned();
        let address = announced("listening on ").await;
        let metrics_address =
            if has_metrics { announced("metrics on ").await } else { String::new() };
        Server {
            process,
            home: self.clone(),
            channel: channel_to(&address),
            address,
            metrics_address,
        }
    }
}

fn channel_to(address: &str) -> Channel {
    Channel::from_shared(format!("http://{address}")).unwrap().connect_lazy()
}

impl std::ops::Deref for Server {
    type Target = Process;

    fn deref(&self) -> &Process {
        &self.process
    }
}

impl Server {
    pub fn queens(&self) -> NQueensServiceClient<Channel> {
        NQueensServiceClient::new(self.channel.clone())
    }

    /// A new connection. The server takes it for another client, and it shares no flow-control
    /// window with the others.
    pub fn new_channel(&self) -> Channel {
        channel_to(&self.address)
    }

    pub fn queens_on_new_connection(&self) -> NQueensServiceClient<Channel> {
        NQueensServiceClient::new(self.new_channel())
    }

    /// The channel, with the token of the server's owner if there is one.
    fn as_owner(&self) -> AsOwner {
        let token =
            std::fs::read_to_string(self.home.token_file(&self.address)).unwrap_or_default();
        AsOwner::new(self.channel.clone(), Token(token))
    }

    pub fn cache(&self) -> CacheServiceClient<AsOwner> {
        CacheServiceClient::new(self.as_owner())
    }

    pub fn jobs(&self) -> JobServiceClient<AsOwner> {
        JobServiceClient::new(self.as_owner())
    }

    pub fn admin(&self) -> AdminServiceClient<AsOwner> {
        AdminServiceClient::new(self.as_owner())
    }

    /// Runs a command of the program against this server.
    pub async fn run(&self, arguments: &str) -> Ran {
        self.home.run(&format!("{arguments} --server {}", self.address)).await
    }

    /// Ends the server by `kill -9`, and gives its folder for the next one.
    pub async fn kill(mut self) -> Home {
        self.process.kill().await;
        self.home
    }

    /// Waits for the server to exit.
    pub async fn exit(&mut self) -> ExitStatus {
        self.process.exit().await
    }

    /// Ends the server cleanly.
    pub async fn stop(mut self) -> Home {
        self.signal("TERM").await;
        assert!(self.exit().await.success());
        self.home
    }
}
