//! The missingness mechanism of a graph with no colluding path, fitted term by term.

use std::collections::{BTreeSet, HashMap};

use super::context::{Context, key_of};
use super::odds_model::{OddsModel, OddsRequest};
use super::odds_terms::{self, OddsTerm, components};
use super::patterns::{Patterns, Set, is_within, named};
use super::sensitivity::Tilt;
use crate::fit::{Loss, Rows, Side, Tape, Var};
use crate::identify::Mechanism;
use crate::job::Halt;
use crate::notice::{FitReason, Qualifier, require};

pub(super) struct FittedTerm {
    pub term: OddsTerm,
    pub model: OddsModel,
    /// The partially observed variables that the fitted term depends on.
    pub depends_on: Set,
}

pub(super) struct Response<'a> {
    pub mechanism: &'a Mechanism,
    pub patterns: Patterns,
    /// Every term that has rows, smallest first.
    pub planned: Vec<OddsTerm>,
    pub fitted: Vec<FittedTerm>,
    tilt: Option<(Set, &'a Tilt)>,
    /// Each fitted term's values on the sets of rows where it has been needed.
    log_odds: Vec<Vec<(Rows, Var)>>,
    odds: HashMap<Set, Var>,
}

impl<'a> Response<'a> {
    /// Plans the terms and fits none.
    pub(crate) fn new(
        mechanism: &'a Mechanism,
        tilt: Option<&'a Tilt>,
        context: Context,
    ) -> Result<Self, Halt> {
        let patterns =
            Patterns::new(context.frame, &context.frame.inputs_named(&mechanism.partial)?);
        let sets: Vec<Set> = patterns.incomplete().map(|&(set, _)| set).collect();
        let bit_of = |tilt: &Tilt| mechanism.partial.iter().position(|name| *name == tilt.variable);
        Ok(Self {
            mechanism,
            planned: odds_terms::terms(mechanism, &sets),
            patterns,
            fitted: Vec::new(),
            tilt: tilt.and_then(|tilt| Some((1 << bit_of(tilt)?, tilt))),
            log_odds: Vec::new(),
            odds: HashMap::new(),
        })
    }

    /// Fits every term, for an estimate that needs them all.
    pub(crate) fn fit_all(&mut self, tape: &mut Tape, context: Context) -> Result<(), Halt> {
        let names = &self.mechanism.partial;
        require!(!self.patterns.complete().is_empty(), FitReason::NoCompleteRows(names.clone()));
        let sets: Vec<Set> = self.patterns.incomplete().map(|&(set, _)| set).collect();
        if let Some((bit, together)) =
            odds_terms::unidentifiable(self.mechanism, &self.planned, &sets)
        {
            let (variable, causes) = (names[bit].clone(), named(together, names));
            return Err(FitReason::PatternNeverOccurs { variable, causes }.into());
        }
        if let Some((set, tilt)) =
            self.tilt.filter(|(set, _)| sets.iter().any(|pattern| pattern & set != 0))
            && self.planned.iter().all(|term| term.set != set)
        {
            return Err(FitReason::NeverMissingAlone(tilt.variable.clone()).into());
        }
        self.planned.clone().into_iter().try_for_each(|term| self.fit_term(term, tape, context))
    }

    /// Fits one term. Those inside it must have been fitted already.
    pub(crate) fn fit_term(
        &mut self,
        term: OddsTerm,
        tape: &mut Tape,
        context: Context,
    ) -> Result<(), Halt> {
        let rows = self.patterns.select(term.needs | term.set, 0);
        let tilt = self.tilt.filter(|&(set, _)| set == term.set).map(|(_, tilt)| tilt);
        let (loss, log_weight) = if term.set.count_ones() == 1 {
            (
                Loss::Logistic,
                tilt.map(|tilt| tilt.on(tape, context.frame, &tilt.variable, &rows)).transpose()?,
            )
        } else {
            (
                Loss::Calibration,
                self.sum_of_terms(tape, context, &rows, |known| {
                    is_within(known.term.set, term.set)
                })?,
            )
        };
        let inputs = term.inputs(self.mechanism);
        let request = OddsRequest {
            qualifier: Qualifier::default(),
            indicators: named(term.set, &self.mechanism.indicators),
            key: self.tilt.is_none().then(|| self.key(&term, &inputs, context)),
            inputs,
            loss,
            reference: Side { rows, weight: log_weight.map(|log_weight| tape.exp(log_weight)) },
            target: self.patterns.select(term.needs, term.set).into(),
        };
        let model = request.fit(tape, context)?;
        let inputs = if tape.design(model.fit).width() > 1 { term.partial_inputs } else { 0 };
        self.fitted.push(FittedTerm { depends_on: inputs, term, model });
        self.log_odds.push(Vec::new());
        Ok(())
    }

    pub(crate) fn find(&self, set: Set) -> Option<&FittedTerm> {
        self.fitted.iter().find(|fitted| fitted.term.set == set)
    }

    /// On complete rows: the odds of missing exactly `pattern` against being complete.
    pub(crate) fn odds(
        &mut self,
        tape: &mut Tape,
        context: Context,
        pattern: Set,
    ) -> Result<Var, Halt> {
        if let Some(&known) = self.odds.get(&pattern) {
            return Ok(known);
        }
        let complete = self.patterns.complete();
        let sum = self
            .sum_of_terms(tape, context, &complete, |known| is_within(known.term.set, pattern))?;
        let sum = sum.unwrap_or_else(|| tape.constant(&complete, 0.0));
        Ok(*self.odds.entry(pattern).or_insert(tape.exp(sum)))
    }

    /// On complete rows: the part of a pattern's odds that depends on what it misses, if any does.
    pub(crate) fn unseen_odds(
        &mut self,
        tape: &mut Tape,
        context: Context,
        pattern: Set,
    ) -> Result<Option<Var>, Halt> {
        let complete = self.patterns.complete();
        let is_unseen = |known: &FittedTerm| {
            is_within(known.term.set, pattern) && known.depends_on & pattern != 0
        };
        let mut parts = Vec::from_iter(self.sum_of_terms(tape, context, &complete, is_unseen)?);
        let is_left_out = |&(set, _): &(Set, &Tilt)| {
            is_within(set, pattern) && !self.find(set).is_some_and(is_unseen)
        };
        if let Some((_, tilt)) = self.tilt.filter(is_left_out) {
            parts.push(tilt.on(tape, context.frame, &tilt.variable, &complete)?);
        }
        let sum = (!parts.is_empty()).then(|| tape.sum(&complete, 0.0, parts));
        Ok(sum.map(|sum| tape.exp(sum)))
    }

    /// The complete rows, weighted by one over their chance of being complete. Independent
    /// groups of indicators multiply, which also counts their combinations that never occur.
    pub(crate) fn inverse_probabilities(
        &mut self,
        tape: &mut Tape,
        context: Context,
    ) -> Result<Side, Halt> {
        let rows = self.patterns.complete();
        let families = self.mechanism.families.iter().map(|family| family.indicators);
        let links: Vec<Set> =
            families.chain(self.fitted.iter().map(|fitted| fitted.term.set)).collect();
        let ever_missing = self.patterns.incomplete().fold(0, |all, (set, _)| all | set);
        let mut weight = None;
        for group in components(ever_missing, &links) {
            let parts: BTreeSet<Set> =
                self.patterns.incomplete().map(|(set, _)| set & group).collect();
            let odds = parts
                .into_iter()
                .filter(|&part| part != 0)
                .map(|part| self.odds(tape, context, part));
            let odds = odds.collect::<Result<Vec<_>, _>>()?;
            let factor = tape.sum(&rows, 1.0, odds);
            weight = Some(tape.weigh(weight, factor));
        }
        Ok(Side { rows, weight })
    }

    fn sum_of_terms(
        &mut self,
        tape: &mut Tape,
        context: Context,
        rows: &Rows,
        wanted: impl Fn(&FittedTerm) -> bool,
    ) -> Result<Option<Var>, Halt> {
        let mut vars = Vec::new();
        for (fitted, known) in
            self.fitted.iter().zip(&mut self.log_odds).filter(|(fitted, _)| wanted(fitted))
        {
            if let Some(&(_, var)) = known.iter().find(|(known, _)| known.same(rows)) {
                vars.push(var);
                continue;
            }
            let mut var = tape.predict(fitted.model.fit, rows);
            if let Some((_, tilt)) = self.tilt.filter(|&(set, _)| set == fitted.term.set) {
                let tilt = tilt.on(tape, context.frame, &tilt.variable, rows)?;
                var = tape.sum(rows, 0.0, [var, tilt]);
            }
            known.push((rows.clone(), var));
            vars.push(var);
        }
        Ok((!vars.is_empty()).then(|| tape.sum(rows, 0.0, vars)))
    }

    fn key(&self, term: &OddsTerm, inputs: &[String], context: Context) -> u64 {
        let inside = self.fitted.iter().filter(|fitted| is_within(fitted.term.set, term.set));
        let below: Vec<Option<u64>> = inside.map(|fitted| fitted.model.request.key).collect();
        let [missing, seen] = [term.set, term.needs].map(|set| named(set, &self.mechanism.partial));

        let groups = context.settings.groups.as_ref().filter(|groups| inputs.contains(groups));
        key_of((missing, seen, inputs, below, context.settings.response_basis, groups))
    }
}
