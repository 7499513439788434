//! Refuses a server that would ignore a field of a request, and so answer another question.

use tonic::Code;

use super::connection::Channel;
use super::failure::Failure;
use crate::grpc::proto::n_queens_service_client::NQueensServiceClient;
use crate::grpc::proto::{CountManyRequest, ReadProblemsRequest};

/// One that added fields to requests.
#[derive(Clone, Copy)]
pub enum Release {
    V0_2,
    V0_3,
}

impl Release {
    /// Fails if any of the `flags` is given and the server is older than this.
    pub async fn require_for(
        self,
        channel: &Channel,
        flags: &[(&str, bool)],
    ) -> Result<(), Failure> {
        let Some((flag, _)) = flags.iter().find(|(_, is_given)| *is_given) else { return Ok(()) };
        // No server tells its version, but each release has a call that the earlier ones lack.
        let mut client = NQueensServiceClient::new(channel.clone());
        let (version, probe) = match self {
            Self::V0_2 => ("0.2.0", client.count_many(CountManyRequest::default()).await.map(drop)),
            Self::V0_3 => {
                ("0.3.0", client.read_problems(ReadProblemsRequest::default()).await.map(drop))
            }
        };
        probe.map_err(|status| match status.code() {
            Code::Unimplemented => Failure::Fatal(format!(
                "{flag} needs a server of version {version} or later, and this one would ignore it"
            )),
            _ => status.into(),
        })
    }
}
