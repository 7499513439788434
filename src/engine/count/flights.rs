//! Lets identical counts share one computation, which stops when the last caller leaves.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, Weak};

use tokio::sync::watch;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::Counted;
use crate::engine::{Error, Progress};
use crate::pool::Panicked;
use crate::solver::PlanVersion;
use crate::store::Key;

/// The question, whether it is double-checked, and the version that counts it.
type Destination = (Key, bool, PlanVersion);
type Answer = Option<Result<Counted, Error>>;

#[derive(Clone, Default)]
pub struct Flights(Arc<Mutex<HashMap<Destination, Flight>>>);

struct Flight {
    interest: Weak<DropGuard>,
    progress: watch::Receiver<Progress>,
    answer: watch::Receiver<Answer>,
}

/// A caller's place on a flight.
pub struct Seat {
    _interest: Arc<DropGuard>,
    pub progress: watch::Receiver<Progress>,
    answer: watch::Receiver<Answer>,
}

/// The duty to compute for a flight. Dropping it ends the flight.
pub struct Pilot {
    flights: Flights,
    destination: Destination,
    interest: Weak<DropGuard>,
    predecessor: Option<watch::Receiver<Answer>>,
    answer: watch::Sender<Answer>,
    pub progress: watch::Sender<Progress>,
    /// Cancelled once every seat is empty.
    pub stop: CancellationToken,
}

impl Flights {
    /// A seat on the flight to `destination`. If the flight is new, the caller must give it its pilot.
    pub fn board(
        &self,
        destination: Destination,
        stopping: &CancellationToken,
    ) -> (Seat, Option<Pilot>) {
        let mut flights = self.lock();
        if let Some(Flight { interest, progress, answer }) = flights.get(&destination)
            && let Some(_interest) = interest.upgrade()
        {
            return (Seat { _interest, progress: progress.clone(), answer: answer.clone() }, None);
        }
        let (progress, answer) = (watch::Sender::default(), watch::Sender::default());
        let stop = stopping.child_token();
        let _interest = Arc::new(stop.clone().drop_guard());
        let interest = Arc::downgrade(&_interest);
        let seat = Seat { _interest, progress: progress.subscribe(), answer: answer.subscribe() };
        let flight = Flight {
            interest: interest.clone(),
            progress: progress.subscribe(),
            answer: answer.subscribe(),
        };
        let predecessor = flights.insert(destination.clone(), flight).map(|old| old.answer);
        let flights = self.clone();
        (seat, Some(Pilot { flights, destination, interest, predecessor, answer, progress, stop }))
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<Destination, Flight>> {
        self.0.lock().expect("nothing panics under the lock")
    }
}

impl Seat {
    pub async fn answer(&self) -> Result<Counted, Error> {
        let mut answer = self.answer.clone();
        let answer = answer.wait_for(Option::is_some).await.map_err(|_| Panicked)?;
        answer.clone().expect("it was waited for")
    }
}

impl Pilot {
    /// Waits for an abandoned flight to the same place to save its checkpoint.
    pub async fn wait_for_predecessor(&mut self) {
        if let Some(mut answer) = self.predecessor.take() {
            let _ = answer.wait_for(Option::is_some).await;
        }
    }

    pub fn land(self, answer: Result<Counted, Error>) {
        let sender = self.answer.clone();
        // Nobody may board after the answer is out: a recount would get an old one.
        drop(self);
        sender.send_replace(Some(answer));
    }
}

impl Drop for Pilot {
    fn drop(&mut self) {
        let mut flights = self.flights.lock();
        if flights.get(&self.destination).is_some_and(|it| it.interest.ptr_eq(&self.interest)) {
            flights.remove(&self.destination);
        }
    }
}
