//! Each method as a way to average one number over everybody.

use super::{Fitted, Outcomes};
use crate::estimate::average::Averager;
use crate::estimate::diagnostics::Guarantee;
use crate::estimate::outcome_basis::Modelling;
use crate::fit::{Basis, Feature};
use crate::job::Halt;
use crate::notice::FitReason;
use crate::question::{Method, Score};

impl Fitted<'_> {
    /// The method's averager, and whether it predicts the outcome and not the score.
    pub(super) fn averager(&mut self, method: Method) -> Result<(Box<dyn Averager>, bool), Halt> {
        let is_weighting = method == Method::Ipw && !matches!(self.outcomes, Outcomes::Pieces(_));
        if is_weighting || self.guarantee == Guarantee::NothingMissing {
            return Ok((Box::new(self.weighted.clone()), false));
        } else if method == Method::Mr {
            return Ok((Box::new(self.calibrated()?), false));
        }
        let found = match &self.score.causal {
            Some(causal) => self.averager_of_effect(method, causal),
            None => self.predicting(method),
        };
        let has_both = self.best_method() == Method::Dr && self.guarantee != Guarantee::KnownDesign;
        if self.notes.lacks_products && has_both {
            self.guarantee = Guarantee::ResponseModels;
        }
        found
    }

    fn predicting(&mut self, method: Method) -> Result<(Box<dyn Averager>, bool), Halt> {
        let imputes = match self.imputes {
            Some(imputes) => imputes,
            None => self.best_method() == Method::Dr && self.must_impute()?,
        };
        self.imputes = Some(imputes);
        Ok((self.modelled(method, imputes, self.score)?, imputes))
    }

    /// Whether a model of the outcome will do, and is better than models of the score.
    fn must_impute(&mut self) -> Result<bool, Halt> {
        let frame = self.context.frame;
        let mut conditions = self
            .score
            .regressors()
            .chain([&self.score.gate])
            .flat_map(|column| &column.factors)
            .peekable();
        let is_known = |(name, _): &(String, Feature)| {
            frame.input(name).is_ok_and(|input| input.column.missing() == 0)
        };
        if conditions.peek().is_none()
            || !self.score.traits().is_linear_in_outcome
            || !self.score.gate.factors.is_empty()
            || !conditions.all(is_known)
        {
            return Ok(false);
        }
        // Models of a regression's score hold every product of a predictor with the rest. They are
        // no more robust than a model of the outcome, and far noisier.
        if self.score.traits().has_slopes && self.context.settings.outcome_basis == Basis::Auto {
            return Ok(true);
        }
        Ok(!self.has_products(self.score)?)
    }

    /// Whether the rows support the products that models of `score` need. If not, the attempt leaves no trace.
    pub(super) fn has_products(&mut self, score: &Score) -> Result<bool, Halt> {
        let before = self.notes.clone();
        let lacks = Halt::split(self.modelled(Method::Aipw, false, score))?.is_err()
            || self.notes.lacks_products;
        if lacks {
            self.notes = before;
            if let Outcomes::Patterns(mixture) = &mut self.outcomes {
                mixture.forget_outcome_models();
            }
        }
        Ok(!lacks)
    }

    /// With outcome models on the columns that `score` calls for.
    pub(super) fn modelled(
        &mut self,
        method: Method,
        imputes: bool,
        score: &Score,
    ) -> Result<Box<dyn Averager>, Halt> {
        let (context, notes) = (self.context, &mut self.notes);
        if let (Outcomes::Plan(weighting), Method::Aipw) = (&mut self.outcomes, method) {
            return Ok(Box::new(weighting.augmented(&mut self.tape, context, score, notes)?));
        }
        let with = Modelling { method, imputes, tape: &self.tape, context, score, notes };
        Ok(match &mut self.outcomes {
            Outcomes::Patterns(mixture) => Box::new(mixture.averager(with)?),
            Outcomes::Dropout(sequence) => Box::new(sequence.averager(with)?),
            Outcomes::Pieces(pieces) => Box::new(pieces.averager(with)?),
            Outcomes::Plan(_) => return Err(FitReason::WeightingOnly.into()),
        })
    }
}
