//! What the engine refuses: boards too large to count, and work too long for a direct call.

use super::{Engine, Error, Reason};
use crate::board::{Constraints, Matrix, Problem};

/// Whether the solutions of a board of size `n` can be counted and listed.
pub fn check_countable(n: i64, is_constrained: bool) -> Result<(), Error> {
    let limit = if is_constrained { Matrix::MAX_N } else { Matrix::MAX_EMPTY_N };
    if (0..=limit as i64).contains(&n) {
        return Ok(());
    }
    let message = format!(
        "n is {n}, but must be from 0 to {}, or to {} with constraints",
        Matrix::MAX_EMPTY_N,
        Matrix::MAX_N
    );
    Err(Reason::InvalidField.because(message).in_field("n"))
}

/// The matrix of a problem whose solutions can be counted and listed.
pub fn countable(problem: &Problem) -> Result<Matrix, Error> {
    check_countable(problem.n().into(), *problem.constraints() != Constraints::default())?;
    Ok(problem.matrix().expect("its size has been checked"))
}

impl Engine {
    /// Gives a direct call's computation as long as the server allows.
    pub(super) async fn in_time<T>(
        &self,
        work: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        let limit = self.options.max_call_time;
        tokio::select! {
            biased;
            () = self.stopping() => Err(Error::shutting_down()),
            outcome = tokio::time::timeout(limit, work) => outcome.unwrap_or_else(|_| {
                Err(Reason::OutOfTime.because(format!(
                    "the computation reached the limit of {} for a direct call (--max-call-time). \
                     A count goes on from its checkpoint if asked again, or as a job",
                    humantime::format_duration(limit)
                )))
            }),
        }
    }

    /// Refuses work that cannot finish in a direct call's time, even if it is overestimated.
    pub(super) fn admit(&self, rough_cpu_seconds: f64) -> Result<(), Error> {
        const MARGIN: f64 = 10.0;
        let limit = self.options.max_call_time;
        let seconds = rough_cpu_seconds / self.options.threads.get() as f64;
        if seconds <= MARGIN * limit.as_secs_f64() {
            return Ok(());
        }
        Err(Reason::TooLong.because(format!(
            "this would take roughly {seconds:.0e} seconds, far past the limit of {} for a direct \
             call (--max-call-time). Size it with `nqueens estimate`, and count it as a job \
             (CreateJob, or `nqueens job start`)",
            humantime::format_duration(limit)
        )))
    }

    /// Refuses an empty board that is too large for a direct call.
    pub(super) fn admit_size(&self, matrix: &Matrix) -> Result<(), Error> {
        let (n, limit) = (matrix.n(), self.options.max_direct_n);
        if n <= limit as usize || !matrix.is_full() {
            return Ok(());
        }
        Err(Reason::TooLong.because(format!(
            "n is {n}, but a direct call counts empty boards only up to n = {limit} \
             (--max-direct-n). Count it as a job (CreateJob, or `nqueens job start {n}`)"
        )))
    }
}
