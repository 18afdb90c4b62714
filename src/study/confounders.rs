//! A causal question as the graph is asked it, and as the graph's marks state it.

use itertools::Itertools;

use super::Study;
use crate::data::{self, Column};
use crate::graph::{CausalMarks, Graph, NodeSet};
use crate::identify::{self, Adjustment, CausalQuery, Confounder};
use crate::question::{Effect, Estimand, Operator, Predictors};

impl Study {
    /// Of the question, if it is an effect and the graph has all of its columns.
    pub(crate) fn adjustment(&self) -> Option<Adjustment> {
        self.adjustment_of(self.estimand.as_ref()?.effect()?)
    }

    pub(super) fn adjustment_of(&self, effect: &Effect) -> Option<Adjustment> {
        identify::adjustment(&self.graph, &self.causal_query(effect), self.visits().as_deref())
    }

    /// Puts the treatments in order of time, and gives each its confounders. Where there is no set they have
    /// none, and the verdict withholds every estimate.
    pub(super) fn settle_confounders(&self, effect: &mut Effect) {
        match self.adjustment_of(effect) {
            Some(found) => {
                (effect.treatments, effect.confounders) =
                    (found.query.treatments, found.confounders)
            }
            None => effect.confounders = vec![Vec::new(); effect.treatments.len()],
        }
    }

    /// The same study with a preset that stands in for its missingness alone. An effect keeps the confounders
    /// that it had, or its lack of any.
    pub(super) fn with_preset(&self, preset: Graph) -> Self {
        let mut study = self.with_graph(preset);
        if let Some(Estimand::Effect(effect)) = &mut study.estimand {
            match self.adjustment().filter(|found| found.fault.is_none()) {
                Some(_) => self.settle_confounders(effect),
                None => effect.adjust = None,
            }
        }
        study
    }

    fn causal_query(&self, effect: &Effect) -> CausalQuery {
        let is_timed = effect.treatments.len() > 1 || effect.adjust.is_some();
        let calendar = if is_timed { self.calendar(&effect.treatments) } else { Vec::new() };
        let when = |name: &String| calendar.iter().position(|it| it == name);
        let mut treatments = effect.treatments.clone();
        if treatments.iter().all(|name| when(name).is_some()) {
            treatments.sort_by_key(when);
        }
        let timed = |name: String| {
            let is_before = |it: &&String| when(it).is_some_and(|time| Some(time) < when(&name));
            Confounder { after: treatments.iter().filter(is_before).cloned().collect(), name }
        };
        let carried = |name: &String| {
            let lacking =
                treatments.iter().zip(&effect.confounders).filter(|it| !it.1.contains(name));
            Confounder { name: name.clone(), after: lacking.map(|it| it.0.clone()).collect() }
        };
        let named = match effect.confounders.last().filter(|_| !self.graph.is_causal()) {
            // As `with_preset` left them.
            Some(all) => Some(all.iter().map(carried).collect()),
            None => effect.adjust.as_ref().map(|it| it.columns().into_iter().map(timed).collect()),
        };
        let within = self.narrowing_columns();
        let equal = self.population.tests().iter().filter(|it| it.comparison == Operator::Equal);
        let fixed =
            equal.map(|test| test.column.clone()).filter(|it| within.contains(it)).collect();
        CausalQuery { outcome: effect.outcome.clone(), treatments, named, within, fixed }
    }

    /// The columns whose time is known, earliest first. At one visit, `treatments` come after the rest.
    fn calendar(&self, treatments: &[String]) -> Vec<String> {
        if treatments.iter().all(|name| self.roles.visits.contains(name)) {
            return self.roles.visits.clone();
        }
        let columns = self.table().map_or(&[][..], |table| table.columns()).iter();
        let columns: Vec<&Column> =
            columns.sorted_by_key(|it| treatments.contains(&it.name)).collect();
        // Beside a lone treatment x1, the names x2 and x3 count variables more often than visits.
        let stem = |name: &str| name.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned();
        let is_numbered = |it: &&Column| {
            it.visit().is_none()
                && matches!(treatments, [only] if *only != it.name && stem(only) == stem(&it.name))
        };
        let timed = data::visits_among(&columns).into_iter().map(|place| columns[place]);
        timed.filter(|it| !is_numbered(it)).map(|it| it.name.clone()).collect()
    }

    /// The effect that the graph's `exposure`, `outcome` and `adjusted` marks ask for.
    pub(crate) fn marked_effect(&self) -> Option<Effect> {
        let CausalMarks { exposures, outcomes, .. } = self.graph.causal_marks();
        let outcome = (outcomes - exposures).first().filter(|_| !exposures.is_empty())?;
        let effect = Effect::new(self.graph.name(outcome).to_owned(), self.graph.names(exposures));
        Some(Effect { adjust: self.marked_confounders(&effect), ..effect })
    }

    /// For an effect that has just been asked for.
    pub(crate) fn adjust_as_marked(&mut self) {
        let marked = self.estimand.as_ref().and_then(|it| self.marked_confounders(it.effect()?));
        if let Some(Estimand::Effect(effect)) = &mut self.estimand {
            effect.adjust = marked;
        }
    }

    /// The variables marked `adjusted`, unless the other marks are of another question.
    fn marked_confounders(&self, effect: &Effect) -> Option<Predictors> {
        let (marks, own) = (self.graph.causal_marks(), self.marks_of(effect, &[]));
        let is_own = (marks.exposures.is_empty() || marks.exposures == own.exposures)
            && (marks.outcomes.is_empty() || marks.outcomes.meets(own.outcomes));
        let adjusted = marks.adjusted - own.exposures - own.outcomes;
        (is_own && !adjusted.is_empty()).then(|| Predictors::plain(&self.graph.names(adjusted)))
    }

    pub(crate) fn marks_of(&self, effect: &Effect, adjusted: &[String]) -> CausalMarks {
        let nodes = |names: &[String]| -> NodeSet {
            names.iter().filter_map(|it| self.graph.find(it)).collect()
        };
        let outcomes = nodes(std::slice::from_ref(&effect.outcome));
        CausalMarks { exposures: nodes(&effect.treatments), outcomes, adjusted: nodes(adjusted) }
    }

    /// The graph for another program, with the marks of the question if that is an effect.
    pub(crate) fn marked_graph(&self) -> Graph {
        let mut graph = self.graph.clone();
        if let Some(Estimand::Effect(effect)) = self.asked() {
            let mut adjusted = effect.causes();
            adjusted.retain(|name| !effect.treatments.contains(name));
            graph.set_causal_marks(self.marks_of(&effect, &adjusted));
        }
        graph
    }
}
