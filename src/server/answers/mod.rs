//! The one way to an answer, whatever the question: look it up, else join the same work in flight,
//! else compute it and store it.

mod admin;
mod cache;
mod computing;
mod flights;
mod question;

pub use admin::CacheAdmin;
pub use cache::Cache;
pub use computing::{Answers, Computed, WaiterFor};
pub use flights::{Flights, Leader, Waiter};
pub use question::{Answered, Question};
