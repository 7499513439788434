//! A matrix in a file: a list of rows, with `.` for an open square and `#` for a closed one.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::board::Matrix;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grid(pub Matrix);

impl Serialize for Grid {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let text = |row: &u64| -> String {
            (0..self.0.n()).map(|column| if row >> column & 1 == 1 { '.' } else { '#' }).collect()
        };
        serializer.collect_seq(self.0.rows().iter().map(text))
    }
}

impl<'de> Deserialize<'de> for Grid {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let rows = Vec::<String>::deserialize(deserializer)?;
        let bits = |row: &String| {
            let push = |bits: u64, square| match square {
                b'.' => Some(bits << 1 | 1),
                b'#' => Some(bits << 1),
                _ => None,
            };
            row.bytes().rev().try_fold(0, push).filter(|_| row.len() == rows.len())
        };
        let matrix = rows.iter().map(bits).collect::<Option<_>>().and_then(Matrix::from_rows);
        matrix.map(Self).ok_or_else(|| D::Error::custom("the matrix is not a square of . and #"))
    }
}
