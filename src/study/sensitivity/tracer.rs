//! Tracing the δ and γ curves of one fitted graph.

use anyhow::{Result, anyhow, bail, ensure};

use super::benchmarks::benchmarks;
use super::members::{Member, Members, Subject};
use super::widening::Widening;
use super::{
    Conclusion, Curve, Gaps, Meaning, Parameter, Point, Sensitivity, Tipping, TippingPoint, tipping,
};
use crate::estimate::Departure;
use crate::fit::thresholds::ROWS_PER_TILTED_COEFFICIENT;
use crate::fit::{Feature, Input, Levels};
use crate::identify::Route;
use crate::job::{Halt, Job};
use crate::notice::{FitReason, Reason, TrialReason};
use crate::question::{Condition, Estimate, Method, Operator, Score, Term, Test};
use crate::study::{Prepared, Study};

/// A default grid has this many steps on either side of zero.
const STEPS: i32 = 10;
const MOST_ARMS: usize = 8;
/// Each holds as much memory as the study's own fit.
const FITS_AT_ONCE: usize = 2;

/// Follows one term along departures from one fitted graph.
pub(super) struct Tracer<'a> {
    pub study: &'a Study,
    pub prepared: &'a Prepared,
    pub members: Members<'a>,
    pub score: &'a Score,
    pub term: &'a Term,

    pub job: &'a Job,
}

impl Tracer<'_> {
    pub(crate) fn complete(mut self, base: &Estimate, result: &mut Sensitivity) -> Result<()> {
        let asked = &self.study.options.sensitivity;
        let input = self.prepared.frame.input(&result.variable)?;
        let unit = self.unit(input);
        if let Some(first) = self.members.all.first() {
            let ratios = Halt::split(first.fitted.odds_ratios())?.unwrap_or_default();
            let (graph, frame) = (&self.study.graph, &self.prepared.frame);
            result.benchmarks = benchmarks(ratios, graph, frame, &result.variable, unit);
        }
        let arms = self.arms()?;
        let grids = [(Parameter::Delta, &asked.delta), (Parameter::Gamma, &asked.gamma)];
        let are_all_asked = asked.delta.is_none() && asked.gamma.is_none();
        let mut grids = Vec::from_iter(grids.iter().filter(|it| it.1.is_some() || are_all_asked));
        if !self.can_tilt() && grids.pop_if(|it| it.0 == Parameter::Gamma).is_some() {
            result.no_tilt = Some(TrialReason::CannotTilt(self.members.method).into());
        }
        let function = self.score.only_function_of(&result.variable);
        let shift_scale = function.map(|it| it.moments().1).or(unit).unwrap_or(0.3);
        for (arm, &&(parameter, grid)) in itertools::iproduct!(&arms, &grids) {
            let (done, total) = (result.curves.len(), arms.len() * grids.len());
            self.job.advance("Sensitivity", done as u64, total as u64)?;
            let scale = match parameter {
                Parameter::Delta => shift_scale,
                Parameter::Gamma => unit.map_or(2.0, f64::recip),
            };
            let arm = arm.as_ref();
            result.curves.push(self.curve(result, base, parameter, arm, grid.as_deref(), scale)?);
        }
        result.grid = self.grid(base, result, shift_scale)?;
        let is_pooled = self.members.is_pooled();
        let Some(Member { fitted, .. }) = self.members.all.into_iter().next() else {
            return Ok(());
        };
        let is_thin = fitted.rows_per_coefficient() < ROWS_PER_TILTED_COEFFICIENT;
        result.warnings.extend(fitted.finish().1.into_iter().filter(|_| !is_pooled));
        for curve in
            result.curves.iter_mut().filter(|it| is_thin && it.parameter == Parameter::Gamma)
        {
            let tipping = curve.conclusion.take().and_then(|conclusion| conclusion.tipping);
            let (parameter, arm) = (curve.parameter, curve.arm.clone());
            curve.conclusion = Some(Conclusion { parameter, arm, tipping, is_too_weak: true });
        }
        Ok(())
    }

    /// A tilt acts on the odds of being missing, so only a method that weights by them follows it. A route
    /// that has no such odds says so itself.
    fn can_tilt(&self) -> bool {
        let is_only_choice = |it: &Member| it.fitted.best_method() == Method::Regression;
        let first = self.members.all.first();
        first.is_some_and(|it| self.members.method != Method::Regression || is_only_choice(it))
    }

    /// The variable's standard deviation, unless departures act on the chance of a level or an event.
    pub(crate) fn unit(&self, input: &Input) -> Option<f64> {
        let mut factors = self.score.outcomes[self.term.outcome].factors.iter();
        let is_event = factors.any(|(name, feature)| {
            name == input.name() && matches!(feature, Feature::Level { .. })
        });
        let is_binary = input
            .categories()
            .is_some_and(|levels| input.numbers().is_none() || *levels.labels == ["0", "1"]);
        (!is_event && !is_binary).then(|| input.mean_and_deviation().1)
    }

    /// The variable whose groups the term compares, with their names.
    pub(crate) fn grouping(&self) -> Option<(&Input, &Levels)> {
        let mut predictors = self.score.predictors.iter().zip(&self.term.contrast);
        let predictor = predictors.rfind(|(_, share)| **share != 0.0);
        let tested = predictor.and_then(|(column, _)| Some(column.factors.first()?.0.as_str()));
        let by = self.study.estimand.as_ref().and_then(|estimand| estimand.by());
        let input = self.prepared.frame.input(by.or(tested)?).ok()?;
        Some((input, if by.is_some() { input.levels() } else { input.categories() }?))
    }

    /// A condition for each of those groups, if every row's is known.
    pub(crate) fn groups(&self) -> Vec<Condition> {
        let Some((groups, levels)) =
            self.grouping().filter(|(input, _)| input.column.missing() == 0)
        else {
            return Vec::new();
        };
        let condition = |level: &String| {
            let (column, value) = (groups.name().to_owned(), level.clone());
            Condition { tests: vec![Test { column, comparison: Operator::Equal, value }] }
        };
        levels.labels.iter().map(condition).collect()
    }

    /// The arm asked for, or all rows and then each group that the term compares.
    fn arms(&self) -> Result<Vec<Option<Condition>>> {
        let mut groups = self.groups().into_iter();
        let Some(arm) = &self.study.options.sensitivity.arm else {
            return Ok([None].into_iter().chain(groups.take(MOST_ARMS).map(Some)).collect());
        };
        let condition = groups.find(|it| it.tests[0].value == *arm).or_else(|| arm.parse().ok());
        let fault =
            || anyhow!("the arm {arm} is neither one of the groups nor a condition such as sex=f");
        Ok(vec![Some(condition.ok_or_else(fault)?)])
    }

    fn curve(
        &mut self,
        result: &Sensitivity,
        base: &Estimate,
        parameter: Parameter,
        arm: Option<&Condition>,
        grid: Option<&[f64]>,
        scale: f64,
    ) -> Result<Curve> {
        for test in arm.iter().flat_map(|arm| &arm.tests) {
            let column = &self.prepared.frame.input(&test.column)?.column;
            ensure!(
                column.missing() == 0,
                "an arm must be known in every row, and {} has missing values",
                test.column
            );
            test.outcomes(column)?;
        }
        let subject = Subject { variable: &result.variable, arm };
        let departure = subject.departure(self.members.frame(), 0.0)?;
        let arm = arm.map(ToString::to_string);
        let meaning = self.meaning(parameter, &departure, arm.clone())?;
        let possible = match parameter {
            Parameter::Delta => self.possible_shifts(&departure)?,
            Parameter::Gamma => f64::NEG_INFINITY..=f64::INFINITY,
        };
        let is_possible = |size: f64| size == 0.0 || possible.contains(&size);
        let first = self.members.all.first().filter(|_| parameter == Parameter::Gamma);
        let tilted = first.map(|first| first.tilter(self.members.method, subject));
        let mut widening = first.zip(tilted.as_ref()).and_then(|(first, tilted)| {
            let (frame, rows) = (first.context.frame, first.fitted.rows_per_coefficient());
            // A quantile moves in steps, so its jackknife is mostly noise.
            let is_wanted =
                !self.score.traits().allows_for_leverage && !self.score.is_of_quantiles();
            Widening::new(frame, rows, scale, tilted).filter(|_| is_wanted)
        });
        let members = &mut self.members;
        let mut at = |sizes: &[f64]| {
            let shifted = |&size: &f64| members.shifted(&|frame| subject.departure(frame, size));
            let found = match parameter {
                Parameter::Delta => sizes.iter().map(shifted).collect(),
                Parameter::Gamma => members.tilted(subject, sizes),
            };
            Vec::from_iter(found.into_iter().zip(sizes).map(|(found, &size)| match &mut widening {
                _ if size == 0.0 => Ok(base.clone()),
                None => found,
                Some(widening) => widening.widen(found?, size),
            }))
        };
        let mut curve = Curve {
            parameter,
            arm,
            meaning,
            points: Vec::new(),
            tipping_points: Vec::new(),
            conclusion: None,
            withheld: None,
        };
        let (mut failed, mut impossible) = (Vec::new(), Vec::new());
        // The grid's steps are rounded, by up to a third.
        let reach = result.mark_on(&curve).map_or(scale, |(gamma, _)| scale.max(1.5 * gamma.abs()));
        let values = grid.map_or_else(|| default_grid(reach), <[f64]>::to_vec);
        for (found, &value) in values.chunks(FITS_AT_ONCE).flat_map(&mut at).zip(&values) {
            match found {
                Ok(_) if grid.is_none() && !is_possible(value) => {}
                Ok(found) => {
                    impossible.extend((!is_possible(value)).then_some(value));
                    let Estimate { estimate, se, low, high, df, .. } = found;
                    curve.points.push(Point { value, estimate, se, low, high, df });
                }
                Err(Halt::Withheld(reason @ Reason::Fit(FitReason::OutOfRange(..))))
                    if grid.is_some() =>
                {
                    bail!(reason)
                }
                Err(halt) => failed.push((value, halt.reason()?)),
            }
        }
        let values = failed.iter().map(|(value, _)| *value).collect();
        curve.withheld = match failed.first() {
            Some((_, first)) => Some(Gaps::Failed { parameter, values, first: first.clone() }),
            None => (!impossible.is_empty()).then_some(Gaps::Impossible(impossible)),
        };
        if grid.is_none()
            && !failed.is_empty()
            && curve.points.iter().all(|point| point.value == 0.0)
        {
            curve.points.clear();
        } else if let Some(null) = result.null {
            let ends = |it: &Estimate| [it.low - null, it.high - null];
            let mut path = |sizes: &[f64]| {
                at(sizes)
                    .into_iter()
                    .map(|it| Ok(Halt::split(it)?.ok().map(|it| ends(&it))))
                    .collect()
            };
            let shown = curve.points.iter().map(|it| (it.value, [it.low - null, it.high - null]));
            let mut roots =
                tipping::solve(&mut path, (ends(base), base.se), shown.collect(), scale)?;
            roots.retain(|&root| is_possible(root));
            let holds_at_first = !(base.low > null || base.high < null);
            let tipping = Some(Tipping { null, holds_at_first, at: roots.first().copied() });
            let arm = curve.arm.clone();
            curve.conclusion = Some(Conclusion { parameter, arm, tipping, is_too_weak: false });
            let point = |value| TippingPoint { parameter, value, arm: curve.arm.clone() };
            curve.tipping_points = roots.into_iter().map(point).collect();
        }
        Ok(curve)
    }

    fn meaning(
        &self,
        parameter: Parameter,
        departure: &Departure,
        arm: Option<String>,
    ) -> Result<Meaning> {
        let (name, first) = (departure.variable.as_str(), self.members.all.first());
        let (input, outcome) =
            (self.prepared.frame.input(name)?, &self.score.outcomes[self.term.outcome]);
        let tests = self.study.estimand.iter().flat_map(|estimand| estimand.event_tests());
        let mut event: Vec<String> =
            tests.filter(|test| test.column == name).map(Test::to_string).collect();
        event.extend(self.score.followed.as_ref().and_then(|it| it.event_of(name)));
        if event.is_empty() {
            let is_share = self.score.traits().averages_outcome
                && input.numbers().is_none()
                && outcome.factors.iter().any(|factor| factor.0 == name);
            event.extend(match is_share {
                true => Some(format!("{name}={}", outcome.label)),
                false => input.dummies().pop().map(|dummy| dummy.label),
            });
        }
        let frame = self.members.frame();
        let other_visits = match first.map(|first| (first, first.route)) {
            Some((first, Route::Dropout(dropout)))
                if dropout.visits.len() > 1 && self.prepared.frame.subgroup().is_empty() =>
            {
                let others = departure.also_tilts(&dropout.visits, first.score, first.term, frame);
                Some(others)
            }
            _ => None,
        };
        let event = self.unit(input).is_none().then_some(event);
        let function = self.score.only_function_of(name).filter(|_| parameter == Parameter::Delta);
        let after_dropout = self.study.options.after_dropout;
        Ok(Meaning {
            parameter,
            variable: function.map_or(name, |it| &it.label).to_owned(),
            arm,
            event,
            other_visits,
            after_dropout,
        })
    }
}

/// Round steps that reach about `scale` on either side of zero.
pub(super) fn default_grid(scale: f64) -> Vec<f64> {
    let exponent = (scale / f64::from(STEPS)).log10().floor() as i32;
    let leading = (scale / f64::from(STEPS) / 10.0_f64.powi(exponent)).round() as i32;
    // Through text, so that 0.3 is the number that a user would type.
    let value = |step: i32| format!("{}e{exponent}", step * leading).parse().ok();
    (-STEPS..=STEPS).filter_map(value).collect()
}
