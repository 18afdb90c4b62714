//! A time to an event, as columns on a frame's rows.

use anyhow::{Context, Result};

use super::Frame;
use super::equation::conjunction;
use super::follow_up::FollowUp;
use crate::fit::DesignColumn;

impl FollowUp {
    /// The time, and one where it ended in the event, which has the condition for its label.
    pub(crate) fn bound(&self, frame: &Frame) -> Result<[DesignColumn; 2]> {
        let time = frame
            .input(&self.time)?
            .raw_column()
            .with_context(|| format!("{} is not numeric", self.time))?;
        let condition = self.event.condition(|name| Ok(&frame.input(name)?.column))?;
        let event = conjunction(&condition.tests, frame)?;
        Ok([time, DesignColumn { label: condition.to_string(), ..event }])
    }
}
