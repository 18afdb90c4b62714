//! The fits along which a departure is followed: the study's own, those of a few completed copies, or a
//! trial's model of its visits.

use std::sync::Arc;

use rayon::prelude::*;

use super::Sensitivity;
use super::visits::VisitModel;
use crate::estimate::{Completed, Context, Copies, Departure, Fitted};
use crate::fit::{DesignColumn, Feature, mean};
use crate::identify::Route;
use crate::job::Halt;
use crate::question::{Condition, Estimate, Frame, Method, Score, Term};

pub(super) struct Member<'a> {
    pub context: Context<'a>,
    pub route: &'a Route,
    pub score: &'a Score,
    pub term: &'a Term,
    pub fitted: Fitted<'a>,
}

/// Whose missing values depart, and in which rows.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub variable: &'a str,
    pub arm: Option<&'a Condition>,
}

impl Subject<'_> {
    pub(crate) fn departure(&self, frame: &Frame, size: f64) -> Result<Departure, Halt> {
        let mut arm = DesignColumn::intercept();
        for test in self.arm.iter().flat_map(|arm| &arm.tests) {
            let codes = Arc::new(test.outcomes(&frame.input(&test.column)?.column)?);
            let holds = Feature::Level { codes, level: 1 };
            arm = arm.times(&DesignColumn::of(&test.column, holds, test.to_string()));
        }
        Ok(Departure { variable: self.variable.to_owned(), size, arm })
    }
}

/// What the members are made from on the imputation route.
pub(super) struct OnCopies {
    pooled: Option<Estimate>,
    route: Route,
    few: Vec<Completed>,
}

impl OnCopies {
    /// The departing variable is the one that each copy leaves blank.
    pub(crate) fn new(
        copies: &Copies,
        score: &Score,
        term: &Term,
        method: Method,
        result: &mut Sensitivity,
    ) -> Result<Self, Halt> {
        let mut found = copies.find(&[method], &score.terms, false)?;
        let pooled = found.estimates.remove(0)?.into_iter().find(|it| it.term_id == term.id);
        result.warnings.extend(found.warnings);
        let departing = copies.blanking(&result.variable)?;
        Ok(Self { pooled, route: departing.route().clone(), few: departing.few()? })
    }

    pub(crate) fn members<'a>(
        &'a self,
        term: &Term,
        method: Method,
        outer: Context<'a>,
    ) -> Result<(Members<'a>, Estimate), Halt> {
        let member = |copy: &'a Completed| {
            let (context, route, score) = (copy.context(outer), &self.route, &copy.score);
            let (term, fitted) = (score.own_term(term)?, Fitted::unchecked(route, score, context)?);
            Ok(Member { context, route, score, term, fitted })
        };
        let members = self.few.iter().map(member).collect::<Result<_, Halt>>()?;
        Members::new(members, method, self.pooled.clone())
    }
}

pub(super) struct Members<'a> {
    /// Empty where the departures follow `visits`.
    pub all: Vec<Member<'a>>,
    visits: Option<(&'a VisitModel<'a>, &'a Term)>,
    pub method: Method,
    /// On the imputation route: the pooled estimate, and each member's own, with no departure.
    pooled: Option<(Estimate, Vec<Estimate>)>,
}

impl<'a> Members<'a> {
    /// Also returns the estimate with no departure, which is `pooled` if there is one.
    pub(crate) fn new(
        mut all: Vec<Member<'a>>,
        method: Method,
        pooled: Option<Estimate>,
    ) -> Result<(Self, Estimate), Halt> {
        let at_zero = |member: &mut Member| {
            Ok(member.fitted.estimates(method, std::slice::from_ref(member.term))?.remove(0))
        };
        let own: Vec<Estimate> = all.iter_mut().map(at_zero).collect::<Result<_, Halt>>()?;
        let base = pooled.clone().unwrap_or_else(|| own[0].clone());
        Ok((Self { all, visits: None, method, pooled: pooled.map(|pooled| (pooled, own)) }, base))
    }

    /// The same for a trial's model of its visits.
    pub(crate) fn of_visits(
        model: &'a VisitModel<'a>,
        term: &'a Term,
    ) -> Result<(Self, Estimate), Halt> {
        let (base, visits) = (model.estimate(term)?, Some((model, term)));
        Ok((Self { all: Vec::new(), visits, method: base.method, pooled: None }, base))
    }

    /// That of the first.
    pub(crate) fn frame(&self) -> &'a Frame {
        self.visits.map_or_else(|| self.all[0].context.frame, |(model, _)| model.frame)
    }

    /// Any term of the question in the first alone.
    pub(crate) fn first_shifted(
        &mut self,
        term: &Term,
        departure: &Departure,
    ) -> Result<Estimate, Halt> {
        if let Some((model, _)) = self.visits {
            return model.shifted(term, departure);
        }
        let first = &mut self.all[0];
        first.fitted.shifted(self.method, first.score.own_term(term)?, departure)
    }

    pub(crate) fn is_pooled(&self) -> bool {
        self.pooled.is_some()
    }

    /// `departure` is in the rows of the frame that it is given.
    pub(crate) fn shifted(
        &mut self,
        departure: &(dyn Fn(&Frame) -> Result<Departure, Halt> + Sync),
    ) -> Result<Estimate, Halt> {
        if let Some((model, term)) = self.visits {
            return model.shifted(term, &departure(model.frame)?);
        }
        let method = self.method;
        let shifted =
            |it: &mut Member| it.fitted.shifted(method, it.term, &departure(it.context.frame)?);
        let each: Vec<_> = self.all.par_iter_mut().map(shifted).collect();
        Ok(self.combined(each.into_iter().collect::<Result<_, _>>()?))
    }

    /// Each size takes a fit of its own, and all are made at once.
    pub(crate) fn tilted(&self, subject: Subject, sizes: &[f64]) -> Vec<Result<Estimate, Halt>> {
        let tilts: Vec<_> =
            self.all.iter().map(|member| member.tilter(self.method, subject)).collect();
        let frames: Vec<&Frame> = self.all.iter().map(|member| member.context.frame).collect();
        let in_each = |&size: &f64| -> Vec<_> {
            tilts.par_iter().zip(&frames).map(|(tilted, frame)| tilted(frame, size)).collect()
        };
        let found: Vec<_> = sizes.par_iter().map(in_each).collect();
        let combined = |each| Ok(self.combined(Result::<_, Halt>::from_iter(each)?));
        found.into_iter().map(combined).collect()
    }

    /// A departure moves every copy nearly alike, so a few show how it moves the pooled estimate and
    /// its variance. Zero then gives exactly the estimate that is reported elsewhere.
    fn combined(&self, mut each: Vec<Estimate>) -> Estimate {
        let Some((pooled, at_zero)) = &self.pooled else { return each.remove(0) };
        let change = |of: fn(&Estimate) -> f64| {
            let changes = each.iter().zip(at_zero).map(|(now, before)| of(now) - of(before));
            mean(&Vec::from_iter(changes))
        };
        let ratio = |of: fn(&Estimate) -> f64| (1.0 + change(of) / of(pooled)).max(0.25).sqrt();
        let moved = pooled.clone().moved(change(|it| it.estimate));
        let moved = moved.stretched(ratio(|it| it.implied_error().powi(2)));
        Estimate { se: pooled.se * ratio(|it| it.se * it.se), ..moved }
    }
}

impl<'a> Member<'a> {
    /// The estimate at a value of γ, on this member's rows under any weights.
    pub(crate) fn tilter<'s>(
        &self,
        method: Method,
        subject: Subject<'s>,
    ) -> impl Fn(&Frame, f64) -> Result<Estimate, Halt> + Sync + use<'a, 's> {
        let Self { context, route, score, term, .. } = *self;
        move |frame, size| {
            let (memo, job) = (context.memo.for_another_copy(), context.job.quiet());
            let context = Context { frame, memo: &memo, job: &job, ..context };
            let departure = subject.departure(frame, size)?;
            Fitted::tilted_estimate(route, score, method, term, &departure, context)
        }
    }
}
