//! The channel that commands call on, and its sizes, which are the same for any server.

use tonic::service::interceptor::InterceptedService;
use tonic::transport::{self, Endpoint};

use super::credentials::Authorization;

/// The limit on the responses of `Find` and `Check`. It holds a conflict of a million queens.
pub const MAX_RESPONSE_BYTES: usize = 32 << 20;

/// A stream's window holds several batches of boards, so that the server computes while this
/// process prints.
const STREAM_WINDOW_BYTES: u32 = 4 << 20;
/// h2 charges each unread small frame 256 bytes against half of the connection's window, and then
/// closes the connection. So the window must be far larger than the frames themselves, for when the
/// output stalls.
const CONNECTION_WINDOW_BYTES: u32 = 1 << 30;

/// A connection that puts the token, if there is one, on every call.
pub type Channel = InterceptedService<transport::Channel, Authorization>;

/// Sets the windows of HTTP/2's flow control.
pub fn with_windows(endpoint: Endpoint) -> Endpoint {
    endpoint
        .initial_stream_window_size(STREAM_WINDOW_BYTES)
        .initial_connection_window_size(CONNECTION_WINDOW_BYTES)
}
