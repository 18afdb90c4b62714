//! The columns of an effect's models. They follow from counts and recorded rows, and never from a method's
//! weights, so that all methods share them.

use std::sync::Arc;

use itertools::Itertools;
use serde::Serialize;

use super::arms::{Arms, Treatment};
use crate::fit::thresholds::{ROWS_PER_COEFFICIENT, ROWS_PER_LINEAR_COEFFICIENT, ROWS_PER_PRODUCT};
use crate::fit::{
    Basis, Design, DesignColumn, Form, Input, Rows, Screen, Shape, additive_columns, cell_design,
};
use crate::job::Job;
use crate::notice::{AddedTerm, EffectReason, Reason, require};

/// What a treatment or the outcome was modelled on.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct EffectModel {
    pub of: String,
    pub inputs: Vec<String>,
    /// The terms as they were typed, if they were.
    pub terms: Option<String>,
    pub basis: Form,
    /// The curves and interactions that the data called for beyond the basis.
    pub added: Vec<AddedTerm>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct EffectModels {
    /// In order of time.
    pub treatment_models: Vec<EffectModel>,
    /// With several visits, this is the structural model.
    pub outcome_model: EffectModel,
    /// The level that the outcome's model is logistic for.
    pub event: Option<String>,
    /// The arms had too few rows for slopes of their own.
    pub shares_slopes: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Chosen {
    pub design: Arc<Design>,
    pub model: EffectModel,
}

#[derive(Debug)]
pub(super) struct Designs {
    pub treatments: Vec<Chosen>,
    /// For each arm's outcome: a table, where that is wanted, and columns for when it has an empty cell.
    pub table: Option<Chosen>,
    pub columns: Chosen,
    /// Those of `columns` whose coefficient is the same in every arm.
    pub shared: Vec<usize>,
    /// Of the outcome on the treatments alone.
    pub structural: Chosen,
    /// What multiplies the weights of each history. A model that is not saturated would otherwise be led by
    /// the rarest ones.
    pub stabilisers: Vec<f64>,
}

/// A model to choose columns for.
struct Wanted<'a> {
    arms: &'a Arms,
    of: &'a str,
    given: &'a [String],
    basis: Basis,
    /// All its rows, and those of each arm.
    rows: &'a Rows,
    groups: Vec<Rows>,
    /// The people on its scarcest side.
    room: f64,
}

impl Designs {
    pub(super) fn choose(arms: &Arms) -> Result<Self, Reason> {
        let treatments = arms.treatments.iter().map(|it| of_treatment(arms, it)).try_collect()?;
        let (structural, stabilisers) = structural(arms)?;
        let (table, columns, shared) = match arms.vary() {
            true => (None, structural.clone(), Vec::new()),
            false => of_outcome(arms)?,
        };
        Ok(Self { treatments, table, columns, shared, structural, stabilisers })
    }

    pub(super) fn described(&self, arms: &Arms) -> EffectModels {
        let width = self.columns.design.width();
        EffectModels {
            treatment_models: self.treatments.iter().map(|it| it.model.clone()).collect(),
            outcome_model: self.table.as_ref().unwrap_or(&self.columns).model.clone(),
            event: arms.is_event.then(|| arms.outcome.label.clone()),
            shares_slopes: self.table.is_none() && width > 1 && self.shared.len() + 1 == width,
        }
    }

    /// One design for all arms. With an `arm`, it predicts as if everybody were in that one.
    pub(super) fn pooled(&self, arms: &Arms, arm: Option<usize>) -> Vec<DesignColumn> {
        let base = self.columns.design.columns();
        let own = base.iter().enumerate().filter(|(place, _)| !self.shared.contains(place));
        let further = arms.members.iter().enumerate().skip(1).flat_map(|(place, members)| {
            let factor = match arm {
                None => Some(members.clone()),
                Some(arm) => (arm == place).then(DesignColumn::intercept),
            };
            let zero = || DesignColumn { shift: 1.0, ..DesignColumn::intercept() };
            own.clone().map(move |(_, it)| factor.as_ref().map_or_else(zero, |by| by.times(it)))
        });
        base.iter().cloned().chain(further).collect()
    }

    pub(super) fn outcome_columns(&self, arms: &Arms) -> Vec<DesignColumn> {
        if !arms.vary() {
            return self.pooled(arms, None);
        }
        let visits = arms.treatments.iter().map(|it| it.levels[1].1.clone());
        [DesignColumn::intercept()].into_iter().chain(visits).chain(arms.members.clone()).collect()
    }
}

fn of_treatment(arms: &Arms, treatment: &Treatment) -> Result<Chosen, Reason> {
    let Treatment { name, given, levels, .. } = treatment;
    let groups = (0..levels.len()).map(|it| treatment.receiving(it, &arms.known)).collect_vec();
    let room = groups.iter().map(|it| arms.people(it)).fold(f64::INFINITY, f64::min);
    let basis = arms.effect.bases[0];
    let wanted = Wanted { arms, of: name, given, basis, rows: &arms.known, groups, room };
    if let Some(table) = wanted.table(basis == Basis::Saturated || room.is_infinite())? {
        return Ok(table);
    }
    let mut chosen = wanted.columns(|screen| {
        let against_first = |own| screen.for_odds([&wanted.groups[0], own], None, &Job::default());
        wanted.groups[1..].iter().flat_map(against_first).flatten().unique().collect()
    })?;
    if basis == Basis::Auto && room < ROWS_PER_LINEAR_COEFFICIENT * chosen.design.width() as f64 {
        chosen.model.basis = Form::Penalised;
    }
    Ok(chosen)
}

fn of_outcome(arms: &Arms) -> Result<(Option<Chosen>, Chosen, Vec<usize>), Reason> {
    let (rows, basis, treatment) = (&arms.complete, arms.effect.bases[1], &arms.treatments[0]);
    let groups = arms.members.iter().map(|arm| arm.among(rows)).collect_vec();
    let sides = |rows: &Rows| [0.0, 1.0].map(|y| rows.filter(|row| arms.outcome.in_row(row) == y));
    let room_in = |rows: &Rows| match arms.is_event && basis == Basis::Auto {
        true => sides(rows).iter().map(|it| arms.people(it)).fold(f64::INFINITY, f64::min),
        false => arms.people(rows),
    };
    let room = groups.iter().map(room_in).fold(f64::INFINITY, f64::min);
    let (of, given) = (&arms.effect.outcome, &treatment.given);
    let wanted = Wanted { arms, of, given, basis, rows, groups, room };
    let table = wanted.table(false)?;
    let columns = wanted.columns(|screen| {
        // Each arm has slopes of its own, so the treatment is here only to be allowed for.
        let Ok(own) = arms.frame.input(&treatment.name) else { return Vec::new() };
        let inputs = &[screen.inputs, &[own]].concat();
        let screen = Screen { inputs, ..screen };
        let mut shapes = match arms.is_event {
            true => {
                screen.for_odds(sides(rows).each_ref(), None, &Job::default()).unwrap_or_default()
            }
            false => screen.for_numbers(std::slice::from_ref(&arms.outcome), rows),
        };
        shapes.retain(|shape| !shape.columns(inputs).iter().any(|it| it.reads(own.name())));
        shapes
    })?;

    let (design, people) = (&columns.design, arms.people(rows));
    let coefficients = design.width() + arms.members.len() - 1;
    require!(
        table.is_some() || people > 2.0 * coefficients as f64,
        EffectReason::TooFewRows { coefficients, rows: people }
    );
    let each = if basis == Basis::Auto { ROWS_PER_LINEAR_COEFFICIENT } else { ROWS_PER_PRODUCT };
    if room < each * design.width() as f64 {
        let shared = (1..design.width()).collect();
        return Ok((table, columns, shared));
    }
    // An arm that lacks a level borrows its coefficient from the others.
    let lost =
        |rows: &Rows| design.gram(arms.frame.masses(), rows, None).factor().dropped().collect_vec();
    let mut shared = wanted.groups.iter().flat_map(lost).unique().collect_vec();
    if !shared.is_empty() {
        let everywhere = lost(rows);
        shared.retain(|column| !everywhere.contains(column));
    }
    Ok((table, columns, shared))
}

/// A mean for each history if each has the rows, and otherwise a sum of the visits' effects.
fn structural(arms: &Arms) -> Result<(Chosen, Vec<f64>), Reason> {
    let Arms { effect, frame, .. } = arms;
    let mut people = vec![0.0; arms.histories()];
    arms.complete
        .indices()
        .for_each(|row| people[arms.history_in(row)] += frame.masses().count(row));
    let least = if frame.is_a_law() { f64::MIN_POSITIVE } else { ROWS_PER_COEFFICIENT };
    let table = cell_design(&frame.inputs_named(&effect.treatments)?).ok();
    let (basis, design) = match table
        .filter(|_| !arms.vary() || people.iter().all(|&it| it >= least))
    {
        Some(table) => {
            people.fill(1.0);
            (Form::Saturated, table)
        }
        None => {
            let all: f64 = people.iter().sum();
            people.iter_mut().for_each(|it| *it /= all);
            let visits = arms.treatments.iter().map(|it| it.levels[1].1.clone());
            (
                Form::Linear,
                Design::Columns([DesignColumn::intercept()].into_iter().chain(visits).collect()),
            )
        }
    };
    let (of, inputs) = (effect.outcome.clone(), effect.treatments.clone());
    let model = EffectModel { of, inputs, terms: None, basis, added: Vec::new() };
    Ok((Chosen { design: Arc::new(design), model }, people))
}

impl Wanted<'_> {
    fn chosen(&self, basis: Form, design: Design) -> Chosen {
        let (of, inputs) = (self.of.to_owned(), self.given.to_vec());
        let model = EffectModel { of, inputs, terms: None, basis, added: Vec::new() };
        Chosen { design: Arc::new(design), model }
    }

    /// A coefficient for each cell, if that is asked for or the rows allow it.
    fn table(&self, may_lack_arms: bool) -> Result<Option<Chosen>, Reason> {
        let frame = &self.arms.frame;
        let inputs = frame.inputs_named(self.given)?;
        let are_categories = inputs.iter().all(|it| it.categories().is_some());
        let design = match (self.basis, cell_design(&inputs)) {
            _ if self.arms.effect.adjust.is_some() || inputs.is_empty() => return Ok(None),
            (Basis::Saturated, design) => {
                design.map_err(|why| EffectReason::Unsaturable(self.of.to_owned(), why))?
            }
            (Basis::Auto, Ok(design)) if are_categories || frame.is_a_law() => design,
            _ => return Ok(None),
        };
        let filled = |rows: &Rows| {
            design.transposed(frame.masses(), rows, None).iter().filter(|&&it| it > 0.0).count()
        };
        let cells = filled(&self.arms.known);
        let has_rows = self.basis == Basis::Saturated
            || self.room >= Form::Saturated.rows_per_coefficient() * cells as f64;
        let is_covered = may_lack_arms || self.groups.iter().all(|rows| filled(rows) == cells);
        Ok((has_rows && is_covered).then(|| self.chosen(Form::Saturated, design)))
    }

    /// The terms that were typed, or else the richest that the rows support and those that `screen` finds.
    fn columns(&self, screen: impl FnOnce(Screen) -> Vec<Shape>) -> Result<Chosen, Reason> {
        let frame = &self.arms.frame;
        if let Some(typed) = self.arms.effect.adjust.as_ref().filter(|_| !self.given.is_empty()) {
            let terms = typed.over(self.given);
            let columns = terms.centred_columns(frame, self.rows)?;
            let mut chosen = self.chosen(Form::Linear, Design::Columns(columns));
            chosen.model.terms = Some(terms.to_string());
            return Ok(chosen);
        }
        let inputs: &[&Input] = &frame.inputs_named(self.given)?;
        let [linear, curved] = [false, true].map(|is| additive_columns(inputs, is));
        let has_room =
            |form: Form, width: usize| self.room >= form.rows_per_coefficient() * width as f64;
        let is_auto = self.basis == Basis::Auto;
        let is_curved = curved.len() > linear.len()
            && (self.basis == Basis::Spline || is_auto && has_room(Form::Spline, curved.len()));
        let (form, mut columns) = match is_curved {
            true => (Form::Spline, curved),
            false if inputs.is_empty() => (Form::Intercept, linear),
            false => (Form::Linear, linear),
        };
        let (masses, strata, mut added) = (frame.masses(), frame.strata_of_clusters(), Vec::new());
        let is_screened = is_auto && !inputs.is_empty();
        let shapes = is_screened.then(|| screen(Screen { inputs, masses, is_curved, strata }));
        for shape in shapes.unwrap_or_default() {
            let kept = columns.iter().filter(|it| !shape.replaces(it, inputs)).cloned();
            let wider = kept.chain(shape.columns(inputs)).collect_vec();
            if has_room(Form::Linear, wider.len()) {
                columns = wider;
                added.push(shape.named(inputs));
            }
        }
        let mut chosen = self.chosen(form, Design::Columns(columns));
        chosen.model.added = added;
        Ok(chosen)
    }
}
