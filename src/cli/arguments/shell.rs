//! Reads values as a shell's user expects, even those that no shell has seen, such as the
//! variables that a service manager sets.

use std::path::PathBuf;

use clap::builder::{PathBufValueParser, TypedValueParser, ValueParser};
use clap::{Arg, Command};

/// Makes every argument of `command` treat an empty variable as unset, and expand `~` in a path.
pub fn as_users_mean_them(command: Command) -> Command {
    command.mut_args(adjusted).mut_subcommands(as_users_mean_them)
}

fn adjusted(mut argument: Arg) -> Arg {
    if argument.get_env().and_then(std::env::var_os).is_some_and(|value| value.is_empty()) {
        argument = argument.env(None);
    }
    if argument.get_value_parser().type_id() == ValueParser::path_buf().type_id() {
        argument = argument.value_parser(PathBufValueParser::new().map(with_home));
    }
    argument
}

fn with_home(path: PathBuf) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path,
    }
}
