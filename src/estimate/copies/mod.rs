//! The imputation route: doubly robust for the outcome, in each completed copy of the covariates.
//!
//! In each copy the outcome is blanked again, which leaves one partly missing variable, and [`Fitted`]
//! answers the question as it would for such data. The copies are pooled by Rubin's rules.

mod direct;
mod each;
mod layout;
mod mechanism;
mod multiple;

use std::sync::Arc;

use rayon::prelude::*;

use self::each::OfCopy;
use self::layout::{Layout, variable_to_blank};
pub(crate) use self::mechanism::{check_support, describe_on_copies};
pub(crate) use self::multiple::multiple_imputation;
use super::context::{Context, Memo};
use super::diagnostics::{Guarantee, Imputation};
use super::fitted::{Findings, Fitted};
use super::pictures::Pictures;
use crate::fit::thresholds::MONTE_CARLO_SHARE;
use crate::notice::{FitNotice, Notice};

use crate::identify::{Mechanism, Route};
use crate::impute::{Draw, Imputer, pool};
use crate::job::{Halt, Job};
use crate::question::{Estimand, Estimate, Frame, Method, Score, Term};

/// Half of [`MONTE_CARLO_SHARE`] is sought as far as this many copies, and cells in them all, since one changed cell
/// can redraw them.
const CHEAP_COPIES: f64 = 32.0;
const CHEAP_CELLS: f64 = 8e5;
const LEAST_COPIES: usize = 8;
const MOST_COPIES: usize = 120;
/// Copies of tables cost next to nothing, and serve only to measure a variance.
const TABLE_COPIES: usize = 100;
/// For what needs a few copies' average and not their variance.
pub(crate) const FEW_COPIES: usize = 4;

type Found = Result<Vec<Estimate>, Halt>;

/// One copy, with the question bound to it.
pub(crate) struct Completed {
    pub frame: Frame,
    pub score: Score,
    memo: Memo,
    /// The imputer's unit behind each row; nothing when the rows are the units.
    units: Option<Vec<usize>>,
}

impl Completed {
    /// `filled` is the imputer's units under `draw`. People whom it puts outside a subgroup are dropped.
    fn new(
        imputer: &Imputer,
        draw: &Draw,
        filled: &Frame,
        estimand: &Estimand,
        memo: Memo,
    ) -> Result<Self, Halt> {
        let (is_inside, filled) = filled.settle_subgroup()?;
        let (frame, units) = with_people(imputer, draw, filled, |unit| is_inside[unit]);
        let score = Score::of_filled(estimand, &frame)?;
        Ok(Self { frame, score, memo, units })
    }

    pub(crate) fn context<'a>(&'a self, outer: Context<'a>) -> Context<'a> {
        Context { frame: &self.frame, memo: &self.memo, ..outer }
    }
}

/// The units that `is_kept` accepts and that have people in `draw`, and which those are unless it is all.
fn with_people(
    imputer: &Imputer,
    draw: &Draw,
    filled: Frame,
    is_kept: impl Fn(usize) -> bool,
) -> (Frame, Option<Vec<usize>>) {
    let units = imputer.units.all().indices();
    let people: Vec<f64> =
        units.clone().map(|unit| f64::from(is_kept(unit)) * imputer.people(draw, unit)).collect();
    if units.clone().all(|unit| people[unit] > 0.0 && people[unit] == filled.masses().count(unit)) {
        return (filled, None);
    }
    (filled.recounted(&people), Some(units.filter(|&unit| people[unit] > 0.0).collect()))
}

pub(crate) struct Copies<'a> {
    context: Context<'a>,
    mechanism: &'a Mechanism,
    estimand: &'a Estimand,
    /// Bound to the incomplete frame. It fixes which terms are reported.
    score: &'a Score,
    imputer: Arc<Imputer>,
    layout: Layout,
    /// The limit of the copies if it is known, or else the first. Diagnostics are of this one, and
    /// every copy gets the curves and interactions that it calls for.
    leading: Completed,
    leading_warnings: Vec<Notice>,
    warnings: Vec<Notice>,
    may_weigh_patterns: bool,
}

impl<'a> Copies<'a> {
    /// Imputes, and checks that the data support it. `variable` is blanked again in each copy, and is
    /// by default the one that [`variable_to_blank`] names.
    pub(crate) fn new(
        mechanism: &'a Mechanism,
        estimand: &'a Estimand,
        score: &'a Score,
        variable: Option<&str>,
        context: Context<'a>,
    ) -> Result<Self, Halt> {
        let mut warnings = check_support(mechanism, &score.variables, Some(score), context)?;
        let imputer = context.imputer(mechanism, Some(estimand))?;
        let usual = variable_to_blank(estimand, context.frame)?;
        let layout = Layout::new(
            mechanism,
            &imputer.units,
            variable.or(usual.as_deref()),
            &score.variables,
            variable.is_none(),
        )?;
        let draw = imputer
            .limit()
            .map_or_else(|| imputer.draws(1, context.job).map(|mut it| it.remove(0)), Ok)?;
        let leading = complete(&imputer, &layout, estimand, &draw, Memo::of_first_copy())?;
        let leading_warnings =
            Fitted::new(&layout.route, &leading.score, leading.context(context))?.into_warnings();
        warnings.extend(imputer.warnings.iter().cloned());
        Ok(Self {
            context,
            mechanism,
            estimand,
            score,
            imputer,
            layout,
            leading,
            leading_warnings,
            warnings,
            may_weigh_patterns: false,
        })
    }

    /// The route that answers the question in each copy.
    pub(crate) fn route(&self) -> &Route {
        &self.layout.route
    }

    /// The same imputations with another variable blanked again, in all the rows that miss it.
    pub(crate) fn blanking(&self, variable: &str) -> Result<Self, Halt> {
        Self::new(self.mechanism, self.estimand, self.score, Some(variable), self.context)
    }

    fn completed(&self, draw: &Draw) -> Result<Completed, Halt> {
        complete(
            &self.imputer,
            &self.layout,
            self.estimand,
            draw,
            self.leading.memo.for_another_copy(),
        )
    }

    fn fit<'c>(&'c self, copy: &'c Completed, job: &'c Job) -> Result<Fitted<'c>, Halt> {
        Fitted::unchecked(
            &self.layout.route,
            &copy.score,
            Context { job, ..copy.context(self.context) },
        )
    }

    /// A few copies, or just their limit, with the leading copy's curves and interactions.
    pub(crate) fn few(&self) -> Result<Vec<Completed>, Halt> {
        Halt::split(self.fit(&self.leading, self.context.job)?.estimates(Method::Dr, &[]))?.ok();
        let draws = self
            .imputer
            .limit()
            .map_or_else(|| self.imputer.draws(FEW_COPIES, self.context.job), |it| Ok(vec![it]))?;
        draws.par_iter().map(|draw| self.completed(draw)).collect()
    }

    /// Each of `methods` for `terms`, pooled over as many copies as they need.
    fn find_in_copies(
        &self,
        methods: &[Method],
        terms: &[Term],
        with_odds_ratios: bool,
    ) -> Result<Findings, Halt> {
        let context = self.context;
        let leading = Fitted::rechecked(
            &self.layout.route,
            &self.leading.score,
            &self.leading_warnings,
            self.leading.context(context),
        )?;
        let mut found =
            leading.find(methods, &self.leading.score.own_terms(terms)?, with_odds_ratios)?;
        let is_limit = self.imputer.has_limit();
        let (estimates, odds_ratios) = (found.estimates.clone(), found.odds_ratios.clone());
        let mut copies = Vec::from_iter((!is_limit).then_some(OfCopy { estimates, odds_ratios }));
        let analyse = |(place, draw): (usize, &Draw)| {
            let most = MOST_COPIES.max(place + 1) as u64;
            context.job.advance("Estimating in each copy", place as u64, most)?;
            self.of_copy(place, draw, methods, terms, with_odds_ratios && place < LEAST_COPIES)
        };
        let (mut estimates, mut most_used) = (Vec::new(), 0);
        let cells = self.imputer.units.all().len() * self.imputer.units.inputs().count();
        let cheap = CHEAP_COPIES.min(CHEAP_CELLS / cells as f64);
        // Each method decides for itself how many copies it needs, so that asking for one changes no other.
        for place in 0..methods.len().max(1) {
            let mut wanted =
                if is_limit && !context.frame.is_a_law() { TABLE_COPIES } else { LEAST_COPIES }
                    .max(context.settings.least_copies);
            loop {
                let draws = self.imputer.draws(wanted, context.job)?;
                let further: Vec<_> =
                    draws.par_iter().enumerate().skip(copies.len()).map(analyse).collect();
                context.job.check()?;
                copies.extend(further.into_iter().collect::<Result<Vec<OfCopy>, Halt>>()?);
                let Some(leading) = found.estimates.get(place) else { break };
                let pooled = self.pooled(
                    terms,
                    leading,
                    copies[..wanted].iter().map(|copy| &copy.estimates[place]),
                );
                let needed =
                    pooled.as_ref().map_or(0.0, |(_, needed)| needed.max(cheap.min(4.0 * needed)));
                if is_limit || needed <= wanted as f64 || wanted >= MOST_COPIES {
                    estimates.push(pooled.map(|(estimates, _)| estimates));
                    break;
                }
                // A variance from few copies is rough, so it is looked at again before going far.
                wanted = (needed.ceil() as usize)
                    .next_multiple_of(FEW_COPIES)
                    .min(3 * wanted)
                    .min(MOST_COPIES);
            }
            most_used = if methods.get(place) == Some(&Method::Dr) || !methods.contains(&Method::Dr)
            {
                wanted.max(most_used)
            } else {
                most_used
            };
        }
        let tables: Vec<_> =
            copies.iter().take(LEAST_COPIES).map(|copy| &copy.odds_ratios[..]).collect();
        found.odds_ratios = mechanism::pool_odds_ratios(&found.odds_ratios, &tables, is_limit);
        found.estimates = estimates;
        // Support is judged on the recorded values, where that has anything to say.
        let is_support = |it: &Notice| matches!(it, Notice::Fit(FitNotice::UnsupportedRows(_)));
        found.warnings.retain(|it| !(is_support(it) && self.warnings.iter().any(is_support)));
        found.warnings.extend(self.warnings.iter().cloned());
        let diagnostics = &mut found.diagnostics;
        diagnostics.guarantee = match diagnostics.guarantee {
            Guarantee::NothingMissing => Guarantee::ImputationModels,
            Guarantee::ResponseModels => Guarantee::ImputationAndResponseModels,
            _ => Guarantee::ImputationAndEitherModel,
        };
        diagnostics.imputation = Some(Imputation {
            copies: most_used,
            is_exact: is_limit,
            variables: self
                .imputer
                .imputed()
                .filter(|name| !self.layout.is_blanked(name))
                .map(str::to_owned)
                .collect(),
            models: self.imputer.models.clone(),
        });
        Ok(found)
    }

    /// One method's estimates over `copies`, and the number of copies that its worst term needs.
    fn pooled<'c>(
        &self,
        terms: &[Term],
        leading: &Found,
        copies: impl Iterator<Item = &'c Found>,
    ) -> Result<(Vec<Estimate>, f64), Halt> {
        let limit =
            Some(leading.as_ref().map_err(Halt::clone)?).filter(|_| self.imputer.has_limit());
        let copies: Vec<&Vec<Estimate>> =
            copies.map(|copy| copy.as_ref().map_err(Halt::clone)).collect::<Result<_, _>>()?;
        let (mut estimates, mut needed) = (Vec::new(), 0.0_f64);
        for (place, term) in terms.iter().enumerate() {
            let own: Vec<&Estimate> = copies.iter().map(|copy| &copy[place]).collect();
            let (mut estimate, pooled) = pool(term, &own, limit.map(|it| it[place].estimate));
            estimate.curve = limit.map_or(estimate.curve, |it| it[place].curve.clone());
            needed = needed.max(pooled.between / pooled.total / MONTE_CARLO_SHARE.powi(2));
            estimates.push(estimate);
        }
        Ok((self.score.with_differences_of_shares(estimates), needed))
    }

    pub(crate) fn pictures(&self) -> Result<Pictures, Halt> {
        self.fit(&self.leading, self.context.job)?.pictures()
    }

    /// For each row of the frame, its weight under `method` for the blanked variable, over a few copies.
    pub(crate) fn row_weights(&self, method: Method) -> Result<Vec<f64>, Halt> {
        let rows = self.context.frame.all().len();
        let (mut sums, mut people) = (vec![0.0; rows], vec![0.0; rows]);
        for copy in self.few()? {
            for (row, weight) in
                self.fit(&copy, self.context.job)?.row_weights(method)?.into_iter().enumerate()
            {
                let source = self.imputer.sources
                    [copy.units.as_ref().map_or(row, |units| units[row])]
                    as usize;
                sums[source] += copy.frame.masses().mass(row) * weight;
                people[source] += copy.frame.masses().mass(row);
            }
        }
        Ok(sums
            .into_iter()
            .zip(people)
            .map(|(sum, people)| if people > 0.0 { sum / people } else { 0.0 })
            .collect())
    }
}

fn complete(
    imputer: &Imputer,
    layout: &Layout,
    estimand: &Estimand,
    draw: &Draw,
    memo: Memo,
) -> Result<Completed, Halt> {
    let filled = imputer.filled(draw, |variable, unit| !layout.stays_blank(variable, unit));
    Completed::new(
        imputer,
        draw,
        &filled.with_inputs(layout.indicators.iter().cloned()),
        estimand,
        memo,
    )
}
