//! The two routes to the value of a unit.

/// The two ways in which a double check computes each unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Route {
    First,
    Second,
}

impl Route {
    pub fn second_if(is_second: bool) -> Self {
        if is_second { Self::Second } else { Self::First }
    }
}
