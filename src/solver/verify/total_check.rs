//! Tests a finished total in ways that do not share its algorithm: congruences, and a population estimate.
//!
//! A true total must never fail. So a total that the estimate doubts gets a longer look, on the transposed
//! board, and fails only if the two looks agree with each other and are both far from it.

use std::collections::BTreeMap;

use crate::board::{Matrix, Symmetry};
use crate::solver::estimate::population::{Descent, Population};
use crate::solver::estimate::statistics::{Interval, MIN_RUNS, Mean};
use crate::solver::plan::{Plan, Tally};
use crate::solver::residue::settle;
use crate::solver::runtime::cpu_time::thread_cpu_time;
use crate::solver::runtime::pace::{Pace, Stopped, Ticker, within_ticks};
use crate::solver::setup::Solver;

/// In standard errors.
const DOUBTFUL: f64 = 3.0;
const UNLIKE: f64 = 5.0;
const WRONG: f64 = 8.0;
/// As shares of the estimate. Constraints can hide solutions where a population seldom goes.
const EMPTY_MARGIN: f64 = 0.002;
const CONSTRAINED_MARGIN: f64 = 0.02;
/// It takes so many times as long as the first, and at least a second.
const SECOND_LOOK: f64 = 4.0;

/// What the units of a count add up to.
pub struct Claim {
    /// The number of all solutions, whatever the tally.
    pub all: u128,
    /// Its parts, by `Plan::balance_of`. It may be empty.
    pub by_balance: BTreeMap<usize, u128>,
}

#[derive(Debug, Default)]
pub struct TotalCheck {
    /// The greatest modulus of a congruence that was tested.
    pub modulus: u128,
    /// None where the population has no opinion.
    pub estimate: Option<Interval>,
    pub balances: Vec<BalanceCheck>,
    /// Why the total is wrong.
    pub fault: Option<String>,
}

#[derive(Debug)]
pub struct BalanceCheck {
    pub heavy_queens: usize,
    pub claimed: u128,
    pub estimate: Option<Interval>,
}

impl Plan {
    /// The CPU seconds that a check of its total gets by default.
    pub fn check_seconds(&self) -> f64 {
        let seconds = self.rough_seconds();
        seconds.clamp(0.05, 1.0).max(seconds / 2000.0).min(20.0)
    }
}

impl Solver {
    /// `plan` is of `matrix`. Unless it doubts the total, it takes about `seconds` for each of its two tests.
    pub fn check_total(
        &self,
        (matrix, plan): (&Matrix, &Plan),
        claim: &Claim,
        (seconds, seed): (f64, u64),
        pace: &dyn Pace,
    ) -> Result<TotalCheck, Stopped> {
        let (modulus, is_congruent) =
            self.test_congruences(matrix, plan, claim.all, seconds, pace)?;
        let mut check = TotalCheck { modulus, ..TotalCheck::default() };
        if !is_congruent {
            check.fault = Some(format!(
                "{} fails a congruence modulo {modulus}, which the board's symmetries demand",
                claim.all
            ));
            return Ok(check);
        }
        let settled = settle(matrix).unwrap_or_else(|| Matrix::closed(matrix.n()));
        let claims = Vec::from_iter(
            [(None, claim.all)]
                .into_iter()
                .chain(claim.by_balance.iter().map(|(&heavy, &count)| (Some(heavy), count))),
        );
        let mut means = look(&settled, &claims, (seconds, seed), pace)?;
        let is_off = |mean: &Option<Mean>, claimed: u128, errors: f64, margin: f64| {
            mean.is_some_and(|it| {
                (claimed as f64 - it.value).abs() > errors * it.error + margin * it.value
            })
        };
        let doubted = Vec::from_iter(
            (0..claims.len()).filter(|&at| is_off(&means[at], claims[at].1, DOUBTFUL, 0.0)),
        );
        if !doubted.is_empty() {
            let transposed = settled.transformed(Symmetry::TRANSPOSE);
            let first = std::mem::replace(
                &mut means,
                look(&transposed, &claims, ((SECOND_LOOK * seconds).max(1.0), seed ^ 1), pace)?,
            );
            check.fault = doubted.into_iter().find_map(|at| {
                let (balance, claimed) = claims[at];
                let first = first[at]?;
                let second = means[at]?;
                let margin = match (second.is_exact, matrix.is_full()) {
                    (true, _) => 0.0,
                    (_, true) => EMPTY_MARGIN,
                    _ => CONSTRAINED_MARGIN,
                };
                let agree = (first.value - second.value).abs() <= UNLIKE * first.error.hypot(second.error);
                let what = balance.map_or(String::new(), |heavy| format!(" with {heavy} queens of one colour"));
                let Interval { low, high, .. } = second.interval();
                (agree && is_off(&means[at], claimed, WRONG, margin)).then(|| {
                    format!("the units give {claimed} solutions{what}, but an independent estimate gives {low:.4e} to {high:.4e}")
                })
            });
        }
        let mut estimates = means.into_iter().map(|mean| mean.map(Mean::interval));
        check.estimate = estimates.next().flatten();
        let balance = |((&heavy_queens, &claimed), estimate)| BalanceCheck {
            heavy_queens,
            claimed,
            estimate,
        };
        check.balances = claim.by_balance.iter().zip(estimates).map(balance).collect();
        Ok(check)
    }

    /// A modulus, and whether `all` passes.
    fn test_congruences(
        &self,
        matrix: &Matrix,
        plan: &Plan,
        all: u128,
        seconds: f64,
        pace: &dyn Pace,
    ) -> Result<(u128, bool), Stopped> {
        // No reflection fixes a solution from n = 2 on. That 4 divides Q(n) from n = 6 on is Nielsen's
        // theorem (arXiv 2601.05856).
        let reflects = |it: &Symmetry| it.transpose != (it.flip != it.mirror);
        let modulus = match matrix.n() {
            6.. if matrix.is_full() => 4,
            2.. if matrix.symmetries().iter().any(reflects) => 2,
            _ => 1,
        };
        if !all.is_multiple_of(modulus) {
            return Ok((modulus, false));
        }
        // Burnside's lemma needs the solutions that turns fix.
        let unique = Plan::new(matrix, Tally::Unique, plan.version());
        if unique.rough_seconds_of_turns() > 2.0 * seconds {
            return Ok((modulus, true));
        }
        let fixed =
            within_ticks((seconds * Ticker::TICKS_PER_SECOND as f64) as u64, pace, |pace| {
                (unique.units_of_all()..unique.units())
                    .map(|unit| self.run(&unique, unit, pace))
                    .sum::<Result<i128, _>>()
            })?;
        Ok(fixed.map_or((modulus, true), |fixed| {
            (
                unique.divisor().max(modulus),
                unique.total(fixed.saturating_add_unsigned(all)).is_some(),
            )
        }))
    }
}

/// An estimate for each of `claims`, where the runs can be trusted for it.
fn look(
    settled: &Matrix,
    claims: &[(Option<usize>, u128)],
    (seconds, seed): (f64, u64),
    pace: &dyn Pace,
) -> Result<Vec<Option<Mean>>, Stopped> {
    let population = Population::of_matrix(settled);
    let began = thread_cpu_time();
    let size = population.size_for(seconds / (2 * MIN_RUNS) as f64);
    let mut runs = Vec::<Descent>::new();
    while !runs.first().is_some_and(|run| run.is_exact)
        && (runs.len() < 2 * MIN_RUNS || (thread_cpu_time() - began).as_secs_f64() < seconds)
    {
        runs.push(population.run(size, (seed, runs.len() as u64), pace)?);
    }
    let forced = Vec::from_iter(
        settled.squares().filter(|it| settled.rows()[it.row as usize].is_power_of_two()),
    );
    let forced_black = forced.iter().filter(|it| (it.row + it.column) % 2 == 0).count();
    let heavy_queens = |black: usize| {
        let black = black.saturating_sub(forced_black);
        black.max((settled.n() - forced.len()).saturating_sub(black))
    };
    let mean = |&(balance, _): &(Option<usize>, u128)| {
        let is_wanted = |black| balance.is_none_or(|heavy| heavy == heavy_queens(black));
        let count = |run: &Descent| {
            (0..).zip(&run.by_black_queens).filter(|it| is_wanted(it.0)).map(|it| it.1).sum()
        };
        Some(Mean::of(&Vec::from_iter(runs.iter().map(count)), runs[0].is_exact))
            .filter(|mean| mean.is_trusted)
    };
    Ok(claims.iter().map(mean).collect())
}
