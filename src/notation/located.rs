//! A value with the line that it came from, so that a later error can name that line.

/// A `value` and its line.
#[derive(Clone, Copy, Debug)]
pub struct Located<T> {
    /// The line on which the value starts, counted from 1.
    pub line: usize,
    pub value: T,
}

impl<T> Located<T> {
    pub fn new(line: usize, value: T) -> Self {
        Self { line, value }
    }
}
