//! Tests of whether numbers or squares make a whole board. Readers use them to tell what a text
//! means.

use crate::board::{Constraints, Problem, Square};

/// 0 if the n `numbers` are each of 0 to n − 1 in some order, and 1 if they are each of 1 to n. An
/// empty list shows no base.
#[inline]
pub fn base_of_permutation(numbers: impl ExactSizeIterator<Item = i64>) -> Option<u8> {
    let n = numbers.len();
    if n == 0 {
        return None;
    }
    // Each list in a file of boards is tested, so a short one takes a bit for each number and
    // allocates nothing.
    if n < 64 {
        let bit = |number: i64| if (0..64).contains(&number) { 1u64 << number } else { 0 };
        let taken = numbers.fold(0, |taken, number| taken | bit(number));
        let from_zero = (1 << n) - 1;
        return [0, 1].into_iter().find(|base| taken == from_zero << base);
    }
    let mut is_taken = vec![false; n + 1];
    for number in numbers {
        let taken = is_taken.get_mut(usize::try_from(number).ok()?)?;
        if std::mem::replace(taken, true) {
            return None;
        }
    }
    // Of the n + 1 numbers from 0 to n, just one is left out.
    match (is_taken[0], is_taken[n]) {
        (true, false) => Some(0),
        (false, true) => Some(1),
        _ => None,
    }
}

/// Whether `queens` solve the board of `n` that has no constraints.
pub fn is_solution(queens: &[Square], n: u32) -> bool {
    if queens.len() != n as usize {
        return false;
    }
    let placed = Constraints { queens: queens.to_vec(), ..Constraints::default() };
    Problem::new(n.into(), placed).is_ok_and(|problem| problem.attacking_pair().is_none())
}
