//! Where text goes: results to standard output, and all else to standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::time::Duration;

use super::failure::Failure;
use crate::notation::printable;

/// Prints a result. Unlike `println!`, it survives a closed pipe.
pub fn print(line: impl Display) -> Result<(), Failure> {
    Ok(writeln!(io::stdout(), "{line}")?)
}

/// Tells the user something that is not a result.
pub fn note(text: impl Display) {
    for line in text.to_string().lines() {
        // With standard error gone, nobody is left to tell.
        let _ = writeln!(io::stderr(), "{}", printable(line));
    }
}

/// Prints a failure, and returns its exit status.
pub fn report(failure: Failure) -> u8 {
    failure.report_to(|message| note(format_args!("error: {message}")))
}

/// Prints names and their values in two columns.
pub fn print_table(rows: &[(&str, String)]) -> Result<(), Failure> {
    let width = rows.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    rows.iter().try_for_each(|(name, value)| print(format!("{name:width$}  {}", printable(value))))
}

/// Follows the NO_COLOR convention.
pub fn wants_colour(is_terminal: bool) -> bool {
    is_terminal && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// A time in the largest unit that suits it.
pub fn human_seconds(seconds: f64) -> String {
    let units = [(31_557_600.0, "years"), (86_400.0, "days"), (3600.0, "hours"), (60.0, "minutes")];
    match units.into_iter().find(|(unit, _)| seconds >= 2.0 * unit) {
        Some((unit, name)) => format!("{:.1} {name}", seconds / unit),
        None => format!("{:.1?}", Duration::try_from_secs_f64(seconds).unwrap_or_default()),
    }
}
