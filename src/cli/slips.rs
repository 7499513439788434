//! Points from arguments that people type by mistake to the ones that they mean.

use clap::error::{ContextKind, ContextValue, ErrorKind};

use crate::notation::{Place, places_in, printable};

/// What to say if `argument`, which names no problem, is a list of squares.
pub fn stray_squares(argument: &str) -> Option<String> {
    let first = *places_in(argument).ok()?.first()?;
    let example = match first {
        Place::Named(_) => "--queen b4,d5",
        Place::Pair(..) => "--queen '4,1 3,3'",
    };
    let argument = printable(argument);
    Some(format!(
        "'{argument}' looks like a square; --queen and --block take one list, as in {example}"
    ))
}

/// `error` with a tip, if it is about a known slip.
pub fn with_tip(mut error: clap::Error, cli: &clap::Command) -> clap::Error {
    let (ErrorKind::UnknownArgument, Some(ContextValue::String(argument))) =
        (error.kind(), error.get(ContextKind::InvalidArg))
    else {
        return error;
    };
    let command = std::env::args_os().find_map(|name| cli.find_subcommand(name));
    let has_format = command.is_some_and(|it| it.get_arguments().any(|it| it.get_id() == "format"));
    let tip = match argument.strip_prefix("--") {
        Some(format @ ("json" | "csv" | "svg" | "fen" | "npy")) if has_format => {
            Some(format!("write --format {format}"))
        }
        _ => stray_squares(argument),
    };
    if let Some(tip) = tip {
        error.remove(ContextKind::SuggestedArg);
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
    error
}
