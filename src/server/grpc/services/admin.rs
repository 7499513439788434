//! AdminService: who is using the server.

use tonic::{Request, Response};

use super::call::{Reply, identity_of};
use super::call_list::CallState;
use super::request;
use super::service::Service;
use crate::server::grpc::proto::admin_service_server::AdminService;
use crate::server::grpc::proto::*;
use crate::server::values::Reason;

#[tonic::async_trait]
impl AdminService for Service {
    async fn list_calls(&self, _: Request<ListCallsRequest>) -> Reply<ListCallsResponse> {
        let calls = self.calls.all().iter().map(|call| describe(call)).collect();
        Ok(Response::new(ListCallsResponse { calls }))
    }

    async fn cancel_call(&self, request: Request<CancelCallRequest>) -> Reply<CancelCallResponse> {
        let admin = identity_of(&request).name();
        let id = request::id(request.into_inner().id)?;
        let Some(state) = id.parse().ok().and_then(|id| self.calls.get(id)) else {
            let id: String = id.chars().take(64).collect();
            let message = format!("there is no call {id:?}; it may have ended");
            return Err(Reason::CallNotFound.because(message).into());
        };
        state.cancel.cancel();
        let call = describe(&state);
        tracing::info!(admin, client = call.client, method = call.method, "cancelled a call");
        Ok(Response::new(CancelCallResponse { call: Some(call) }))
    }
}

/// A call in progress, as an admin sees it.
fn describe(CallState { id, identity, caller, began, problem, .. }: &CallState) -> Call {
    Call {
        id: id.to_string(),
        client: identity.name(),
        method: identity.method.to_owned(),
        problem: problem.get().cloned().unwrap_or_default(),
        age: began.elapsed().try_into().ok(),
        cpu_seconds: caller.cpu().as_secs_f64(),
        address: identity.address.map(|address| address.to_string()).unwrap_or_default(),
    }
}
