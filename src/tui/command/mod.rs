//! The `:` commands.

mod complete;
mod line;
mod table;
mod typed;

use std::sync::LazyLock;

use anyhow::{Result, bail, ensure};

use self::complete::Completes;
pub(crate) use self::complete::Listing;
pub(crate) use self::line::CommandLine;
pub(crate) use self::typed::{hold_typed, release_typed};
use super::{State, edits};
use crate::study::settings::{Group, SETTINGS, Setting};
use crate::text;

/// The question's settings, the actions, and then the other settings. Running, completion, the help and the
/// manual all read this.
pub(crate) static COMMANDS: LazyLock<Vec<Command>> = LazyLock::new(|| {
    let settings = |is_question| {
        let own = SETTINGS.iter().filter(move |it| (it.group == Group::Question) == is_question);
        own.map(|setting| Command {
            names: setting.names,
            argument: setting.argument,
            completes: setting.takes.into(),
            help: setting.help,
            run: Run::Setting(setting),
            needs_study: true,
        })
    };
    settings(true).chain(table::ACTIONS.iter().copied()).chain(settings(false)).collect()
});

#[derive(Clone, Copy)]
pub(super) struct Command {
    /// Its name, then any aliases.
    names: &'static str,
    /// Empty for a command that takes none.
    argument: &'static str,
    completes: Completes,
    pub help: &'static str,
    run: Run,
    /// Typed while a study is opening, it waits for that study.
    needs_study: bool,
}

#[derive(Clone, Copy)]
enum Run {
    Action(fn(&mut State, &str) -> Result<()>),
    Setting(&'static Setting),
}

impl Command {
    fn name(&self) -> &'static str {
        self.names.split(' ').next().unwrap_or(self.names)
    }

    pub(crate) fn usage(&self) -> String {
        match self.run {
            Run::Setting(setting) if setting.can_reset() || setting.group == Group::Graph => {
                format!("{} [{}]", self.name(), self.argument)
            }
            _ => format!("{} {}", self.name(), self.argument).trim_end().to_owned(),
        }
    }
}

fn find(name: &str) -> Option<&'static Command> {
    COMMANDS.iter().find(|command| command.names.split(' ').any(|known| known == name))
}

/// The command that a line starts with, and the rest. A variable may share a command's name, so
/// `mean -> y` is an edge.
fn split(line: &str) -> (Option<&'static Command>, &str) {
    let line = line.trim_start();
    let (name, rest) = line.split_once(' ').unwrap_or((line, ""));
    let rest = rest.trim_start();
    (find(name).filter(|_| !rest.starts_with("->") && !rest.starts_with("<-")), rest)
}

pub(crate) fn run(state: &mut State, line: &str) -> Result<()> {
    let edge = (line.contains("->") || line.contains("<-")).then(|| state.graph().parse_edge(line));
    match (split(line), edge) {
        (_, Some(Ok(edge))) => edits::graph::toggle(state, edge),
        ((Some(command), argument), _) => {
            let argument = argument.trim_end();
            let is_stray = !argument.is_empty() && command.argument.is_empty();
            ensure!(!is_stray, "{} takes nothing after it", command.name());
            // Reports and the manual quote values for a shell, and those get copied here.
            let bare = argument.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
            let argument = bare.filter(|bare| !bare.contains('\'')).unwrap_or(argument);
            match command.run {
                Run::Action(run) => run(state, argument),
                Run::Setting(setting) => edits::settings::set(state, setting, argument),
            }
        }
        (_, Some(Err(error))) => Err(error),
        ((None, _), None) => {
            let name = line.split(' ').next().unwrap_or(line);
            let nearest = text::suggestion(name, COMMANDS.iter().map(Command::name));
            bail!("there is no command {name}{nearest}")
        }
    }
}
