//! The words for what a sensitivity analysis finds.

use super::{Voice, Worded, spoken_with_flags};
use crate::study::{Bounds, Conclusion, Contrast, Gaps, Meaning, Parameter, Zero};
use crate::text::{list, number};

spoken_with_flags!(Zero, Meaning, Conclusion, Gaps, Contrast);

impl Bounds {
    pub(crate) fn sentence(&self) -> String {
        let [low, high, least, most] =
            [self.low, self.high, self.interval_low, self.interval_high].map(number);
        format!(
            "Whatever the missing values are, the estimate lies between {low} and {high} (95% interval {least} to {most})."
        )
    }
}

impl Worded for Zero {
    fn words(&self, _: Voice) -> String {
        match self {
            Self::AsDrawn => "Zero stands for the graph as drawn.".into(),
            Self::Without(edges) => format!("Zero stands for the graph without {}: an added assumption.", list(edges)),
            Self::MarPreset => "The graph gives no estimate to depart from, so zero stands for the mar preset: an added assumption.".into(),
        }
    }
}

fn place(arm: &Option<String>) -> String {
    arm.as_ref().map_or_else(String::new, |arm| format!(" where {arm}"))
}

impl Worded for Meaning {
    #[rustfmt::skip]
    fn words(&self, _: Voice) -> String {
        let (name, place) = (&self.variable, place(&self.arm));
        let visits = match self.other_visits.as_deref() {
            None => String::new(),
            Some([]) => ", among those who stayed until that visit; earlier dropout is not tilted".into(),
            Some(others) => format!(", and likewise for {}", list(others)),
        };
        let implies = self.after_dropout.map_or("the graph".into(), |it| it.method().title().to_lowercase());
        match (self.parameter, self.event.as_ref().map(list)) {
            (Parameter::Delta, None) => format!("Missing values of {name}{place} are delta higher than {implies} implies."),
            (Parameter::Delta, Some(level)) => format!("Among rows that miss {name}{place}, the chance of {level} is delta higher than the graph implies."),
            (Parameter::Gamma, None) => format!("Each unit of {name} multiplies its own odds of being missing{place} by exp(gamma){visits}."),
            (Parameter::Gamma, Some(level)) => format!("Having {level} multiplies the odds that {name} is missing{place} by exp(gamma){visits}."),
        }
    }
}

impl Worded for Conclusion {
    #[rustfmt::skip]
    fn words(&self, _: Voice) -> String {
        const CAUTION: &str = "With so few complete rows for the models, a tilt moves the estimate less than it should; rely on delta.";
        // Where a tilt is too weak, finding no tipping point is no evidence that there is none.
        let Some(tipping) = self.tipping.as_ref().filter(|it| it.at.is_some() || !self.is_too_weak) else { return CAUTION.into() };
        let (name, place, null) = (self.parameter.name(), place(&self.arm), tipping.null);
        let (now, then) = if tipping.holds_at_first { ("holds", "leaves") } else { ("excludes", "reaches") };
        let found = match tipping.at {
            Some(value) => format!("The interval {now} {null} at first, and {then} it at {name} = {}{place}.", number(value)),
            None => format!("The interval {now} {null} at every possible {name} that was tried{place}."),
        };
        if self.is_too_weak { format!("{found} {CAUTION}") } else { found }
    }
}

impl Worded for Gaps {
    fn words(&self, voice: Voice) -> String {
        let listed = |values: &[f64]| list(values.iter().map(f64::to_string));
        match self {
            Self::Failed { parameter, values, first } => {
                let values =
                    if values.len() > 4 { "some values".to_owned() } else { listed(values) };
                format!(
                    "There is no estimate with {} at {values}. {}",
                    parameter.name(),
                    first.words(voice)
                )
            }
            Self::Impossible(values) => {
                format!(
                    "No missing values could give delta = {}, so disregard that.",
                    listed(values)
                )
            }
        }
    }
}

impl Worded for Contrast {
    fn words(&self, voice: Voice) -> String {
        let note = self.note.as_ref().map(|note| note.words(voice));
        let span = if self.spans_quartiles { "upper against lower quartile, " } else { "" };
        match (
            self.at.as_ref().map(|level| format!("{span}at {level}")).or(note),
            self.is_deviation,
        ) {
            (Some(note), true) => format!("one standard deviation, {note}"),
            (None, true) => "one standard deviation".into(),
            (note, false) => note.unwrap_or("against the reference".into()),
        }
    }
}
