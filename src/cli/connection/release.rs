//! Refuses a server that would ignore a field of a request, and so answer another question.

use tonic::Code;
use tonic::metadata::MetadataMap;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

use super::channel::Channel;
use crate::cli::failure::Failure;
use crate::cli::flags::counting::CountKind;
use crate::server::grpc::VERSION_HEADER;
use crate::server::grpc::proto::n_queens_service_client::NQueensServiceClient;
use crate::server::grpc::proto::{CountManyRequest, ReadProblemsRequest};

/// Something that a user can ask for, which reaches the server as a field of a request.
pub struct Feature {
    /// What a message calls it, which is usually its flag.
    pub name: &'static str,
    pub is_used: bool,
}

/// A release of the server that added fields to requests. An earlier server ignores those fields.
#[derive(Clone, Copy)]
pub enum Release {
    V0_2,
    V0_3,
    V0_4,
}

impl Release {
    /// Fails if any of the `features` is used and the server is older than this release.
    pub async fn require_for(self, channel: &Channel, features: &[Feature]) -> Result<(), Failure> {
        let Some(Feature { name, .. }) = features.iter().find(|it| it.is_used) else {
            return Ok(());
        };
        if self.is_reached_by(channel).await? {
            return Ok(());
        }
        let [major, minor] = self.version();
        Err(Failure::Fatal(format!(
            "{name} needs a server of version {major}.{minor}.0 or later, and this one would ignore it"
        )))
    }

    /// The major and the minor number.
    fn version(self) -> [u32; 2] {
        match self {
            Self::V0_2 => [0, 2],
            Self::V0_3 => [0, 3],
            Self::V0_4 => [0, 4],
        }
    }

    /// Whether the server is of this release or a later one.
    async fn is_reached_by(self, channel: &Channel) -> Result<bool, Failure> {
        // A health check is never refused, but a proxy may have no route for it.
        let health = HealthClient::new(channel.clone()).check(HealthCheckRequest::default()).await;
        if let Some(version) = health.ok().and_then(|it| version_in(it.metadata())) {
            return Ok(version >= self.version());
        }
        let mut client = NQueensServiceClient::new(channel.clone());
        // Before 0.4.0 no server told its version, but each release has a call that the earlier
        // ones lack.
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

/// Fails if the server is too old for a count of this `kind`.
pub async fn require_support_for(channel: &Channel, kind: &CountKind) -> Result<(), Failure> {
    let plan_version = Feature { name: "--plan-version", is_used: kind.plan_version.is_some() };
    Release::V0_2.require_for(channel, &[plan_version]).await
}

/// The first two numbers of the version that every response bears.
fn version_in(headers: &MetadataMap) -> Option<[u32; 2]> {
    let mut numbers = headers.get(VERSION_HEADER)?.to_str().ok()?.split('.');
    Some([numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?])
}
