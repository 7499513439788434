//! What help shows. `-h` fits a screen, with the few options that most people need. `--help` has every
//! option that applies.

use clap::{Arg, Command};

/// The options in each command's `-h`. One that is not here shows those that have no heading.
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

/// Commands share their server's options, but these make no difference to them.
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
const EXAMPLES_SHOWN: usize = 3;

/// clap has one list of commands for both kinds of help, so it must be told which `is_short`.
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

fn shortened(command: Command) -> Command {
    let flags_in = |table: &[(&str, &'static str)]| {
        table.iter().find(|row| row.0 == command.get_name()).map(|row| row.1)
    };
    let common = flags_in(&COMMON);
    let unused = flags_in(&UNUSED).unwrap_or_default();
    let arrange = |option: Arg| {
        let is_among = |flags: &str| flags.split(' ').any(|flag| Some(flag) == option.get_long());
        match common.map_or(option.get_help_heading().is_none(), is_among) {
            _ if option.is_positional() => option,
            _ if is_among(unused) => option.hide(true),
            true => option.help_heading(None),
            false => option.hide_short_help(true),
        }
    };
    let command = command.mut_args(arrange).mut_subcommands(shortened);
    let Some(notes) = command.get_after_help().map(ToString::to_string) else { return command };
    let examples = notes.lines().skip_while(|line| !line.starts_with("Example"));
    let examples =
        Vec::from_iter(examples.take(1 + EXAMPLES_SHOWN).take_while(|line| !line.is_empty()));
    command.after_help(examples.join("\n")).after_long_help(notes)
}
