//! Everything that a user can set about a study. The flags, the workbench's commands, their completion and
//! help, and the study file are all made from [`SETTINGS`].

mod overrides;
mod question;
pub(super) mod saved;
mod table;
mod value;

use anyhow::{Context, Result, bail};

pub use self::overrides::Overrides;
pub(crate) use self::table::SETTINGS;
pub use self::table::{Options, SearchOptions, SensitivityOptions};
pub(crate) use self::value::switch;
use super::Study;
use crate::data::ReadOptions;
use crate::text;

#[derive(Debug)]
pub(crate) struct Setting {
    /// Its name, then any aliases.
    pub names: &'static str,
    pub group: Group,
    /// How the help writes its value.
    pub argument: &'static str,
    pub takes: Takes,
    pub help: &'static str,
    pub target: Target,
}

/// Decides a setting's heading in the help, the commands that take it and its place in a study file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Group {
    Question,
    /// What a row stands for.
    Design,
    Graph,
    Estimation,
    Search,
    Sensitivity,
    Reading,
}

/// What a setting's value is made of.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Takes {
    /// On or off.
    Switch,
    /// Numbers, or other text that nothing can complete.
    Text,
    Choice(fn() -> Vec<&'static str>),
    Choices(fn() -> Vec<&'static str>),
    Column,
    Columns,
    /// A whole question, of which a study has one.
    Question,
    Condition,
    /// Codes or a level, perhaps after `COLUMN=`. Each value adds to the earlier ones.
    Codes,
    /// Each value adds to the earlier ones.
    Edge,
}

/// Where a value goes. An empty one restores the default.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Target {
    /// `get` gives what the study file holds, which `set` reads back.
    Study {
        set: fn(&mut Study, &str) -> Result<()>,
        get: fn(&Study) -> Option<toml::Value>,
    },
    /// The data must be read again. The study file holds these options as they are.
    Data(fn(&mut ReadOptions, &str) -> Result<()>),
    // These three redraw the graph, which is what the study file holds.
    Preset,
    Columns,
    Reading,
}

impl Setting {
    pub(crate) fn find(name: &str) -> Result<&'static Self> {
        let found = SETTINGS.iter().find(|setting| setting.names().any(|known| known == name));
        found.with_context(|| {
            let nearest = text::suggestion(name, SETTINGS.iter().map(Self::name));
            format!("there is no setting {name}{nearest}")
        })
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.names.split(' ')
    }

    pub(crate) fn name(&self) -> &'static str {
        self.names().next().unwrap_or(self.names)
    }

    /// Whether it has a default to go back to.
    pub(crate) fn can_reset(&self) -> bool {
        self.group == Group::Design
            || self.group != Group::Graph
                && !matches!(self.takes, Takes::Question | Takes::Codes | Takes::Columns)
    }

    /// For a setting whose target is the study.
    pub(crate) fn set(&self, study: &mut Study, value: &str) -> Result<()> {
        let Target::Study { set, .. } = self.target else {
            bail!("{} is saved as the graph or under data.read", self.name())
        };
        self.blamed(set(study, value))?;
        study.options.check()
    }

    /// For a setting whose target is how the data are read.
    pub(crate) fn set_reading(&self, reading: &mut ReadOptions, value: &str) -> Result<()> {
        if let Target::Data(set) = self.target { self.blamed(set(reading, value)) } else { Ok(()) }
    }

    /// A fault in a question quotes it, and needs no name.
    fn blamed(&self, outcome: Result<()>) -> Result<()> {
        if self.group == Group::Question { outcome } else { outcome.context(self.name()) }
    }

    /// Its value in a study, if it has one of its own there.
    pub(crate) fn get(&self, study: &Study) -> Option<toml::Value> {
        if let Target::Study { get, .. } = self.target { get(study) } else { None }
    }
}

impl Group {
    pub(crate) fn heading(self) -> &'static str {
        match self {
            Self::Question => "The question",
            Self::Design => "What a row stands for",
            Self::Graph => "The graph",
            Self::Estimation => "Estimation",
            Self::Search => "The search",
            Self::Sensitivity => "Sensitivity",
            Self::Reading => "Reading the data",
        }
    }
}

impl Takes {
    /// The words that it is chosen from, if it is.
    pub(crate) fn choices(self) -> Vec<&'static str> {
        match self {
            Self::Switch => vec!["on", "off"],
            Self::Choice(choices) | Self::Choices(choices) => choices(),
            _ => Vec::new(),
        }
    }

    /// Whether several values are given one at a time. Other lists are one value, with commas.
    pub(crate) fn adds(self) -> bool {
        matches!(self, Self::Codes | Self::Edge)
    }
}
