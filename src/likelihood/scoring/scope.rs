//! What all the graphs of one comparison share, so that their scores can be set side by side.

use std::sync::Arc;

use anyhow::bail;

use crate::fit::Input;
use crate::fit::thresholds::LEAST_TESTED_ROWS;
use crate::graph::Graph;
use crate::impute::{Draw, Imputer};
use crate::job::{Halt, Job};
use crate::notice::{ModelNotice, ModelReason, Notice};
use crate::question::Frame;

const COPIES: usize = 8;

#[derive(Clone)]
pub(crate) struct ScoreScope {
    pub frame: Frame,
    /// Models gain the curves and interactions that the data insist on.
    pub adds_terms: bool,
    /// Every score is conditional on a row's being in the file, which one with nothing recorded is not.
    pub is_truncated: bool,
    /// With these imputations of `frame`, only the mechanism is scored, by averaging over them.
    imputed: Option<(Arc<Imputer>, Vec<Draw>)>,
    expected_empty_rows: f64,
}

impl ScoreScope {
    /// `truncated` is what the user says, if anything.
    pub(crate) fn new(
        frame: &Frame,
        graph: &Graph,
        adds_terms: bool,
        truncated: Option<bool>,
    ) -> anyhow::Result<Self> {
        let mut partial = frame.inputs_named(&graph.names(graph.partial()))?;
        partial.retain(|input| input.column.missing() > 0);
        let empty =
            frame.all().filter(|row| partial.iter().all(|input| input.column.is_missing(row)));
        let share_missing = |input: &&Input| {
            1.0 - frame.masses().count_of(&frame.seeing(&[input])) / frame.people()
        };
        let expected_empty_rows =
            frame.people() * partial.iter().map(share_missing).product::<f64>();
        if truncated == Some(true) && !empty.is_empty() {
            let variables = partial.iter().map(|input| input.name().to_owned()).collect();
            let rows = frame.masses().count_of(&empty);
            bail!(ModelReason::NotTruncated { rows, variables });
        }
        // The empty pattern is clearly absent only when chance alone would have given several rows of it.
        let is_truncated =
            truncated.unwrap_or(empty.is_empty() && expected_empty_rows >= LEAST_TESTED_ROWS);
        Ok(Self {
            frame: frame.clone(),
            adds_terms,
            is_truncated,
            imputed: None,
            expected_empty_rows,
        })
    }

    /// With imputations in place of the sum over missing values.
    pub(crate) fn averaged_over(self, imputer: Arc<Imputer>, job: &Job) -> Result<Self, Halt> {
        let (frame, draws) = (imputer.units.clone(), imputer.draws(COPIES, job)?);
        Ok(Self { frame, imputed: Some((imputer, draws)), ..self })
    }

    /// Each is filled in only when its turn comes.
    pub(super) fn copies(&self) -> impl Iterator<Item = Frame> {
        self.imputed
            .iter()
            .flat_map(|(imputer, draws)| draws.iter().map(|it| imputer.filled(it, |_, _| true)))
    }

    pub(crate) fn is_exact(&self) -> bool {
        self.imputed.is_none()
    }

    pub(crate) fn notes(&self) -> Vec<Notice> {
        let truncated = ModelNotice::Truncated { expected_rows: self.expected_empty_rows };
        let averaged = ModelNotice::MechanismOnly { copies: COPIES };
        let notes =
            [self.is_truncated.then_some(truncated), (!self.is_exact()).then_some(averaged)];
        notes.into_iter().flatten().map(Notice::from).collect()
    }
}
