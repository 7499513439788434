//! Points from arguments that people type by mistake to the ones that they mean.

use std::ffi::OsString;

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

/// `error` with a tip, if it is about a known slip in the program's arguments, which are `words`.
pub fn with_tip(mut error: clap::Error, cli: &clap::Command, words: &[OsString]) -> clap::Error {
    let words = Vec::from_iter(words.iter().map(|word| word.to_string_lossy()));
    let size = words.iter().find(|word| word.parse::<u32>().is_ok()).map_or("8", |word| word);
    let command = words.iter().skip(1).find_map(|word| cli.find_subcommand(&**word));
    let named = |kind| error.get(kind).map(ToString::to_string);
    let tip = match (error.kind(), command) {
        (ErrorKind::InvalidSubcommand, None) => {
            named(ContextKind::InvalidSubcommand).and_then(|word| for_command(&word, size))
        }
        (ErrorKind::UnknownArgument, Some(command)) => {
            named(ContextKind::InvalidArg).and_then(|word| for_argument(&word, command, size))
        }
        _ => None,
    };
    if let Some(tip) = tip {
        error.remove(ContextKind::SuggestedArg);
        error.remove(ContextKind::SuggestedSubcommand);
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
    error
}

/// The tip for a `word` that is no command. Its example has the `size` that the user typed, or 8.
fn for_command(word: &str, size: &str) -> Option<String> {
    match word {
        "list" | "all" | "show" | "print" | "solutions" | "enumerate" => {
            Some(format!("`nqueens solve {size}` lists the solutions"))
        }
        "verify" | "validate" => Some("`nqueens check FILE` judges boards".to_owned()),
        _ if word.starts_with(|first: char| first.is_ascii_digit()) => Some(format!(
            "`nqueens count {0}` counts the solutions, and `nqueens solve {0}` lists them",
            printable(word)
        )),
        _ => None,
    }
}

/// The tip for a `word` that is no argument of `command`.
fn for_argument(word: &str, command: &clap::Command, size: &str) -> Option<String> {
    let name = command.get_name();
    let has = |id| command.get_arguments().any(|it| it.get_id() == id);
    match word {
        "--json" | "--csv" | "--svg" | "--fen" | "--npy" if has("format") => {
            Some(format!("write --format {}", &word[2..]))
        }
        "-n" | "-N" | "--n" | "--size" if name == "check" => {
            Some(format!("write --problem {size}"))
        }
        "-n" | "-N" | "--n" | "--size" if has("problem") || has("problems") || has("n") => {
            Some(format!("the size needs no flag: `nqueens {name} {size}`"))
        }
        "--first" | "--one" if name == "solve" => Some(format!(
            "`nqueens solve {size} --limit 1` gives the first board, and `nqueens find {size}` any one"
        )),
        _ => stray_squares(word),
    }
}
