//! Each variable's imputation model, as columns of one matrix that all the models share.

use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::guide::Guide;
use super::interactions::interactions_within;
use super::kind::DrawKind;
use super::product::{Product, ProductKey};
use super::regression::{Law, Regression, summaries_of_follow_up};
use super::scales::Rescaled;
use crate::data::Column;
use crate::fit::thresholds::ROWS_PER_COEFFICIENT;
use crate::fit::{Basis, DesignColumn, Feature, Input, Masses, Rows, Screen, Shape, Units};
use crate::graph::Reading;
use crate::job::{Cancelled, Halt, Job};
use crate::notice::{AddedTerm, CurveInAGap, FurtherTerm, ModelFamily, ModelLine, ModelReason};
use crate::question::{Estimand, Frame};

const MOST_COLUMNS: usize = 1500;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ImputerSettings {
    pub seed: u64,
    /// A donor's own value is copied, with no allowance for the gap between the predicted means.
    pub matching: bool,
    pub basis: Basis,
}

pub(super) struct GapModel {
    pub input: usize,
    pub missing: Rows,
    pub seen: Rows,
    pub kind: DrawKind,
    /// The columns that it predicts: one, or one for each class but the first.
    pub own: Vec<usize>,
    /// The columns that it predicts from, the intercept first.
    pub predictors: Vec<usize>,
    /// Its draws are weighted by the likelihood of the question's outcome.
    pub follows_outcome: bool,
    given: Vec<usize>,
    added: Vec<FurtherTerm>,
    /// The first of those added that is one.
    pub curve_in_a_gap: Option<CurveInAGap>,
}

/// The question's outcome, where its likelihood is needed.
pub(super) struct Outcome {
    /// Its place among the plan's models.
    pub model: usize,
    /// One, or a time and the columns of its event.
    pub inputs: Vec<usize>,
    pub law: Law,
}

pub(super) struct ModelPlan {
    pub guide: Guide,
    /// For each input, its cell in each row.
    pub cells: Vec<Vec<f64>>,
    pub products: Vec<Product>,
    /// Each product in each row. Gaps hold nothing of use.
    /// The values of those that read no gap. Each copy computes the others.
    pub columns: Vec<Option<Vec<f64>>>,
    /// In the order of a sweep. An outcome that others follow has one even if it has no gaps.
    pub models: Vec<GapModel>,
    pub outcome: Option<Outcome>,
    pub rescaled: Vec<Rescaled>,
    pub settings: ImputerSettings,
    /// The clusters or strata that have an effect in every model.
    pub units: Option<Units>,
    strata: Option<String>,
    places: HashMap<ProductKey, usize>,
}

impl ModelPlan {
    /// With main effects and the question's own terms. `frame` has a row for each person, where it can.
    pub(crate) fn new(
        mut guide: Guide,
        frame: &Frame,
        question: Option<&Estimand>,
        settings: ImputerSettings,
    ) -> Result<Self, Halt> {
        let (mut rescaled, mut regression, mut summaries) = (Vec::new(), None, Vec::new());
        if let Some(question) =
            question.filter(|it| it.columns().iter().all(|name| guide.find(name).is_some()))
        {
            rescaled = Rescaled::all(&mut guide, question, frame)?;
            regression = Regression::of(question, &guide, &rescaled, frame)?;
            summaries = summaries_of_follow_up(question, frame)?;
        }
        // A draw by the outcome's likelihood needs every predictor in every model.
        if guide.reading == Reading::Recorded
            && !regression.as_ref().is_some_and(|it| it.needs_its_law(&guide))
        {
            guide.drop_echoes();
        }
        // Models that know each row's weight need no weighting (Reiter, Raghunathan and Kinney,
        // Survey Methodology 32, 2006).
        let weights = Column::numeric(
            "the row's weight",
            frame.all().indices().map(|row| frame.masses().mass(row).ln()).collect(),
        );
        if weights.flaw().is_none() {
            guide.targets.iter_mut().for_each(|(_, given)| given.push(guide.inputs.len()));
            guide.inputs.push(Arc::new(Input::new(weights, &Masses::default())));
        }
        let cells = |input: &Arc<Input>| frame.all().indices().map(|row| input.cell(row)).collect();
        let mut plan = Self {
            cells: guide.inputs.iter().map(cells).collect(),
            guide,
            products: Vec::new(),
            columns: Vec::new(),
            models: Vec::new(),
            outcome: None,
            rescaled,
            settings,
            units: frame.sampling().units().cloned(),
            strata: frame.strata_of_clusters().map(str::to_owned),
            places: HashMap::new(),
        };
        plan.place(&DesignColumn::intercept())?;
        for (input, given) in plan.guide.targets.clone() {
            plan.add_model(input, given, frame)?;
        }
        if let Some(regression) = regression {
            plan.hold_regression(regression, frame)?;
        }
        for column in summaries {
            plan.extend_all(
                std::slice::from_ref(&column),
                FurtherTerm::Interaction(vec![column.label.clone()]),
            )?;
        }
        let treatments =
            question.and_then(Estimand::effect).into_iter().flat_map(|it| &it.treatments);
        let picking = frame.subgroup().iter().map(|test| test.column.as_str());
        for groups in picking
            .filter(|name| frame.input(name).is_ok_and(|it| it.categories().is_some()))
            .chain(question.and_then(Estimand::by))
            .chain(treatments.map(String::as_str))
        {
            plan.hold_groups(groups)?;
        }
        Ok(plan)
    }

    /// Adds to the prediction for each of `rows` the effect of its cluster.
    pub(crate) fn add_effects(&self, effects: &[f64], rows: &[u32], predictions: &mut [f64]) {
        let Some(units) = &self.units else { return };
        for (prediction, &row) in predictions.iter_mut().zip(rows) {
            *prediction += effects[units.group_of_row()[row as usize] as usize];
        }
    }

    pub(crate) fn reads(&self, column: usize, input: usize) -> bool {
        self.products[column].reads(input)
    }

    fn place(&mut self, column: &DesignColumn) -> Result<usize, Halt> {
        let located =
            |(name, feature): &(String, Feature)| Some((self.guide.find(name)?, feature.clone()));
        let product = Product(column.factors.iter().filter_map(located).collect());
        let key = product.key();
        if let Some(&known) = self.places.get(&key) {
            return Ok(known);
        }
        if self.products.len() == MOST_COLUMNS {
            return Err(ModelReason::TooManyColumns { most: MOST_COLUMNS }.into());
        }
        let is_fixed =
            product.iter().all(|(input, _)| self.guide.inputs[*input].column.missing() == 0);
        let values = is_fixed.then(|| {
            product.values(&self.cells, &Rows::all(self.cells.first().map_or(0, Vec::len)))
        });
        self.places.insert(key, self.products.len());
        self.products.push(product);
        self.columns.push(values);
        Ok(self.products.len() - 1)
    }

    fn place_all(&mut self, columns: &[DesignColumn]) -> Result<Vec<usize>, Halt> {
        columns.iter().map(|column| self.place(column)).collect()
    }

    fn add_model(&mut self, place: usize, given: Vec<usize>, frame: &Frame) -> Result<(), Halt> {
        let input = self.guide.inputs[place].clone();
        let mut predictors = vec![0];
        for &other in &given {
            predictors.extend(self.place_all(&self.guide.inputs[other].linear_columns())?);
        }
        let own = self.place_all(&input.linear_columns())?;
        let is_computed = self.guide.parts(place).is_some();
        self.models.push(GapModel {
            input: place,
            missing: frame.all().filter(|row| input.column.is_missing(row)),
            seen: frame.seeing(&[&input]),
            kind: if is_computed { DrawKind::Computed } else { DrawKind::of(&input) },
            own,
            predictors,
            follows_outcome: false,
            given,
            added: Vec::new(),
            curve_in_a_gap: None,
        });
        Ok(())
    }

    /// Gives a model further columns, unless they read its own variable or what is computed from it.
    fn extend(
        &mut self,
        model: usize,
        columns: &[DesignColumn],
        term: FurtherTerm,
    ) -> Result<(), Halt> {
        let (guide, own) = (&self.guide, self.models[model].input);
        let modelled = self
            .outcome
            .as_ref()
            .filter(|it| it.model == model)
            .map_or(std::slice::from_ref(&own), |it| &it.inputs);
        let is_echo = |input: usize| {
            modelled.iter().any(|&it| guide.follows(input, it))
                && columns.iter().any(|column| column.reads(guide.inputs[input].name()))
        };
        if guide.parts(own).is_some() || (0..guide.variables).any(is_echo) {
            return Ok(());
        }
        let mut places = self.place_all(columns)?;
        let model = &mut self.models[model];
        places.retain(|place| !model.predictors.contains(place));
        model.added.extend((!places.is_empty()).then_some(term));
        model.predictors.extend(places);
        Ok(())
    }

    fn extend_all(&mut self, columns: &[DesignColumn], term: FurtherTerm) -> Result<(), Halt> {
        (0..self.models.len()).try_for_each(|model| self.extend(model, columns, term.clone()))
    }

    /// Every model holds the regression's functions and interactions.
    fn hold_regression(&mut self, regression: Regression, frame: &Frame) -> Result<(), Halt> {
        let needs_its_law = regression.needs_its_law(&self.guide);
        let Regression { outcomes, law, factors, terms, followers } = regression;
        for model in &mut self.models {
            model.follows_outcome = followers.contains(&model.input);
        }
        if needs_its_law {
            let is_a_predictor = |input: usize| factors.iter().any(|it| it.inputs.contains(&input));
            self.add_outcome(outcomes, law, is_a_predictor, frame)?;
        }
        for factor in factors.iter().filter(|it| !it.is_straight) {
            self.extend_all(&factor.columns, FurtherTerm::Interaction(vec![factor.label.clone()]))?;
            if factor.has_codes {
                self.take_as_classes(factor.inputs[0])?;
            }
        }
        for term in &terms {
            for members in interactions_within(term)? {
                let names = members.iter().map(|&it| factors[it].label.clone());
                let columns = members.iter().fold(vec![DesignColumn::intercept()], |all, &it| {
                    times(&all, &factors[it].columns)
                });
                self.extend_all(&columns, FurtherTerm::Interaction(names.collect()))?;
            }
        }
        Ok(())
    }

    /// An outcome with gaps has a model already. A follow-up gets one that draws nothing, beside any that do.
    fn add_outcome(
        &mut self,
        inputs: Vec<usize>,
        law: Law,
        is_a_predictor: impl Fn(usize) -> bool,
        frame: &Frame,
    ) -> Result<(), Halt> {
        let is_follow_up = matches!(law, Law::Hazards(_));
        let known = self.models.iter().position(|model| model.input == inputs[0] && !is_follow_up);
        let model = known.unwrap_or(self.models.len());
        if known.is_none() {
            // The indicators that tell of a predictor may tell of the outcome too.
            let is_given = |&other: &usize| {
                let mut followers = self.models.iter().filter(|it| it.follows_outcome);
                !inputs.iter().any(|&it| self.guide.follows(other, it))
                    && (is_a_predictor(other)
                        || followers.any(|it| it.input == other || it.given.contains(&other)))
            };
            self.add_model(
                inputs[0],
                (0..self.guide.inputs.len()).filter(is_given).collect(),
                frame,
            )?;
            self.models[model].missing = Rows::all(0);
        }
        self.outcome = Some(Outcome { model, inputs, law });
        Ok(())
    }

    fn law_of(&self, model: usize) -> Option<&Law> {
        self.outcome.as_ref().filter(|it| it.model == model).map(|it| &it.law)
    }

    /// Groups are categories even when they are numbered. With shared slopes, a group's mean is biased
    /// when its missing rows differ from its observed ones, so each gets its own where its rows allow.
    fn hold_groups(&mut self, name: &str) -> Result<(), Halt> {
        let Some(place) = self.guide.find(name) else { return Ok(()) };
        let input = self.guide.inputs[place].clone();
        let Some(levels) = input.levels() else { return Ok(()) };
        let dummies = class_columns(&input);
        self.take_as_classes(place)?;
        for model in 0..self.models.len() {
            let GapModel { seen, given, .. } = &self.models[model];
            let mut sizes = vec![0; levels.labels.len()];
            for row in seen.indices() {
                sizes
                    .get_mut(usize::from(levels.codes[row]))
                    .into_iter()
                    .for_each(|size| *size += 1);
            }
            let others = given.iter().filter(|&&other| other != place);
            let slopes: Vec<DesignColumn> =
                others.flat_map(|&other| self.guide.inputs[other].linear_columns()).collect();
            if input.categories().is_none() {
                let term = FurtherTerm::Shape(AddedTerm::Levels(name.to_owned()));
                self.extend(model, &dummies[1.min(dummies.len())..], term)?;
            }
            let is_small = dummies.len() * slopes.len() <= MOST_COLUMNS / 4;
            let least = ROWS_PER_COEFFICIENT * (slopes.len() + 1) as f64;
            if is_small && sizes.iter().all(|&size| f64::from(size) >= least) {
                let term = FurtherTerm::SlopesBy(name.to_owned());
                self.extend(model, &times(&dummies, &slopes), term)?;
            }
        }
        Ok(())
    }

    /// For a number whose values turn out to be codes.
    fn take_as_classes(&mut self, place: usize) -> Result<(), Halt> {
        let input = self.guide.inputs[place].clone();
        let model =
            self.models.iter().position(|model| model.input == place && !model.missing.is_empty());
        if let Some(model) = model.filter(|&model| {
            input.categories().is_none()
                && self.law_of(model).is_none()
                && self.guide.parts(place).is_none()
        }) {
            self.models[model].own = self.place_all(&class_columns(&input))?;
            self.models[model].kind = DrawKind::Classes(input.values());
        }
        Ok(())
    }

    /// Adds the curves and interactions that the data insist on, as they stand with the gaps of each
    /// model filled by `cells`.
    pub(crate) fn add_shapes(&mut self, cells: &[Vec<f64>], job: &Job) -> Result<(), Halt> {
        let mut inputs = self.guide.inputs.clone();
        for (model, cells) in self.models.iter().zip(cells).filter(|(_, cells)| !cells.is_empty()) {
            inputs[model.input] = Arc::new(inputs[model.input].filled(&model.missing, cells));
        }
        let given = |model: &GapModel| -> Vec<&Input> {
            model.given.iter().map(|&other| &*inputs[other]).collect()
        };
        let screen = |(place, model): (usize, &GapModel)| {
            job.check()?;
            let (own, given) = (&inputs[model.input], given(model));
            if self.settings.basis == Basis::Spline {
                return Ok((0..given.len()).map(Shape::Curve).collect());
            }
            // A screen of their means would take the curve of their link for a curve in each input.
            if matches!(self.law_of(place), Some(Law::Counts | Law::Hazards(_))) {
                return Ok(Vec::new());
            }
            let screen = Screen {
                inputs: &given,
                masses: &Masses::default(),
                is_curved: false,
                strata: self.strata.as_deref(),
            };
            if own.categories().is_none_or(|levels| levels.labels.len() != 2) {
                return Ok(screen.for_numbers(&own.linear_columns(), &model.seen));
            }
            let sides = [0.0, 1.0].map(|level| model.seen.filter(|row| own.cell(row) == level));
            screen.for_odds(sides.each_ref(), None, job)
        };
        let found: Vec<Vec<Shape>> =
            self.models.par_iter().enumerate().map(screen).collect::<Result<_, Cancelled>>()?;
        for (model, shapes) in found.into_iter().enumerate() {
            let given = given(&self.models[model]);
            for shape in shapes {
                let (columns, before) = (shape.columns(&given), self.models[model].added.len());
                self.extend(model, &columns, FurtherTerm::Shape(shape.named(&given)))?;
                let is_unseen_number = |input: &Arc<Input>| {
                    input.column.missing() > 0
                        && input.categories().is_none()
                        && columns.iter().any(|it| it.reads(input.name()))
                };
                if self.models[model].added.len() > before
                    && self.guide.inputs.iter().any(is_unseen_number)
                {
                    let variable = self.guide.name(self.models[model].input);
                    let curve = CurveInAGap { term: shape.named(&given), variable };
                    self.models[model].curve_in_a_gap.get_or_insert(curve);
                }
                if let Shape::Levels(coded) = shape {
                    self.take_as_classes(self.models[model].given[coded])?;
                }
            }
        }
        Ok(())
    }

    pub(crate) fn describe(&self) -> Vec<ModelLine> {
        let line = |(place, model): (usize, &GapModel)| {
            let family = match (&model.kind, self.law_of(place)) {
                (DrawKind::Computed, _) => ModelFamily::Computed,
                (_, Some(Law::Logistic)) => ModelFamily::Logistic,
                (_, Some(Law::Counts)) => ModelFamily::Counts,
                (_, Some(Law::Hazards(_))) => ModelFamily::Cox,
                _ if model.missing.is_empty() => ModelFamily::Normal,
                (DrawKind::Classes(_), _) => ModelFamily::Discriminant,
                (DrawKind::Number { .. } | DrawKind::Steps(_), _) => ModelFamily::Matched,
            };
            let effects = self.units.as_ref().filter(|_| {
                ![ModelFamily::Computed, ModelFamily::Counts, ModelFamily::Cox].contains(&family)
            });
            let effects = effects.map(|it| FurtherTerm::Effects { of_clusters: it.are_clusters() });
            let further = model.added.iter().cloned().chain(effects).collect();
            let follows_outcome = model.follows_outcome;
            let mut line = self.guide.line(model.input, family, &model.given);
            for name in line.modelled.iter_mut().chain(&mut line.given) {
                let scale = self.rescaled.iter().find(|it| it.call.columns()[0] == *name);
                scale.into_iter().for_each(|it| *name = it.call.label().to_owned());
            }
            ModelLine { follows_outcome, further, ..line }
        };
        self.models.iter().enumerate().map(line).collect()
    }

    /// A copy's cells, each on its variable's own scale.
    pub(crate) fn originals(&self, cells: &Arc<Vec<Vec<f64>>>) -> Arc<Vec<Vec<f64>>> {
        let mut cells = cells.clone();
        for (place, model) in self.models.iter().enumerate() {
            if let Some(scale) = self.rescaled.iter().find(|it| it.input == model.input) {
                Arc::make_mut(&mut cells)[place]
                    .iter_mut()
                    .for_each(|cell| *cell = scale.original(*cell));
            }
        }
        cells
    }
}

/// One for each level or value but the first.
fn class_columns(input: &Input) -> Vec<DesignColumn> {
    match input.categories() {
        Some(_) => input.linear_columns(),
        None => input.values().into_iter().skip(1).filter_map(|value| input.step(value)).collect(),
    }
}

fn times(left: &[DesignColumn], right: &[DesignColumn]) -> Vec<DesignColumn> {
    let products = left.iter().flat_map(|left| right.iter().map(|right| left.times(right)));
    products.take(MOST_COLUMNS + 1).collect()
}
