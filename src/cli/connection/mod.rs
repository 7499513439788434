//! How a command reaches the server that answers it: one elsewhere, or one that it starts inside
//! this process.

mod channel;
mod credentials;
mod in_process;
mod network;
pub mod owner_token;
mod release;
mod target;

pub use self::channel::{Channel, MAX_RESPONSE_BYTES};
pub use self::network::DEFAULT_ADDRESS;
pub use self::release::{Feature, Release, require_support_for};
pub use self::target::{Remote, Target};
