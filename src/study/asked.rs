//! The question, with what it leaves to the graph and the data settled.

use super::Study;
use crate::question::Estimand;

impl Study {
    /// What verdicts and estimates are about. `estimand` stays as it was typed, and is what is saved.
    pub(crate) fn asked(&self) -> Option<Estimand> {
        let mut asked = self.estimand.clone()?;
        if let Estimand::Effect(effect) = &mut asked
            && let Some(named) = &effect.adjust
        {
            effect.confounders = vec![named.columns(); effect.treatments.len()];
        }
        Some(asked)
    }
}
