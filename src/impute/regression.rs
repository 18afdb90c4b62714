//! The question's regression, which the imputation models must agree with.

use anyhow::Result;
use itertools::Itertools;

use super::guide::Guide;
use super::scales::Rescaled;
use crate::fit::{Computed, DesignColumn, Input, RiskSets};
use crate::question::{Estimand, Family, Frame, Predictors, Traits, Variable};

/// How the outcome is modelled, given the rest.
pub(super) enum Law {
    Normal,
    Logistic,
    Counts,
    Hazards(RiskSets),
}

/// A variable of the regression, on the guide's inputs.
pub(super) struct Factor {
    pub label: String,
    pub inputs: Vec<usize>,
    /// With no reference level.
    pub columns: Vec<DesignColumn>,
    /// It is the main effect of its one input, which every model has already.
    pub is_straight: bool,
    /// It takes a number's values as levels.
    pub has_codes: bool,
}

/// A regression among a guide's inputs.
pub(super) struct Regression {
    /// One, or a time and the columns of its event.
    pub outcomes: Vec<usize>,
    pub law: Law,
    pub factors: Vec<Factor>,
    /// The places of each term's factors.
    pub terms: Vec<Vec<usize>>,
    /// The partly missing variables of which no linear model could agree with it, since it is not linear or has
    /// them in an interaction or a function. They follow the outcome's likelihood.
    pub followers: Vec<usize>,
}

impl Regression {
    pub(super) fn of(
        question: &Estimand,
        guide: &Guide,
        rescaled: &[Rescaled],
        frame: &Frame,
    ) -> Result<Option<Self>> {
        let Some(terms) = terms_of(question) else { return Ok(None) };
        let variables = Vec::from_iter(terms.iter().flatten().unique());
        let outcomes: Option<Vec<usize>> =
            question.outcomes().iter().map(|it| guide.find(it)).collect();
        let is_known = |name| guide.find(name).is_some();
        let Some(mut outcomes) = outcomes
            .filter(|_| variables.iter().flat_map(|it| it.columns()).all(|it| is_known(it)))
        else {
            return Ok(None);
        };
        if question.follow_up().is_none() {
            outcomes.truncate(1);
        }
        let factors: Vec<Factor> =
            variables.iter().map(|it| Factor::new(it, guide, rescaled, frame)).try_collect()?;
        let places = |term: &Vec<Variable>| {
            term.iter().filter_map(|own| variables.iter().position(|it| *it == own)).collect()
        };
        let terms: Vec<Vec<usize>> = terms.iter().map(places).collect();
        let law = law_of(question, &guide.inputs[outcomes[0]], frame)?;
        let is_linear = match question.effect() {
            Some(_) => matches!(law, Law::Normal),
            None => Traits::of(question, frame)?.is_linear,
        };
        let is_treatment = |it: &Factor| {
            question.effect().is_some_and(|effect| effect.treatments.contains(&it.label))
        };
        let is_bent = |term: &&Vec<usize>| {
            let is_computed = |it: &Factor| guide.parts(it.inputs[0]).is_some();
            let own = &factors[term[0]];
            !is_linear
                || term.len() > 1
                || !own.is_straight
                || is_computed(own)
                || is_treatment(own)
        };
        let bent = Vec::from_iter(
            terms.iter().filter(is_bent).flatten().flat_map(|&it| &factors[it].inputs),
        );
        let is_follower = |&drawn: &usize| {
            guide.parts(drawn).is_none()
                && !outcomes.contains(&drawn)
                && bent.iter().any(|&&it| guide.follows(it, drawn))
                && outcomes.iter().all(|&it| guide.parts(it).is_none())
        };
        let followers = guide.targets.iter().map(|it| it.0).filter(is_follower).collect();
        Ok(Some(Self { outcomes, law, factors, terms, followers }))
    }

    /// Whether the outcome's own model is fitted in each sweep, to weigh by or to draw from.
    pub(super) fn needs_its_law(&self, guide: &Guide) -> bool {
        let has_gaps = guide.inputs[self.outcomes[0]].column.missing() > 0;
        !self.followers.is_empty()
            || matches!(self.law, Law::Counts)
                && has_gaps
                && guide.parts(self.outcomes[0]).is_none()
    }
}

/// An offset is a term like any other here, which only makes the model wider.
fn terms_of(question: &Estimand) -> Option<Vec<Vec<Variable>>> {
    if let Some(effect) = question.effect() {
        return Some(
            effect.adjust.clone().unwrap_or_default().over(&effect.causes()).terms().to_vec(),
        );
    }
    let offset = question.formula().and_then(|it| Some(vec![it.offset.clone()?]));
    Some(question.predictors().map(Predictors::terms)?.iter().cloned().chain(offset).collect())
}

fn law_of(question: &Estimand, outcome: &Input, frame: &Frame) -> Result<Law> {
    let is_counted = question.formula().is_some_and(|it| it.family == Some(Family::Poisson));
    let is_whole =
        |values: &[f64]| values.iter().all(|it| it.is_nan() || it.fract() == 0.0 && *it >= 0.0);
    Ok(match (question.follow_up(), outcome.categories()) {
        (Some(_), _) => Law::Hazards(risk_sets(question, frame)?.0),
        (None, Some(_)) => Law::Logistic,
        _ if is_counted && outcome.numbers().is_some_and(|it| is_whole(it)) => Law::Counts,
        _ => Law::Normal,
    })
}

/// Of the rows that have a time and an ending, with the event's column.
fn risk_sets(question: &Estimand, frame: &Frame) -> Result<(RiskSets, DesignColumn)> {
    let follow_up =
        question.follow_up().ok_or_else(|| anyhow::anyhow!("the {question} has no follow-up"))?;
    let [time, event] = follow_up.bound(frame)?;
    let seen = frame.seeing(&frame.inputs_named(&follow_up.columns())?);
    let mut events = vec![0.0; frame.all().len()];
    seen.indices().for_each(|row| events[row] = event.in_row(row));
    let times = Vec::from_iter(frame.all().indices().map(|row| time.in_row(row)));
    Ok((RiskSets::new(&times, events, seen), event))
}

/// What a follow-up says of any variable that bears on its hazard: the event, Nelson and Aalen's cumulative hazard
/// at the time, and their product.
pub(super) fn summaries_of_follow_up(
    question: &Estimand,
    frame: &Frame,
) -> Result<Vec<DesignColumn>> {
    let Some(follow_up) = question.follow_up() else { return Ok(Vec::new()) };
    let (sets, event) = risk_sets(question, frame)?;
    let (time, seen) =
        (frame.input(&follow_up.time)?, frame.seeing(&frame.inputs_named(&follow_up.columns())?));
    let hazards = sets.cumulative_hazards(&vec![0.0; seen.len()], |events| events);
    let mut hazard =
        Computed::tabulated("the cumulative hazard".to_owned(), time, &seen, |row| hazards[row])
            .column();
    hazard.factors[0].1 = hazard.factors[0].1.standardised();
    let mut happened = DesignColumn::intercept();
    for (name, test) in &event.factors {
        happened = happened.times(
            &Computed::tabulated(event.label.clone(), frame.input(name)?, &seen, |row| {
                test.in_row(row)
            })
            .column(),
        );
    }
    Ok(vec![hazard.times(&happened), hazard, happened])
}

impl Factor {
    fn new(
        variable: &Variable,
        guide: &Guide,
        rescaled: &[Rescaled],
        frame: &Frame,
    ) -> Result<Self> {
        let inputs = Vec::from_iter(variable.columns().iter().filter_map(|name| guide.find(name)));
        let (first, is_factor) = (&guide.inputs[inputs[0]], variable.factor_of().is_some());
        let is_straight = variable.as_plain().is_some()
            || rescaled.iter().any(|it| it.call == *variable)
            || is_factor && first.categories().is_some();
        let mut columns = first.linear_columns();
        if !is_straight {
            let coded = variable.coded(frame)?;
            columns = coded.columns.into_iter().skip(usize::from(coded.has_levels)).collect();
            let features =
                columns.iter_mut().flat_map(|it| &mut it.factors).filter(|_| !coded.has_levels);
            features.for_each(|(_, feature)| *feature = feature.standardised());
        }
        let has_codes = is_factor && !is_straight && first.levels().is_some();
        Ok(Self { label: variable.label().to_owned(), inputs, columns, is_straight, has_codes })
    }
}
