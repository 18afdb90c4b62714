//! Fitting one propensity at one combination of its indicator parents.

use super::{Fits, Fitter, Piece};
use crate::estimate::odds_model::OddsRequest;
use crate::estimate::patterns::{Set, is_within, named};
use crate::fit::{Loss, Rows, Side, Var};
use crate::identify::{Propensity, bits, subsets};
use crate::job::Halt;
use crate::notice::{FitReason, Qualifier, require};

/// The number of combinations of indicator parents can double with each one.
const MOST_MODELS: usize = 500;

/// A step at one level, with the terms fitted so far.
struct StepAtLevel<'a> {
    step: &'a Propensity,
    /// Its place in the plan.
    place: usize,
    /// The indicator parents that are 0.
    level: Set,
    /// The indicators that are 1 in every row used, the step's other parents among them.
    held: Set,
    /// Whether the step's propensity is a factor of the final weights.
    is_factor: bool,
    /// The rows in which the whole block is observed.
    reference: Side,
    /// For each set of members that go missing together, its term on the reference rows.
    terms: Vec<(Set, Var)>,
}

impl Fitter<'_> {
    /// The log odds that a step's indicator is 0 when its parents in `level` are, if it ever is.
    pub(super) fn fit_step(&mut self, place: usize, level: Set) -> Result<Option<Fits>, Halt> {
        let step = &self.plan.steps[place];
        debug_assert!(is_within(level, step.known_at_zero));
        let held = step.held | (step.known_at_zero & !level);
        let restored =
            step.restored.iter().fold(0, |all, &d| all | 1 << self.plan.steps[d].parents.of);
        let rows = self.select(held | step.members() | restored, level);
        let is_factor = self.plan.factors.contains(&place);
        let mut stage = StepAtLevel {
            step,
            place,
            level,
            held,
            is_factor,
            reference: rows.into(),
            terms: Vec::new(),
        };

        let occurring = self.occurring(&stage)?;
        let own: Set = 1 << step.parents.of;
        if occurring.iter().all(|(set, _)| set & own == 0) {
            return Ok(None);
        }
        let divisors = [&step.weights[..], &step.restored[..]].concat();
        stage.reference.weight = self.weight(&divisors, &stage.reference.rows)?;
        for (set, target) in occurring {
            let fit = self.fit_term(&stage, set, target)?;
            if step.block.is_empty() {
                return Ok(Some(fit));
            }
            stage.terms.push((set, self.predict(fit, &stage.reference.rows)));
        }
        self.marginalise(&stage).map(Some)
    }

    /// Each set of members that is missing in some usable row, smallest first, with those rows.
    fn occurring(&self, stage: &StepAtLevel) -> Result<Vec<(Set, Rows)>, Halt> {
        let StepAtLevel { step, level, held, .. } = *stage;
        let names = |set| named(set, &self.plan.partial);
        let mut occurring: Vec<(Set, Rows)> = Vec::new();
        for set in subsets(step.members()) {
            let others = step.members() & !set;
            let target = self.select(held | others, level | set);
            let has_rows = |inner: &Set| occurring.iter().any(|(known, _)| known == inner);
            // With no target row the odds are zero, unless requiring other values is what emptied it.
            let unseen = if target.is_empty() {
                let single =
                    step.block.iter().chain([&step.parents]).find(|member| set == 1 << member.of);
                let occurs = |parents: &Set| {
                    !self.select(held & parents, (level & parents) | set).is_empty()
                };
                single.map(|member| member.indicators).filter(occurs).map(|_| (set, held | others))
            } else if stage.reference.rows.is_empty() {
                Some((level, held | step.members()))
            } else {
                let inner =
                    subsets(set).into_iter().find(|inner| *inner != set && !has_rows(inner));
                inner.map(|inner| (inner, step.members() & !inner))
            };
            if let Some((missing, seen)) = unseen {
                return Err(FitReason::NoRowsWith {
                    missing: names(missing | level),
                    observed: names(seen),
                }
                .into());
            }
            occurring.extend((!target.is_empty()).then_some((set, target)));
        }
        Ok(occurring)
    }

    /// Fits the odds of the rows that miss exactly `set` of the block against the reference rows,
    /// beyond what the offsets and the terms inside it explain.
    fn fit_term(&mut self, stage: &StepAtLevel, set: Set, target: Rows) -> Result<Fits, Halt> {
        let (step, rows) = (stage.step, &stage.reference.rows);
        let mut weight = stage.reference.weight;
        for &offset in &step.offsets {
            if self.plan.steps[offset].parents.indicators & set != 0 {
                let (as_seen, as_missing) =
                    (self.inverse(offset, rows, 0)?, self.inverse(offset, rows, set)?);
                let chance = self.tape.reciprocal(as_missing);
                let ratio = self.tape.product(as_seen, chance);
                weight = Some(self.tape.weigh(weight, ratio));
            }
        }
        if set.count_ones() > 1 {
            let inner = self.odds(stage, set);
            weight = Some(self.tape.weigh(weight, inner));
        }
        let target = Side { weight: self.weight(&step.weights, &target)?, rows: target };
        let (observed, partial) = step.term_inputs(set);
        let request = OddsRequest {
            indicators: named(set, &self.plan.indicators),
            qualifier: self.qualifier(stage, step.members() & !set),
            inputs: self.inputs(&observed, partial),
            loss: if set.count_ones() == 1 { Loss::Logistic } else { Loss::Calibration },
            reference: Side { rows: rows.clone(), weight },
            target,
            key: None,
        };
        self.record(stage, set, request)
    }

    /// Sums the rest of the block out. The result depends on the indicator's own parents alone, but
    /// its terms need the whole block's variables, so it is fitted as a model of those parents.
    fn marginalise(&mut self, stage: &StepAtLevel) -> Result<Fits, Halt> {
        let (parents, rows) = (&stage.step.parents, &stage.reference.rows);
        let own: Set = 1 << parents.of;
        let (mut missing, mut seen) = (Vec::new(), Vec::new());
        for &(set, _) in &stage.terms {
            if set & own == 0 { &mut seen } else { &mut missing }.push(self.odds(stage, set));
        }
        let [missing, seen] =
            [(0.0, missing), (1.0, seen)].map(|(none, odds)| self.tape.sum(rows, none, odds));
        // As shares of one, so that a row with extreme odds counts no more than any other.
        let total = self.tape.sum(rows, 0.0, [missing, seen]);
        let scale = self.tape.reciprocal(total);
        let [reference, target] = [seen, missing]
            .map(|odds| Side { rows: rows.clone(), weight: Some(self.tape.product(odds, scale)) });
        let request = OddsRequest {
            indicators: named(own, &self.plan.indicators),
            qualifier: self.qualifier(stage, 0),
            inputs: self.inputs(&parents.observed, parents.partial),
            loss: Loss::Logistic,
            reference,
            target,
            key: None,
        };
        self.record(stage, 0, request)
    }

    /// On the reference rows: the product of the terms fitted so far that lie within `set`.
    fn odds(&mut self, stage: &StepAtLevel, set: Set) -> Var {
        let inside = stage.terms.iter().filter(|(inner, _)| is_within(*inner, set));
        let log_odds = self.tape.sum(&stage.reference.rows, 0.0, inside.map(|&(_, term)| term));
        self.tape.exp(log_odds)
    }

    fn record(
        &mut self,
        stage: &StepAtLevel,
        set: Set,
        request: OddsRequest,
    ) -> Result<Fits, Halt> {
        let piece = Piece { step: stage.place, level: stage.level, set };
        if let Some(mut augmenting) = self.augmenting.take() {
            let fits = self.augmented(piece, request, &mut augmenting);
            self.augmenting = Some(augmenting);
            return fits;
        }
        require!(self.models.len() < MOST_MODELS, FitReason::TooManyModels(MOST_MODELS));
        let model = request.fit(self.tape, self.context)?;
        let first = model.fit;
        self.pieces.insert(piece, first);
        self.models.push(model);
        Ok(Fits { first, change: None })
    }

    pub(super) fn inputs(&self, observed: &[usize], partial: Set) -> Vec<String> {
        let observed = observed.iter().map(|&at| self.plan.observed[at].clone());
        observed.chain(named(partial, &self.plan.partial)).collect()
    }

    /// Says which model this is, as in `R_x=0`, when it is not simply a factor of the weights.
    fn qualifier(&self, stage: &StepAtLevel, rest_of_block: Set) -> Qualifier {
        let at = |set, is_seen| bits(set).map(move |k| (self.plan.indicators[k].clone(), is_seen));
        let given = at(stage.level, false).chain(at(rest_of_block, true)).collect();
        Qualifier { given, hides_variables: !stage.is_factor }
    }
}
