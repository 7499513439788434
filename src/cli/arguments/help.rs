//! What help shows. `-h` fits a screen, with the few options that most people need. `--help` has
//! every option that applies.

use clap::{Arg, Command};

/// The options in each command's `-h`. A command that is not here shows its options that have no
/// heading.
const COMMON: [(&str, &str); 14] = [
    ("count", "queen block unique json"),
    ("solve", "queen limit unique format"),
    ("find", "queen block explain format"),
    ("check", "all answers problem base"),
    ("generate", "size seed clues difficulty format"),
    ("sample", "size distinct seed format"),
    ("heatmap", "queen block format"),
    ("estimate", "queen unique time-budget json"),
    ("batch", "column keep unique base"),
    ("serve", "listen cache threads tokens"),
    ("worker", "name nats threads"),
    ("start", "queen block unique double-check"),
    ("part", "index of out unique double-check"),
    ("bench", "json threads kernel"),
];

/// The server's options that make no difference to each command, and that its help leaves out.
const UNUSED: [(&str, &str); 8] = [
    ("find", "checkpoint-interval max-direct-n"),
    ("sample", "checkpoint-interval"),
    ("generate", "cache max-cache-size checkpoint-interval max-direct-n"),
    ("estimate", "cache max-cache-size checkpoint-interval max-direct-n"),
    ("cache", "threads kernel memory checkpoint-interval max-direct-n max-call-time"),
    ("merge", "checkpoint-interval max-direct-n max-call-time"),
    ("audit", "checkpoint-interval"),
    ("bench", "checkpoint-interval"),
];

/// The commands in the program's own `-h`.
const FIRST_COMMANDS: [&str; 7] = ["count", "solve", "find", "check", "generate", "batch", "serve"];
/// How many examples a command's `-h` has.
const EXAMPLES_SHOWN: usize = 3;

/// Arranges the help of `program` and of all its commands. clap has one list of commands for both
/// kinds of help, so `is_short` must say whether the user asks for the program's `-h`.
pub fn arranged(program: Command, is_short: bool) -> Command {
    let program = shortened(program);
    if !is_short {
        return program;
    }
    let examples = program.get_after_help().map(ToString::to_string).unwrap_or_default();
    let is_first = |command: &Command| FIRST_COMMANDS.contains(&command.get_name());
    program
        .mut_subcommands(|command| if is_first(&command) { command } else { command.hide(true) })
        .after_help(format!(
            "{examples}\n\n--help has the other commands, such as sample, estimate and job."
        ))
}

/// Shortens the `-h` of `command` and of the commands under it.
fn shortened(command: Command) -> Command {
    let common = flags_of(&command, &COMMON);
    let unused = flags_of(&command, &UNUSED).unwrap_or_default();
    let command =
        command.mut_args(|option| placed(option, common, unused)).mut_subcommands(shortened);
    let Some(notes) = command.get_after_help().map(ToString::to_string) else { return command };
    command.after_help(first_examples(&notes)).after_long_help(notes)
}

/// The flags that `table` lists for `command`, with spaces between them.
fn flags_of(command: &Command, table: &[(&str, &'static str)]) -> Option<&'static str> {
    table.iter().find(|(name, _)| *name == command.get_name()).map(|(_, flags)| *flags)
}

/// Puts `option` in both kinds of help, in `--help` alone, or in neither.
fn placed(option: Arg, common: Option<&str>, unused: &str) -> Arg {
    let is_among = |flags: &str| flags.split(' ').any(|flag| Some(flag) == option.get_long());
    let is_common = match common {
        Some(flags) => is_among(flags),
        None => option.get_help_heading().is_none(),
    };
    if option.is_positional() {
        option
    } else if is_among(unused) {
        option.hide(true)
    } else if is_common {
        option.help_heading(None)
    } else {
        option.hide_short_help(true)
    }
}

/// The heading of the examples in a command's `notes`, and the first few lines under it.
fn first_examples(notes: &str) -> String {
    let from_heading = notes.lines().skip_while(|line| !line.starts_with("Example"));
    let examples = from_heading.take(1 + EXAMPLES_SHOWN).take_while(|line| !line.is_empty());
    Vec::from_iter(examples).join("\n")
}
