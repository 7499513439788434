//! Refuses a server that would ignore a field of a request, and so answer another question.

use tonic::Code;
use tonic::metadata::MetadataMap;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

use super::Channel;
use crate::cli::failure::Failure;
use crate::server::grpc::VERSION_HEADER;
use crate::server::grpc::proto::n_queens_service_client::NQueensServiceClient;
use crate::server::grpc::proto::{CountManyRequest, ReadProblemsRequest};

/// A release that added fields to requests.
#[derive(Clone, Copy)]
pub enum Release {
    V0_2,
    V0_3,
    V0_4,
}

impl Release {
    /// Fails if any of the `flags` is given and the server is older than this.
    pub async fn require_for(
        self,
        channel: &Channel,
        flags: &[(&str, bool)],
    ) -> Result<(), Failure> {
        let Some((flag, _)) = flags.iter().find(|(_, is_given)| *is_given) else { return Ok(()) };
        if self.is_reached_by(channel).await? {
            return Ok(());
        }
        let [major, minor] = self.version();
        Err(Failure::Fatal(format!(
            "{flag} needs a server of version {major}.{minor}.0 or later, and this one would ignore it"
        )))
    }

    fn version(self) -> [u32; 2] {
        match self {
            Self::V0_2 => [0, 2],
            Self::V0_3 => [0, 3],
            Self::V0_4 => [0, 4],
        }
    }

    async fn is_reached_by(self, channel: &Channel) -> Result<bool, Failure> {
        // A health check is never refused, but a proxy may have no route for it.
        let health = HealthClient::new(channel.clone()).check(HealthCheckRequest::default()).await;
        if let Some(version) = health.ok().and_then(|it| version_in(it.metadata())) {
            return Ok(version >= self.version());
        }
        let mut client = NQueensServiceClient::new(channel.clone());
        // Before 0.4.0 no server told its version, but each release has a call that the earlier ones lack.
        let probe = match self {
            Self::V0_2 => client.count_many(CountManyRequest::default()).await.map(|_| true),
            Self::V0_3 => client.read_problems(ReadProblemsRequest::default()).await.map(|_| true),
            Self::V0_4 => {
                let response = client.read_problems(ReadProblemsRequest::default()).await;
                response.map(|it| version_in(it.metadata()) >= Some(self.version()))
            }
        };
        match probe {
            Ok(is_reached) => Ok(is_reached),
            Err(status) if status.code() == Code::Unimplemented => Ok(false),
            Err(status) => Err(status.into()),
        }
    }
}

/// The first two numbers of the version that every response bears.
fn version_in(headers: &MetadataMap) -> Option<[u32; 2]> {
    let mut numbers = headers.get(VERSION_HEADER)?.to_str().ok()?.split('.');
    Some([numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?])
}
