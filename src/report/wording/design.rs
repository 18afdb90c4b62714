//! The words for facts about how rows were sampled and laid out.

use itertools::Itertools;

use super::{Voice, Worded, spoken_with_flags};
use crate::notice::{DesignReason, Likely, Suspicion};
use crate::text::{brief_list, count, counted, excerpt};

spoken_with_flags!(Suspicion);

const MOST_QUESTIONS_SHOWN: usize = 4;

impl Suspicion {
    /// What was seen, with no full stop.
    pub(crate) fn finding(&self) -> String {
        let name = &self.column;
        match &self.likely {
            Likely::Groups { groups, value, rows: [first, second], .. } => format!(
                "{name} repeats ({} is on {first} and {second}), so the rows look like {} people or \
                 clusters, and not independent",
                excerpt(value),
                count(*groups as f64)
            ),
            Likely::Strata => format!("{name} looks like the strata of a survey"),
            Likely::Weights => format!("{name} looks like sampling weights"),
            Likely::Counts => {
                format!("{name} looks like the number of people that each row stands for")
            }
        }
    }
}

/// With no full stop.
impl Worded for Suspicion {
    fn words(&self, voice: Voice) -> String {
        let set = |setting: &str| voice.set(setting, &self.column);
        let remedy = match &self.likely {
            Likely::Groups { visit: Some(visit), .. } => format!(
                "{} {} if each row is one visit, or {} to analyse the rows as they are",
                set("subject"),
                voice.set("visit", visit),
                set("cluster")
            ),
            Likely::Groups { visit: None, .. } => set("cluster"),
            Likely::Strata => set("strata"),
            Likely::Weights => set("weights"),
            Likely::Counts => set("counts"),
        };
        format!("{}; add {remedy}", self.finding())
    }
}

impl Worded for DesignReason {
    #[rustfmt::skip]
    fn words(&self, voice: Voice) -> String {
        match self {
            Self::Unsettled(all) => format!(
                "{}. If the rows are independent people who each count once, add {}; {} leaves a column out.",
                all.iter().take(MOST_QUESTIONS_SHOWN).map(|it| it.words(voice)).join(". "), voice.setting("independent"), voice.setting("ignore")),
            Self::OneCluster(column) => format!("{column} has one value, and a standard error needs at least two clusters"),
            Self::LonelyStratum { strata, level, first, cluster, others } => format!(
                "the stratum {strata}={} (from {first}) has only one {}{}, so nothing shows how much it varies; add {} to join it to \
                 the next stratum, which errs towards wider intervals",
                excerpt(level), cluster.as_ref().map_or("person".to_owned(), |name| format!("cluster of {name}")),
                match others { 0 => String::new(), 1 => ", as has 1 other".to_owned(), _ => format!(", as have {}", counted(*others as f64, "other")) },
                voice.setting("merge-strata")),
            Self::TwoRowsForOneVisit { subject, visit, rows: [first, second] } => format!(
                "{first} and {second} are both for {subject} at {visit}, and a subject may have one row for each visit; correct the file"),
            Self::UnorderedVisits { column, labels } => format!(
                "neither the values of {column} ({}) nor the order of the rows shows which visit comes first; number the visits, or sort each \
                 subject's rows by time", brief_list(labels)),
            Self::HalfOfLong { has_subject: true } => format!(
                "{} needs {}, the column that tells a subject's rows apart; if there is none, use {} in its place",
                voice.setting("subject"), voice.setting("visit"), voice.setting("cluster")),
            Self::HalfOfLong { has_subject: false } => format!(
                "{} needs {}, the column that says whose visit each row is", voice.setting("visit"), voice.setting("subject")),
            Self::SpreadOverVisits { column, columns } => match columns.last() {
                Some(last) => format!("{column} now has a column for each visit ({}); name one, such as {last}", brief_list(columns)),
                None => format!("{column} is no longer a column, since each visit has columns of its own; name one of those"),
            },
            Self::NoOrderInTime(variables) => format!(
                "nothing shows an order in time among {}; if they are visits, list them from first to last with {}",
                brief_list(variables), voice.setting("visits")),
            Self::AskedButIgnored(column) => format!("the question needs {column}, which {} leaves out", voice.setting("ignore")),
        }
    }
}
