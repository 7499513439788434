//! Finds one solution, and verifies it before anyone sees it.
//!
//! A large board may take two computations: the quick units, and then the search that concludes. The
//! second needs far more memory, and a call gives back what it holds before it asks for that, so that
//! no two calls can wait for each other's.

mod question;
mod search;

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use self::question::{FindQuestion, Stage, Step};
use self::search::Search;
use super::limits::CallLimits;
use crate::board::{Conflict, Problem};
use crate::server::answers::{Answered, Answers, Cache};
use crate::server::pool::{Grant, Load, Turn};
use crate::server::runs::{Compute, Interruptible};
use crate::server::values::{Caller, Error};
use crate::solver::Finder;

/// A board, and its encoding.
const SENDING_BYTES_PER_ROW: usize = 8;
/// For an explanation, where the call has no time budget.
const EXPLANATION_TIME: Duration = Duration::from_secs(10);

pub struct FindQuery {
    pub problem: Problem,
    pub seed: u64,
    pub time_budget: Option<Duration>,
    pub explain: bool,
}

#[derive(Clone)]
pub enum Verdict {
    Found(Vec<u32>),
    /// With its explanation, if one was asked for.
    Impossible(Option<Conflict>),
    OutOfTime,
    OutOfMemory,
}

pub struct Found {
    pub answered: Answered<Verdict>,
    /// Keep it until the answer has been sent.
    pub memory: Option<Grant>,
}

pub struct Finds {
    answers: Answers<FindQuestion>,
    compute: Compute,
    limits: CallLimits,
}

impl Finds {
    pub fn new(cache: &Cache, compute: &Compute, limits: &CallLimits) -> Self {
        let answers = Answers::new(cache, &limits.shutdown);
        Self { answers, compute: compute.clone(), limits: limits.clone() }
    }

    pub async fn find(&self, caller: &Caller, query: FindQuery) -> Result<Found, Error> {
        let FindQuery { problem, seed, time_budget, explain } = query;
        let question =
            tokio::task::spawn_blocking(move || FindQuestion::new(problem, seed)).await?;
        let answer = async {
            let after =
                |time| Instant::now() + Duration::min(time, Duration::from_secs(u32::MAX.into()));
            let deadline = time_budget.map(after);
            let Found { mut answered, mut memory } =
                self.answer(caller, &question, deadline).await?;
            if let Verdict::Impossible(conflict @ None) = &mut answered.answer
                && explain
            {
                memory = None;
                let time = || after(EXPLANATION_TIME.min(self.limits.max_time / 2));
                let deadline = deadline.unwrap_or_else(time);
                *conflict = Some(self.explain(caller, question.problem.clone(), deadline).await?);
            }
            Ok(Found { answered, memory })
        };
        self.limits.in_time(answer).await
    }

    async fn answer(
        &self,
        caller: &Caller,
        question: &FindQuestion,
        deadline: Option<Instant>,
    ) -> Result<Found, Error> {
        let cache = &self.answers.cache;
        let n = question.problem.n();
        let take_permit = || self.limits.queue.take(caller.client);
        let permit = (!cache.may_have(&question.key)).then(take_permit).transpose()?;
        // Even a hit on a large board takes megabytes to read and to verify.
        let mut memory = self.compute.pool.share(caller).reserve(Finder::memory(n)).await?;
        let answered = match cache.look_up(question).await.transpose()? {
            Some(Answered { answer: Step::Ended(answer), .. }) => Answered::hit(answer),
            _ => {
                let _permit = permit.map_or_else(take_permit, Ok)?;
                let ticks = if deadline.is_some() { u64::MAX } else { Finder::DEFAULT_TICKS };
                let search = self.search(caller, question, ticks, &mut memory);
                let late = Answered { answer: Verdict::OutOfTime, cached: false, is_stored: false };
                match deadline {
                    Some(deadline) => {
                        tokio::time::timeout_at(deadline, search).await.unwrap_or(Ok(late))?
                    }
                    None => search.await?,
                }
            }
        };
        memory.iter_mut().for_each(|memory| memory.shrink_to(SENDING_BYTES_PER_ROW * n as usize));
        Ok(Found { answered, memory })
    }

    /// Joins each stage in turn, with the `memory` that it needs.
    async fn search(
        &self,
        caller: &Caller,
        question: &FindQuestion,
        ticks: u64,
        memory: &mut Option<Grant>,
    ) -> Result<Answered<Verdict>, Error> {
        let mut stage = Stage::Units;
        loop {
            let search = Search {
                compute: self.compute.clone(),
                caller: caller.clone(),
                question: question.clone(),
                max_bytes: self.limits.most_memory(),
                is_large: memory.is_some(),
            };
            match self.answers.join(question, stage, |_| search.run(stage)).answer().await? {
                Answered { answer: Step::Ended(answer), cached, is_stored } => {
                    return Ok(Answered { answer, cached, is_stored });
                }
                Answered { answer: Step::Needs(bytes), .. } => {
                    *memory = None;
                    let all = bytes + Finder::memory(question.problem.n());
                    *memory = self.compute.pool.share(caller).reserve(all).await?;
                    stage = Stage::Conclusion { bytes, ticks };
                }
            }
        }
    }

    /// It depends on the time that it is given, so it is not stored.
    async fn explain(
        &self,
        caller: &Caller,
        problem: Arc<Problem>,
        deadline: Instant,
    ) -> Result<Conflict, Error> {
        let _permit = self.limits.queue.take(caller.client)?;
        let solver = self.compute.solver;
        let share = self.compute.pool.share(caller);
        let bytes = Finder::most_memory_to_conclude(problem.n()).min(self.limits.most_memory() / 2);
        let _memory = share.reserve(bytes + Finder::memory(problem.n())).await?;
        let explain = move |turn: &Turn| {
            let trials = Interruptible { turn, is_wanted: &|| Instant::now() < deadline };
            solver.explain(&problem, bytes, &trials, turn)
        };
        Ok(share.spawn(Load::Small, explain).await??)
    }
}
