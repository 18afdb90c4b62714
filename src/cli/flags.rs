//! The table of settings as flags, and the arguments that commands share.

use std::marker::PhantomData;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::builder::{NonEmptyStringValueParser, PossibleValuesParser};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

use crate::files::{self, Replacing};
use crate::job::Job;
use crate::study::settings::{Group, SETTINGS, Setting, Takes};
use crate::study::{self, FileKind, Opened, Overrides};

/// Which settings a command takes. One that would change nothing is refused, and not ignored.
pub(super) trait Accepts {
    fn accepts(setting: &Setting) -> bool;

    fn adjust(_: &Setting, flag: Arg) -> Arg {
        flag
    }
}

/// Everything that shapes an analysis, and perhaps what shapes a search or a sensitivity analysis.
pub(super) struct Analysing<const SEARCH: bool = false, const SENSITIVITY: bool = false>;

impl<const SEARCH: bool, const SENSITIVITY: bool> Accepts for Analysing<SEARCH, SENSITIVITY> {
    fn accepts(setting: &Setting) -> bool {
        match setting.group {
            Group::Search => SEARCH,
            Group::Sensitivity => SENSITIVITY,
            _ => true,
        }
    }
}

pub(super) struct Flags<A>(pub Overrides, PhantomData<A>);

impl<A> Flags<A> {
    pub(crate) fn has_any(&self, group: Group) -> bool {
        self.0.given().any(|(setting, _)| setting.group == group)
    }
}

fn negation(setting: &Setting) -> String {
    format!("no-{}", setting.name())
}

fn flag(setting: &'static Setting) -> Arg {
    let flag = Arg::new(setting.name()).long(setting.name()).help(setting.help);
    let flag = setting.names().skip(1).fold(flag, |flag, alias| match alias.parse::<char>() {
        Ok(letter) => flag.short(letter),
        Err(_) => flag.visible_alias(alias),
    });
    let flag = flag
        .help_heading(setting.group.heading())
        .value_name(setting.argument)
        .hide_possible_values(true);
    // An empty value is most often a shell variable that was never set, so it restores no default.
    let flag = flag.value_parser(NonEmptyStringValueParser::new());
    let choices = PossibleValuesParser::new(setting.takes.choices());
    match setting.takes {
        Takes::Switch => flag.num_args(0..=1).require_equals(true).default_missing_value("on"),
        Takes::Text => flag.allow_hyphen_values(true),
        Takes::Choice(_) => flag.value_parser(choices).ignore_case(true),
        Takes::Choices(_) => {
            flag.value_parser(choices).value_delimiter(',').action(ArgAction::Append)
        }
        Takes::Codes => flag.allow_hyphen_values(true).action(ArgAction::Append),
        Takes::Columns | Takes::Edge => flag.action(ArgAction::Append),
        Takes::Column | Takes::Question | Takes::Condition => flag,
    }
}

impl<A: Accepts> Args for Flags<A> {
    fn augment_args(mut command: Command) -> Command {
        for setting in SETTINGS.iter().filter(|setting| A::accepts(setting)) {
            command = command.arg(A::adjust(setting, flag(setting)));
            if setting.can_reset() {
                let reset = Arg::new(negation(setting)).long(negation(setting)).hide(true);
                // A list can be cleared and then added to.
                let rival = (!setting.takes.adds()).then(|| setting.name());
                command = command.arg(reset.action(ArgAction::SetTrue).conflicts_with_all(rival));
            }
        }
        command.after_help(
            "--no-NAME restores the default of a setting that a study file holds, such as --no-extrapolate.\n\n\
             Exit status: 0 done; 2 bad input or usage; 3 no estimate in the report is justified."
        )
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<A: Accepts> FromArgMatches for Flags<A> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut flags = Self(Overrides::default(), PhantomData);
        flags.update_from_arg_matches(matches).map(|()| flags)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        for setting in SETTINGS.iter().filter(|setting| A::accepts(setting)) {
            let mut values =
                Vec::from_iter(matches.get_many(setting.name()).into_iter().flatten().cloned());
            if values.len() > 1 && !setting.takes.adds() {
                values = vec![values.join(",")];
            }
            let reset =
                (setting.can_reset() && matches.get_flag(&negation(setting))).then(String::new);
            for value in reset.into_iter().chain(values) {
                let invalid = |error| clap::Error::raw(clap::error::ErrorKind::InvalidValue, error);
                self.0.set(setting.name(), &value).map_err(invalid)?;
            }
        }
        Ok(())
    }
}

/// Of the commands that write files.
#[derive(Args)]
pub(super) struct Force {
    /// Replace a file even if it is not lacuna's own unedited output; an input is never replaced
    #[arg(long)]
    force: bool,
}

impl Force {
    pub(crate) fn replacing(&self) -> Replacing {
        if self.force { Replacing::Anything } else { Replacing::OwnOutput }
    }
}

/// The files and flags of a command that analyses one study.
#[derive(Args)]
pub(super) struct StudyArguments<A: Accepts = Analysing> {
    /// DATA [GRAPH], or a study file (.toml). - reads the data from standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Print one line of JSON
    #[arg(long)]
    pub json: bool,
    /// Also write the study to this new .toml file, to reopen or rerun it
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    #[command(flatten)]
    flags: Flags<A>,
}

impl<A: Accepts> StudyArguments<A> {
    /// Does `work` under a progress bar, and saves the study if that succeeds.
    pub(crate) fn run<T>(
        &self,
        work: impl FnOnce(&Opened, &Job) -> Result<T>,
    ) -> Result<(Opened, T)> {
        let opened = study::open(&self.files, &self.flags.0, &Job::default())?;
        let mut saving = None;
        if let Some(path) = &self.save {
            let is_study = FileKind::of(path) == FileKind::Study;
            ensure!(is_study, "a study's file name ends in .toml, unlike {}", path.display());
            files::ensure_not_input(path, &opened.inputs)?;
            let text = study::file::to_text(&opened.study, path.parent())?;
            files::ensure_unchanged(path, text.as_bytes(), files::Stamp::ABSENT)?;
            saving = Some((path, text));
        }
        let found = super::progress::watched(|job| work(&opened, job))?;
        if let Some((path, text)) = saving {
            files::save_if_unchanged(path, text, files::Stamp::ABSENT)?;
        }
        Ok((opened, found))
    }
}
