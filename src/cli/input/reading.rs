//! The flags that settle what an input leaves open, such as its base or its columns' meanings.

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::notation::batch::{Columns, Renamed};
use crate::notation::{Conventions, Mark, Symbols};

const READING: &str = "What the input leaves open";

#[derive(clap::Args)]
pub struct Reading {
    /// Where numeric rows and columns start, when the format does not say
    #[arg(long, value_name = "0|1", help_heading = READING, hide_possible_values = true)]
    #[arg(value_parser = PossibleValuesParser::new(["0", "1"]).map(|base| u8::from(base == "1")))]
    base: Option<u8>,
    /// What the lines of two numbers under a size are
    #[arg(long, value_name = "queens|blocked", help_heading = READING, hide_possible_values = true)]
    #[arg(value_parser = PossibleValuesParser::new(["queens", "blocked"]))]
    pairs: Option<String>,
    /// A grid's symbols, where they are not the usual ones, as in 'open=*,blocked=.' or queen=X
    #[arg(long, value_name = "MEANINGS", help_heading = READING)]
    symbols: Option<Symbols>,
}

impl Reading {
    pub fn conventions(&self) -> Conventions {
        let mark = |name: &String| if name == "queens" { Mark::Queen } else { Mark::Blocked };
        Conventions {
            base: self.base,
            pairs: self.pairs.as_ref().map(mark),
            symbols: self.symbols.clone().unwrap_or_default(),
            ..Conventions::default()
        }
    }
}

/// For the commands that read a batch.
#[derive(clap::Args)]
pub struct ColumnFlags {
    /// Read a column under one of our names, as in 'Board Size=n' or obstacles=blocked
    #[arg(long, value_name = "THEIRS=OURS")]
    column: Vec<Renamed>,
    /// Pass a column through unread, though it looks like a constraint
    #[arg(long, value_name = "THEIRS")]
    keep: Vec<String>,
}

impl ColumnFlags {
    pub fn columns(&self) -> Columns {
        Columns { renamed: self.column.clone(), kept: self.keep.clone(), ..Columns::default() }
    }
}
