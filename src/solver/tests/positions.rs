//! Going on with a unit from where another run stopped.

use std::cell::RefCell;

use crate::board::{Matrix, Square};
use crate::solver::{Kernel, Plan, PlanVersion, Position, Resume, Solver, Tally};

/// Runs a unit. Returns its value, and the position after each piece.
fn run(solver: Solver, plan: &Plan, unit: u32, from: Option<Position>) -> (i128, Vec<Position>) {
    let positions = RefCell::new(Vec::new());
    let resume = Resume { from, reached: &|position| positions.borrow_mut().push(position) };
    (solver.resume(plan, unit, resume, &()).unwrap(), positions.into_inner())
}

fn plan(matrix: &Matrix) -> Plan {
    Plan::new(matrix, Tally::All, PlanVersion::V2)
}

#[test]
fn a_unit_goes_on_with_any_kernel_and_memory_and_repeats_no_piece() {
    let mut blocked = Matrix::full(19);
    blocked.block(Square::new(2, 5));
    let memories = [Solver::MIN_MEMORY, 1 << 20, 1 << 30];
    for plan in [plan(&Matrix::full(18)), plan(&blocked)] {
        // The blocked board's last units are negative.
        for (unit, is_second) in [(3, false), (plan.units() - 30, true)] {
            let on_route = |solver: Solver| if is_second { solver.second_route() } else { solver };
            for (at, memory) in memories.into_iter().enumerate() {
                let (value, positions) =
                    run(on_route(Solver::new(None, memory).unwrap()), &plan, unit, None);
                let middle = positions.len() / 2;
                assert!(middle > 0 && positions.last().unwrap().share() == 1.0);
                for kernel in Kernel::available() {
                    let other =
                        on_route(Solver::new(Some(kernel), memories[(at + 1) % 3]).unwrap());
                    let (resumed, rest) = run(other, &plan, unit, Some(positions[middle - 1]));
                    assert_eq!((resumed, &rest[..]), (value, &positions[middle..]), "on {kernel}");
                }
            }
        }
    }
}

#[test]
fn a_position_of_another_route_or_unit_is_not_used() {
    let solver = Solver::new(None, 1 << 30).unwrap();
    let plan = plan(&Matrix::full(18));
    let (_, positions) = run(solver, &plan, 3, None);
    let foreign = Position { sum: 1, ..positions[2] };
    for (solver, unit) in [(solver.second_route(), 3), (solver, 4)] {
        assert_eq!(run(solver, &plan, unit, Some(foreign)), run(solver, &plan, unit, None));
    }
}

#[test]
fn positions_that_users_have_saved_stay_valid() {
    let solver = Solver::new(None, 16 << 20).unwrap();
    let plan = plan(&Matrix::full(22));
    let (_, positions) = run(solver, &plan, 500, None);
    let Position { pieces, sum, order, .. } = positions[20];
    assert_eq!((pieces, sum, order), (96, 2272079536, 11694192623528772153));
}
