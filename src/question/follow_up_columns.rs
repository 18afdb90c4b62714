//! A time to an event, as columns on a frame's rows.

use anyhow::{Context, Result};

use super::Frame;
use super::equation::conjunction;
use super::follow_up::{Ending, FollowUp};
use crate::fit::DesignColumn;

impl FollowUp {
    /// The time, and one where it ended in the event.
    pub(crate) fn bound(&self, frame: &Frame) -> Result<[DesignColumn; 2]> {
        let time = frame
            .input(&self.time)?
            .raw_column()
            .with_context(|| format!("{} is not numeric", self.time))?;
        let event = match &self.event {
            Ending::Column(name) => frame
                .input(name)?
                .dummies()
                .pop()
                .with_context(|| format!("{name} has no levels"))?,
            Ending::Condition(condition) => conjunction(&condition.tests, frame)?,
        };
        Ok([time, event])
    }
}
