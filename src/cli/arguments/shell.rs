//! What a shell would have done to the arguments, had they all passed through one.

use std::path::PathBuf;

use clap::builder::{PathBufValueParser, TypedValueParser, ValueParser};
use clap::{Arg, Command};

/// An empty variable is one that is not set, and a path may begin with `~`.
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
