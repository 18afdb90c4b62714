//! The words for shadow variables and instruments.

use super::{Voice, Worded};
use crate::estimate::Gamma;
use crate::identify::Opening;
use crate::notice::{AssumedReason, WitnessFault, WitnessKind, Witnesses};
use crate::study::{Bounds, EstimatedTilt};
use crate::text::{self, brief_list, number};

/// "is" or "are", and the like.
fn agreeing(names: &[String], [one, several]: [&'static str; 2]) -> &'static str {
    if names.len() == 1 { one } else { several }
}

impl WitnessKind {
    fn noun(self, names: &[String]) -> &'static str {
        match self {
            Self::Shadow => agreeing(names, ["shadow variable", "shadow variables"]),
            Self::Instrument => agreeing(names, ["instrument", "instruments"]),
        }
    }

    /// What it takes for `witness` to be one for the variable `of`.
    pub(crate) fn meaning(self, witness: &str, of: &str) -> String {
        match self {
            Self::Shadow => format!(
                "Right only if {witness} tells of {of}, and has no effect of its own on whether {of} is missing."
            ),
            Self::Instrument => format!(
                "Right only if {witness} affects whether {of} is missing and is unrelated to its value, as a random incentive is."
            ),
        }
    }

    pub(crate) fn with_article(self) -> &'static str {
        match self {
            Self::Shadow => "a shadow variable",
            Self::Instrument => "an instrument",
        }
    }
}

impl Witnesses {
    /// "the shadow variable parent".
    pub(crate) fn named(&self) -> String {
        let part = |kind: WitnessKind| {
            let names = self.of_kind(kind);
            (!names.is_empty()).then(|| format!("the {} {}", kind.noun(names), brief_list(names)))
        };
        text::list(WitnessKind::ALL.into_iter().filter_map(part))
    }

    /// All that the answer rests on beyond the rest of the graph, in one sentence.
    pub(crate) fn assumption(&self) -> String {
        let Self { variable, shadows, instruments, separators } = self;
        let mut parts = Vec::new();
        parts.extend((!shadows.is_empty()).then(|| {
            let (names, tell) = (brief_list(shadows), agreeing(shadows, ["tells", "tell"]));
            let has = agreeing(shadows, ["has no effect of its", "have no effect of their"]);
            format!("{names} {tell} of {variable} but {has} own on whether it is missing")
        }));
        parts.extend((!instruments.is_empty()).then(|| {
            let (names, affect) = (brief_list(instruments), agreeing(instruments, ["affects", "affect"]));
            let given = if separators.is_empty() { String::new() } else { format!(" given {}", brief_list(separators)) };
            let is = agreeing(instruments, ["is", "are"]);
            format!("{names} {affect} whether {variable} is missing but {is} unrelated to its value{given}")
        }));
        format!(
            "Assumes that {}, and that a step in {variable} multiplies its odds of being missing by the same factor for everyone.",
            parts.join(", that ")
        )
    }
}

impl Worded for AssumedReason {
    fn words(&self, voice: Voice) -> String {
        let (named, variable) = (self.witnesses.named(), &self.witnesses.variable);
        match &self.fault {
            WitnessFault::Weak => format!(
                "The evidence from {named} is too weak to pick one value for how much {variable} affects its own going missing, so there is an interval and no estimate."
            ),
            WitnessFault::Contradicted => format!(
                "No effect of {variable} on its own going missing fits {named}: the added assumption is wrong, or the effect is stronger than these data can follow."
            ),
            WitnessFault::TooFewRows => format!(
                "Too few rows have {variable}, or miss it, or differ in {named}, to show how much {variable} affects its own going missing."
            ),
            WitnessFault::ManyLevels => format!(
                "{variable} has more than two categories, and {named} can fix only one effect on going missing; ask about the category that drives it, as with {}.",
                voice.set("mean", &format!("{variable}=LEVEL"))
            ),
            WitnessFault::MissingTogether(names) => format!(
                "{variable} is hardly ever recorded where {} {} missing, so {named} cannot speak for those rows; if {variable} goes missing there for the same reasons as elsewhere, take {} out of the graph.",
                text::list(names),
                agreeing(names, ["is", "are"]),
                agreeing(names, ["that column", "those columns"])
            ),
            WitnessFault::OtherMethod => {
                format!("This method cannot use {named}; {} can.", voice.set("methods", "dr"))
            }
            WitnessFault::NoFixedWeights => format!(
                "Weights from {named} would take the effect of {variable} on its own going missing as known, so intervals from them would be far too narrow."
            ),
            WitnessFault::BoundsCross => format!(
                "The data refute {named}: no value lies within the bounds of every level, so {variable} differs between them."
            ),
        }
    }
}

/// "0.11 to 0.21", or words for an end that is open.
pub(crate) fn span(low: f64, high: f64, write: impl Fn(f64) -> String) -> String {
    match (low.is_finite(), high.is_finite()) {
        (true, true) => format!("{} to {}", write(low), write(high)),
        (true, false) => format!("{} or more", write(low)),
        (false, true) => format!("{} or less", write(high)),
        (false, false) => "unbounded".to_owned(),
    }
}

impl Gamma {
    pub(crate) fn sentence(&self, variable: &str) -> String {
        let cause = self
            .level
            .as_ref()
            .map_or(format!("Each unit of {variable}"), |it| format!("Having {it}"));
        let ratio = |gamma: f64| text::significant(gamma.exp(), 3);
        let interval = span(self.low, self.high, ratio);
        match self.estimate {
            Some(gamma) => format!(
                "{cause} multiplies the odds that {variable} is missing by {} (95% interval {interval}); gamma = {}.",
                ratio(gamma),
                text::significant(gamma, 3)
            ),
            None if self.low.is_infinite() && self.high.is_infinite() => {
                format!(
                    "The data set no limit on how much {variable} affects its own going missing."
                )
            }
            None => format!(
                "{cause} may multiply the odds that {variable} is missing by {interval} (95% interval)."
            ),
        }
    }
}

impl Bounds {
    pub(crate) fn by_instrument(&self, instruments: &[String]) -> String {
        let [low, high, least, most] =
            [self.low, self.high, self.interval_low, self.interval_high].map(number);
        format!(
            "With no added assumption, the {} {} {} it between {low} and {high} (95% interval {least} to {most}).",
            WitnessKind::Instrument.noun(instruments),
            brief_list(instruments),
            agreeing(instruments, ["puts", "put"])
        )
    }
}

impl EstimatedTilt {
    pub(crate) fn sentence(&self) -> String {
        let Gamma { estimate, low, high, .. } = self.gamma;
        let (named, interval) =
            (self.witnesses.named(), span(low, high, |it| text::significant(it, 3)));
        match estimate.zip(self.estimate.as_ref()) {
            Some((gamma, found)) => {
                let [value, low, high] = [found.estimate, found.low, found.high]
                    .map(|it| text::to_precision(it, found.se));
                format!(
                    "By {named}, gamma is {} (95% interval {interval}), and the estimate is {value} ({low} to {high}).",
                    text::significant(gamma, 3)
                )
            }
            None => format!(
                "By {named}, the 95% interval of gamma is {interval}: too weak to mark a point."
            ),
        }
    }
}

impl Opening {
    /// "remove z -> R_y".
    pub(crate) fn edit(&self) -> String {
        let removed = match self.kind {
            WitnessKind::Shadow => text::first_of(&self.remove, 2),
            // A preset's arrows between variables point either way, and mean nothing by it.
            WitnessKind::Instrument => format!("the edge between {} and {}", self.witness, self.of),
        };
        let mut steps =
            Vec::from_iter((!self.remove.is_empty()).then(|| format!("remove {removed}")));
        steps.extend((!self.add.is_empty()).then(|| format!("add {}", text::list(&self.add))));
        steps.extend(self.needs_true_values.then(|| "read the arrows as true values".to_owned()));
        steps.join(", and ")
    }

    /// "z a shadow variable".
    pub(crate) fn outcome(&self) -> String {
        format!("{} {}", self.witness, self.kind.with_article())
    }
}
