//! A follow-up bound to a frame, with its rows in order of time.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use crate::fit::DesignColumn;
use crate::notice::FollowUpNotice;
use crate::question::follow_up::FollowUp;
use crate::question::{Estimand, Frame};

/// Times that differ by less than this share are one time, as R's `survival` has it: the difference is
/// what arithmetic on dates leaves behind.
const SAME_TIME: f64 = 1.5e-8;

#[derive(Debug)]
pub(super) struct Timeline {
    pub name: String,
    /// One in the rows that end in the event. Its label is the condition.
    pub event: DesignColumn,
    /// The same for each row, since the risk sets read it out of order.
    is_event: Vec<bool>,
    /// The different times, in rising order.
    pub times: Vec<f64>,
    /// For each row that has a time, its place among those.
    pub ranks: Vec<u32>,
    /// Those rows, earliest first.
    pub rising: Vec<u32>,
}

impl Timeline {
    fn new(follow_up: &FollowUp, frame: &Frame) -> Result<Self> {
        let (name, input) = (follow_up.time.clone(), frame.input(&follow_up.time)?);
        let values = input.numbers().with_context(|| format!("{name} is not a number"))?;
        let [_, event] = follow_up.bound(frame)?;
        let (mut times, mut ranks) = (Vec::new(), vec![u32::MAX; values.len()]);
        for &row in input.rising() {
            let time = values[row as usize];
            if times.last().is_none_or(|last| time - last > SAME_TIME * time) {
                times.push(time);
            }
            ranks[row as usize] = times.len() as u32 - 1;
        }
        ensure!(times.first().is_none_or(|first| *first >= 0.0), "{name} has a negative time");
        let is_event = (0..values.len()).map(|row| event.in_row(row) > 0.0).collect();
        Ok(Self { name, event, is_event, times, ranks, rising: input.rising().to_vec() })
    }

    /// How many of the times are no later than `time`.
    pub(super) fn until(&self, time: f64) -> u32 {
        self.times.partition_point(|&own| own <= time * (1.0 + SAME_TIME)) as u32
    }

    /// How many are earlier.
    pub(super) fn before(&self, time: f64) -> u32 {
        self.times.partition_point(|&own| own < time * (1.0 - SAME_TIME)) as u32
    }

    pub(super) fn has_event(&self, row: usize) -> bool {
        self.is_event[row]
    }
}

/// What a score holds for a question about the time to an event.
#[derive(Clone, Debug)]
pub(crate) struct Followed {
    pub(super) timeline: Arc<Timeline>,
    /// For survival, the time of each of the score's outcomes.
    pub(super) at: Vec<f64>,
    /// For a Cox model, the coefficients of the ordinary analysis, from which every other starts.
    pub(super) start: Vec<f64>,
    /// The places of the predictors that have no finite coefficient there.
    pub(super) endless: Vec<usize>,
    pub notices: Vec<FollowUpNotice>,
}

impl Followed {
    pub(super) fn new(timeline: Arc<Timeline>) -> Self {
        Self { timeline, at: vec![], start: vec![], endless: vec![], notices: vec![] }
    }

    /// With nothing yet but its timeline.
    pub(super) fn asked(estimand: &Estimand, frame: &Frame) -> Result<Self> {
        let follow_up = estimand.follow_up().context("the question needs a time and an event")?;
        let outcomes = follow_up.columns();
        if let Some(name) = estimand.conditioned_on().iter().find(|it| outcomes.contains(it)) {
            bail!("{name} is part of the outcome, so it cannot explain it too");
        }
        Ok(Self::new(Arc::new(Timeline::new(follow_up, frame)?)))
    }

    /// Whether `variable` is the time, or bears on whether it ends in the event.
    pub(crate) fn reads(&self, variable: &str) -> bool {
        self.timeline.name == variable || self.timeline.event.reads(variable)
    }

    /// The condition for the event, if it reads `variable`.
    pub(crate) fn event_of(&self, variable: &str) -> Option<String> {
        self.timeline.event.reads(variable).then(|| self.timeline.event.label.clone())
    }
}
