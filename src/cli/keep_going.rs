//! Works through several problems or files, and goes on after one of them fails.

use super::failure::Failure;
use super::output;

/// A failure of one item, and what it means for the items after it.
pub enum Setback {
    /// The failure is reported, and the next item has its turn.
    GoOn(Failure),
    /// The failure ends the command.
    Stop(Failure),
}

/// Calls `attempt` for each item in turn. Unless one stops the command, the exit status is the
/// highest that any item had.
pub async fn for_each<Item>(
    items: impl IntoIterator<Item = Item>,
    mut attempt: impl AsyncFnMut(Item) -> Result<(), Setback>,
) -> Result<(), Failure> {
    let mut status = 0;
    for item in items {
        match attempt(item).await {
            Ok(()) => {}
            Err(Setback::GoOn(failure)) => status = status.max(output::report(failure)),
            Err(Setback::Stop(failure)) => return Err(failure),
        }
    }
    if status == 0 { Ok(()) } else { Err(Failure::Reported(status)) }
}
