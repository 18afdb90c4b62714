//! An effect's treatments, outcome and rows, checked against the data.

use std::sync::Arc;

use anyhow::{Result, ensure};
use itertools::Itertools;

use crate::fit::thresholds::{LEAST_FOR_RATIO, MOST_ARMS, MOST_TREATED_VISITS};
use crate::fit::{DesignColumn, Input, Rows};
use crate::notice::{EffectReason, FitReason, require};
use crate::question::{Effect, Frame};

/// A treatment at one time.
#[derive(Debug)]
pub(crate) struct Treatment {
    pub name: String,
    /// Each level that the population has, and a column that is one there.
    pub levels: Vec<(String, DesignColumn)>,
    pub confounders: Vec<String>,
    /// The confounders, and then the earlier treatments.
    pub given: Vec<String>,
    /// For each of the input's codes, its place in `levels`.
    places: Vec<usize>,
    codes: Arc<Vec<u16>>,
}

#[derive(Debug)]
pub(crate) struct Arms {
    pub effect: Effect,
    pub frame: Frame,
    pub treatments: Vec<Treatment>,
    /// One for those in each arm whose mean is reported: each level, or never and always treated.
    pub members: Vec<DesignColumn>,
    /// A number, or one for the second of two levels.
    pub outcome: DesignColumn,
    pub is_event: bool,
    pub gate: DesignColumn,
    /// The subgroup's rows that have the treatments and the confounders, and those that have the outcome too.
    pub known: Rows,
    pub complete: Rows,
}

impl Treatment {
    fn new(effect: &Effect, time: usize, frame: &Frame, gate: &DesignColumn) -> Result<Self> {
        let name = effect.treatments[time].clone();
        let input = frame.input(&name)?;
        let is_among_several = effect.treatments.len() > 1;
        let many = || EffectReason::ManyValues { treatment: name.clone(), is_among_several };
        let all = input.levels().ok_or_else(many)?;
        let population = gate.among(frame.all());
        let occurs = |dummy: &DesignColumn| population.indices().any(|row| dummy.in_row(row) > 0.0);
        let (mut levels, mut places) = (Vec::new(), Vec::new());
        for (label, dummy) in all.labels.iter().zip(input.dummies()) {
            places.push(levels.len());
            levels.extend(occurs(&dummy).then(|| (label.clone(), dummy)));
        }
        require!(levels.len() <= if is_among_several { 2 } else { MOST_ARMS }, many());
        ensure!(
            levels.len() >= 2,
            "the treatment {name} is constant in the rows that could be used"
        );

        let named = || effect.adjust.as_ref().map(|terms| terms.columns());
        let settled = effect.confounders.get(time).cloned().or_else(named);
        let mut confounders = settled.ok_or(EffectReason::NoConfounders)?;
        for (role, own) in [("outcome", &effect.outcome), ("treatment", &name)] {
            let is_clear = !confounders.contains(own) || is_among_several && *own == name;
            ensure!(is_clear, "{own} cannot be both the {role} and a confounder");
        }
        confounders.retain(|it| !effect.treatments.contains(it));
        let given = [&confounders[..], &effect.treatments[..time]].concat();
        Ok(Self { name, levels, confounders, given, places, codes: all.codes.clone() })
    }

    /// The place in `levels` of what a row of the population received.
    pub(crate) fn level_in(&self, row: usize) -> usize {
        self.places[usize::from(self.codes[row])]
    }

    /// The input's own code for a place in `levels`.
    pub(super) fn code_of(&self, level: usize) -> usize {
        self.places.iter().rposition(|&place| place == level).unwrap_or(0)
    }

    pub(crate) fn receiving(&self, level: usize, rows: &Rows) -> Rows {
        rows.filter(|row| self.level_in(row) == level)
    }
}

impl Arms {
    /// `complete` are the rows inside `gate` that have all of the effect's variables.
    pub(in super::super) fn new(
        effect: &Effect,
        frame: &Frame,
        gate: &DesignColumn,
        complete: &Rows,
    ) -> Result<Self> {
        ensure!(
            effect.treatments.len() <= MOST_TREATED_VISITS,
            "a treatment may vary over at most {MOST_TREATED_VISITS} visits"
        );
        let times = 0..effect.treatments.len();
        let treatments: Vec<Treatment> =
            times.map(|time| Treatment::new(effect, time, frame, gate)).try_collect()?;
        let (outcome, is_event) = outcome_of(frame.input(&effect.outcome)?)?;
        let own = Self {
            members: members(&treatments)?,
            known: gate.among(&frame.seeing(&frame.inputs_named(&effect.causes())?)),
            complete: complete.clone(),
            effect: effect.clone(),
            frame: frame.clone(),
            gate: gate.clone(),
            treatments,
            outcome,
            is_event,
        };
        own.require_members().map(|()| own)
    }

    fn require_members(&self) -> Result<()> {
        for (place, arm) in self.members.iter().enumerate() {
            let people = self.people(&arm.among(&self.complete));
            let Treatment { name, levels, .. } = &self.treatments[0];
            let (variable, level) = (name.clone(), levels[place].0.clone());
            let scarce = || match self.vary() {
                true => EffectReason::RareHistory { level: level.clone(), people }.into(),
                false => {
                    let others = self.effect.causes().into_iter().skip(1);
                    let outcomes =
                        [self.effect.outcome.clone()].into_iter().chain(others).collect();
                    FitReason::TinyGroup { variable, level, outcomes, is_empty: people == 0.0 }
                }
            };
            require!(people >= 2.0, scarce());
        }
        Ok(())
    }

    /// Whether the treatment varies over visits.
    pub(crate) fn vary(&self) -> bool {
        self.treatments.len() > 1
    }

    /// Whether every row has the treatments and the confounders, and is known to be in the population.
    pub(crate) fn are_fully_observed(&self) -> bool {
        self.gate.factors.is_empty() && self.known.len() == self.frame.all().len()
    }

    /// Without limit in a law, which supports any model.
    pub(super) fn people(&self, rows: &Rows) -> f64 {
        match self.frame.is_a_law() && !rows.is_empty() {
            true => f64::INFINITY,
            false => self.frame.masses().count_of(rows),
        }
    }

    /// A row's treatments as one number, in which the first visit counts most.
    pub(super) fn history_in(&self, row: usize) -> usize {
        self.treatments.iter().fold(0, |history, it| history * it.levels.len() + it.level_in(row))
    }

    pub(super) fn histories(&self) -> usize {
        self.treatments.iter().map(|it| it.levels.len()).product()
    }

    /// A ratio of means needs an outcome that is never negative, and each mean clear of zero.
    pub(in super::super) fn have_a_ratio(&self) -> bool {
        let (frame, outcome) = (&self.frame, &self.outcome);
        let is_signed = || frame.all().indices().any(|row| outcome.in_row(row) < 0.0);
        let positive = outcome.among(&self.complete);
        let is_clear = |arm: &DesignColumn| self.people(&arm.among(&positive)) >= LEAST_FOR_RATIO;
        self.effect.has_ratio.unwrap_or_else(|| !is_signed() && self.members.iter().all(is_clear))
    }
}

fn outcome_of(input: &Input) -> Result<(DesignColumn, bool)> {
    let name = input.name();
    let events = input.categories().map(|_| input.dummies()).unwrap_or_default();
    Ok(match (&events[..], input.raw_column()) {
        ([_, event], _) => (event.clone(), true),
        (_, Some(number)) => (number, false),
        _ => anyhow::bail!("{name} has more than two levels, so it cannot be an effect's outcome"),
    })
}

fn members(treatments: &[Treatment]) -> Result<Vec<DesignColumn>> {
    let (first, later) = (&treatments[0], &treatments[1..]);
    if later.is_empty() {
        return Ok(first.levels.iter().map(|(_, dummy)| dummy.clone()).collect());
    }
    let labels = |it: &Treatment| it.levels.iter().map(|(label, _)| label.clone()).collect_vec();
    if let Some(other) = later.iter().find(|it| labels(it) != labels(first)) {
        return Err(EffectReason::OtherLevels(first.name.clone(), other.name.clone()).into());
    }
    let is_plain = ["1", "yes", "true"].contains(&&*first.levels[1].0.to_lowercase());
    let kept_to = |(level, word): (usize, &str)| {
        let dummies = treatments.iter().map(|it| &it.levels[level].1);
        let column = dummies.fold(DesignColumn::intercept(), |all, next| all.times(next));
        let label =
            if is_plain { word.to_owned() } else { format!("always {}", first.levels[level].0) };
        DesignColumn { label, ..column }
    };
    Ok(["never", "always"].into_iter().enumerate().map(kept_to).collect())
}
