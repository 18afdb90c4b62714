//! What the graph says that each variable is imputed from.

use std::sync::Arc;

use super::recipe::Recipe;
use crate::fit::Input;
use crate::fit::thresholds::LEAST_BLANKS;
use crate::graph::Reading;
use crate::identify::{Mechanism, bits};
use crate::job::Halt;
use crate::notice::{ModelFamily, ModelLine, ModelNotice, ModelReason, Notice};
use crate::question::Frame;

pub(super) struct Guide {
    /// The variables in the frame's order, then the indicators that predict any of them.
    pub inputs: Vec<Arc<Input>>,
    pub variables: usize,
    pub reading: Reading,
    /// Each partly missing variable, with its predictors. Fewest missing values first.
    pub targets: Vec<(usize, Vec<usize>)>,
    pub warnings: Vec<Notice>,
    /// For each variable that is computed from others here.
    recipes: Vec<Option<Recipe>>,
}

impl Guide {
    pub(crate) fn new(mechanism: &Mechanism, frame: &Frame) -> Result<Self, Halt> {
        let is_used = |input: &&Arc<Input>| {
            mechanism.observed.iter().chain(&mechanism.partial).any(|name| name == input.name())
        };
        let mut inputs: Vec<Arc<Input>> =
            frame.shared_inputs().iter().filter(is_used).cloned().collect();
        let (variables, masses) = (inputs.len(), frame.masses());
        // Fractional counts describe a law, in which any blank is enough.
        let least = if frame.is_a_law() { f64::MIN_POSITIVE } else { LEAST_BLANKS };
        let mut by_gaps = frame.inputs_named(&mechanism.partial)?;
        by_gaps.sort_by_key(|input| input.column.missing());
        // There a pattern is absent by design, and no assumption may stand in for it.
        let is_monotone = || by_gaps.windows(2).all(|pair| has_blanks_within(pair[0], pair[1]));
        let (mut targets, mut unseen) = (Vec::new(), Vec::new());
        for place in 0..variables {
            let input = inputs[place].clone();
            let own = mechanism.partial.iter().position(|name| name == input.name());
            let Some(own) = own.filter(|_| input.column.missing() > 0) else { continue };
            if input.column.missing() == frame.all().len() {
                return Err(ModelReason::NeverObserved(input.name().to_owned()).into());
            }
            let mut predictors: Vec<usize> =
                (0..variables).filter(|&other| other != place).collect();
            for bit in bits(mechanism.informing(own)) {
                let (name, other) =
                    (&mechanism.indicators[bit], frame.input(&mechanism.partial[bit])?);
                // By whether the variable is missing, and then whether the other is.
                let mut people = [[0.0; 2]; 2];
                for row in frame.all().indices() {
                    let [a, b] =
                        [&input.column, &other.column].map(|it| usize::from(it.is_missing(row)));
                    people[a][b] += masses.count(row);
                }
                match (0..2).find(|&level| people[0][level] < least) {
                    Some(scarce) if people[1][scarce] >= least && is_monotone() => {
                        let (variable, indicator) = (input.name().to_owned(), name.clone());
                        return Err(
                            ModelReason::IndicatorHiddenByDropout { variable, indicator }.into()
                        );
                    }
                    Some(scarce) if people[1][scarce] >= least => {
                        unseen.push((input.name().to_owned(), other.name().to_owned()))
                    }
                    Some(_) => {}
                    None => {
                        let known = inputs[variables..].iter().position(|it| it.name() == name);
                        predictors.push(known.map_or(inputs.len(), |known| variables + known));
                        inputs.extend(known.is_none().then(|| Arc::new(other.absence(name))));
                    }
                }
            }
            targets.push((place, predictors));
        }
        let warning = |(variable, other)| {
            ModelNotice::AddedAssumption { variable, other, more: unseen.len() - 1 }.into()
        };
        let warnings = Vec::from_iter(unseen.first().cloned().map(warning));
        let recipes =
            inputs[..variables].iter().map(|it| Recipe::of(it, &inputs[..variables])).collect();
        let mut guide = Self {
            recipes,
            inputs,
            variables,
            reading: mechanism.reading,
            targets: Vec::new(),
            warnings,
        };
        for (place, predictors) in &mut targets {
            match guide.parts(*place) {
                Some(parts) => *predictors = parts.to_vec(),
                None => predictors.retain(|&other| !guide.is_computed_from(other, *place)),
            }
        }
        targets
            .sort_by_key(|&(place, _)| (guide.inputs[place].column.missing(), guide.depth(place)));
        guide.targets = targets;
        Ok(guide)
    }

    /// The places of the variables that a computed one follows from, if all of them are here. It is
    /// then recomputed from them, and says nothing about them.
    pub(crate) fn parts(&self, input: usize) -> Option<&[usize]> {
        self.recipe(input).map(|recipe| &recipe.parts[..])
    }

    pub(crate) fn recipe(&self, input: usize) -> Option<&Recipe> {
        self.recipes.get(input)?.as_ref()
    }

    pub(crate) fn is_computed_from(&self, input: usize, other: usize) -> bool {
        let mut parts = self.parts(input).into_iter().flatten();
        parts.any(|&part| part == other || self.is_computed_from(part, other))
    }

    /// Whether `input` is `other`, or is computed from it.
    pub(crate) fn follows(&self, input: usize, other: usize) -> bool {
        input == other || self.is_computed_from(input, other)
    }

    /// The cell of `input` in a row whose cells are `present`, were one of them `changed`.
    pub(crate) fn cell_if(
        &self,
        input: usize,
        changed: (usize, f64),
        present: &impl Fn(usize) -> f64,
    ) -> f64 {
        match self.recipe(input) {
            _ if input == changed.0 => changed.1,
            Some(recipe) => recipe.value(&|part| self.cell_if(part, changed, present)),
            None => present(input),
        }
    }

    /// How many computations lie between it and what is drawn.
    fn depth(&self, input: usize) -> usize {
        self.parts(input).into_iter().flatten().map(|&part| 1 + self.depth(part)).max().unwrap_or(0)
    }

    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        self.inputs.iter().position(|input| input.name() == name)
    }

    pub(crate) fn name(&self, input: usize) -> String {
        self.inputs[input].name().to_owned()
    }

    /// Takes from each model the later variables that are missing wherever its own is. Under the recorded
    /// reading they hold only an echo of its last draw, and where one is computed from it, as a body mass
    /// index is from a weight, that echo would make the chain wander.
    pub(crate) fn drop_echoes(&mut self) {
        let order: Vec<usize> = self.targets.iter().map(|&(place, _)| place).collect();
        for (turn, (place, predictors)) in self.targets.iter_mut().enumerate() {
            let is_echo = |other: &usize| {
                order[turn..].contains(other)
                    && has_blanks_within(&self.inputs[*place], &self.inputs[*other])
            };
            predictors.retain(|other| !is_echo(other));
        }
    }

    pub(crate) fn line(
        &self,
        target: usize,
        family: ModelFamily,
        predictors: &[usize],
    ) -> ModelLine {
        let given = predictors.iter().map(|&place| self.name(place)).collect();
        let modelled = vec![self.name(target)];
        ModelLine { modelled, family, follows_outcome: false, given, further: Vec::new() }
    }
}

/// Whether `outer` is missing wherever `inner` is.
fn has_blanks_within(inner: &Input, outer: &Input) -> bool {
    (0..inner.column.rows())
        .all(|row| !inner.column.is_missing(row) || outer.column.is_missing(row))
}
