//! A study checked against its data and made ready to compute with.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use super::data::FrameKey;
use super::{Options, RouteChoice, Study, binding, subgroup};
use crate::data::{Column, MISSING_CODE, Table, Values};
use crate::estimate::{Context, Memo, Settings};
use crate::fit::Input;
use crate::fit::thresholds::ROWS_PER_TRUE_REPEAT;
use crate::graph::Reading;
use crate::identify::{Identification, Route};
use crate::impute;
use crate::job::Job;
use crate::notice::{Reason, StudyReason};
use crate::question::{Estimand, Frame, Score};

#[derive(Clone)]
pub(crate) struct Prepared {
    /// Holds the graph's variables, any column of response probabilities, and the indicators that a route reads.
    pub frame: Frame,
    pub identification: Identification,
    /// Present when the study has an estimand.
    pub score: Option<Score>,
    /// Why the rows that have all of the question's variables cannot answer it. `score` is then bound to
    /// rows with their predictors filled in at will, and is good only for naming the terms.
    pub(super) no_complete_cases: Option<Reason>,
    pub(super) estimand: Option<Estimand>,
    pub(super) reading: Reading,
    pub(super) route_choice: Option<RouteChoice>,
    pub settings: Settings,
    /// Tried before the routes of the graph's verdict.
    pub(super) staged: Option<Route>,
    pub(super) memo: Arc<Memo>,
}

impl Study {
    /// Fails, naming the cause, on anything that is wrong with the study as input.
    pub(crate) fn prepare(&self) -> Result<Prepared> {
        self.options.check()?;
        let data = self.require_data()?;
        let table = data.table();
        self.check_roles()?;
        for name in self.query().iter().flat_map(|query| query.columns()) {
            table.column(name)?;
            let in_graph =
                self.graph.find(name).is_some_and(|id| self.graph.role(id).is_variable());
            ensure!(
                in_graph,
                "the question needs {name}, which is not a variable of the graph; add it there"
            );
        }
        self.require_settled()?;
        binding::require(&self.graph, table)?;
        self.require_order_to_blank()?;
        let options = &self.options;
        let identification = self.identify_briefly();
        let routes = identification.estimand.as_ref().map_or(&[][..], |answer| &answer.routes);
        let subgroup = self.population.subgroup(table);
        let is_staged = !subgroup.is_empty()
            && routes.first().is_some_and(|route| !matches!(route, Route::Dropout(_)));
        let staged = is_staged.then(|| subgroup::staged_route(self, &subgroup)).flatten();
        let mut key = self.frame_key();
        key.1.extend(self.indicators_read_by(routes.iter().chain(&staged)));
        let (frame, memo) =
            data.frame.get_or(key, |key| Ok((self.frame(key, Frame::new)?, Arc::default())))?;
        let can_impute = routes.iter().any(|route| matches!(route, Route::Imputation(_)));
        let bases = [options.response_basis, options.outcome_basis];
        let mut estimand = self.asked().map(|asked| asked.settled_on(&frame, bases));
        estimand.iter_mut().try_for_each(|asked| asked.settle_event(table))?;
        estimand.iter().try_for_each(|asked| self.check_formula(asked, &frame))?;
        let (score, no_complete_cases) = bind(estimand.as_ref(), &frame, can_impute)?;
        score.iter().zip(&mut estimand).for_each(|(score, asked)| score.settle_times(asked));
        Ok(Prepared {
            staged,
            score,
            no_complete_cases: self.confounded().or(no_complete_cases),
            estimand,
            reading: self.graph.reading(),
            route_choice: options.route,
            identification,
            settings: Settings {
                response_basis: options.response_basis,
                outcome_basis: options.outcome_basis,
                extrapolate: options.extrapolate,
                response_probability: options.response_probability.clone(),
                groups: self.compared_groups(&frame),
                adjustment: self.asked().and_then(|asked| asked.effect()?.adjust.clone()),
                imputation: impute::ImputerSettings {
                    seed: options.seed,
                    matching: options.matching,
                    basis: options.outcome_basis,
                },
                least_copies: Some(options.imputations)
                    .filter(|&asked| asked > Options::IMPUTATIONS)
                    .unwrap_or(0),
                response_models: options.response_models.clone(),
                outcome_models: options.outcome_models.clone(),
            },
            frame,
            memo,
        })
    }

    /// The column of the groups, or a regression's first categorical predictor.
    fn compared_groups(&self, frame: &Frame) -> Option<String> {
        let is_categorical =
            |name: &String| frame.input(name).is_ok_and(|input| input.categories().is_some());
        self.estimand.as_ref()?.conditioned_on().into_iter().find(is_categorical)
    }

    /// The study's frame with one row for each of the table's rows in the population.
    pub(crate) fn uncollapsed_frame(&self) -> Result<Frame> {
        self.frame(&self.frame_key(), Frame::uncollapsed)
    }

    pub(super) fn frame_key(&self) -> FrameKey {
        let visits = if self.options.monotone { self.timeline() } else { Vec::new() };
        let blanked = visits.iter().map(|column| column.name.clone()).collect();
        let extras = self.options.response_probability.iter().cloned().collect();
        (self.graph.variable_names(), extras, self.population.clone(), blanked)
    }

    fn indicators_read_by<'a>(&self, routes: impl Iterator<Item = &'a Route>) -> Vec<String> {
        let read = routes.flat_map(Route::columns).filter_map(|name| self.graph.find(name));
        self.graph.names(self.graph.indicators() & read.collect())
    }

    /// The table with a column for each of `names` that is an indicator, which is 1 where its variable is seen.
    fn with_indicators(&self, table: &Table, names: &[String]) -> Result<Table> {
        let mut columns = table.columns().to_vec();
        for name in names {
            let Some(variable) = self.graph.find(name).and_then(|it| self.graph.variable_of(it))
            else {
                continue;
            };
            let variable = table.column(self.graph.name(variable))?;
            let seen = (0..table.rows()).map(|row| f64::from(!variable.is_missing(row)));
            columns.retain(|column| column.name != *name);
            columns.push(Column::numeric(name, seen.collect()));
        }
        Ok(table.with_columns(columns))
    }

    fn frame(
        &self,
        (variables, extras, population, blanked): &FrameKey,
        build: fn(&Table, &[String], &[String], &crate::question::Population) -> Result<Frame>,
    ) -> Result<Frame> {
        let table = self.table()?;
        let (chances, indicators) = extras.split_at(self.options.response_probability.iter().len());
        let mut frame = build(table, variables, chances, population)?;
        if !blanked.is_empty() || !indicators.is_empty() {
            let altered = self.with_indicators(&made_monotone(table, blanked), indicators)?;
            frame = build(&altered, variables, extras, population)?;
        }
        for name in chances {
            check_probabilities(table, name, &frame)?;
        }
        Ok(frame)
    }
}

impl Prepared {
    pub(crate) fn context<'a>(&'a self, job: &'a Job) -> Context<'a> {
        Context { frame: &self.frame, settings: &self.settings, memo: &self.memo, job }
    }

    pub(crate) fn require_score(&self) -> Result<&Score> {
        Ok(self.score.as_ref().ok_or(StudyReason::NoQuestion)?)
    }

    pub(super) fn invalid_imputations(&self) -> StudyReason {
        StudyReason::InvalidImputations(self.identification.full_law.why.clone().into())
    }

    /// The same question of other rows, such as a resample.
    pub(super) fn on(&self, frame: Frame) -> Result<Self> {
        let can_impute = self.guide().is_some();
        let (score, no_complete_cases) = bind(self.estimand.as_ref(), &frame, can_impute)?;
        Ok(Self { frame, score, no_complete_cases, memo: Arc::default(), ..self.clone() })
    }
}

/// The question bound to the frame, and why its complete cases cannot answer it, if they cannot and
/// imputation may.
fn bind(
    estimand: Option<&Estimand>,
    frame: &Frame,
    can_impute: bool,
) -> Result<(Option<Score>, Option<Reason>)> {
    let Some(estimand) = estimand else { return Ok((None, None)) };
    let own = Score::new(estimand, frame);
    let fault = match &own {
        Ok(score) if score.aliased.is_empty() => None,
        // Among many rows, predictors that repeat each other do so in truth.
        Ok(score)
            if score.smallest_group >= ROWS_PER_TRUE_REPEAT * score.terms.len() as f64
                && !score.lacks_a_level =>
        {
            None
        }
        Ok(score) => Some(StudyReason::AliasedInCompleteCases(Box::new(score.aliased[0].clone()))),
        Err(error) => Some(StudyReason::FewCompleteCases(Box::new(error.into()))),
    };
    let Some(fault) = fault.filter(|_| can_impute) else { return Ok((Some(own?), None)) };
    let fill = |input: &Input| {
        let missing = frame.all().filter(|row| input.column.is_missing(row));
        let seen = frame.seeing(&[input]);
        let cells: Vec<f64> =
            seen.indices().cycle().take(missing.len()).map(|row| input.cell(row)).collect();
        Arc::new(input.filled(&missing, &cells))
    };
    let filled =
        frame.with_inputs(frame.inputs_named(&estimand.conditioned_on())?.into_iter().map(fill));
    match Score::new(estimand, &filled) {
        Ok(score)
            if !own.as_ref().is_ok_and(|own| own.terms.len() >= score.terms.len())
                && estimand.by().is_none() =>
        {
            Ok((Some(score), Some(fault.into())))
        }
        _ => Ok((Some(own?), None)),
    }
}

fn check_probabilities(table: &Table, name: &str, frame: &Frame) -> Result<()> {
    let Values::Numeric(chances) = &table.auxiliary(name)?.values else {
        bail!("{name} cannot hold response probabilities: it is not numeric");
    };
    if let Some((row, _)) =
        frame.origins().find(|&(row, _)| !(chances[row] > 0.0 && chances[row] <= 1.0))
    {
        let found =
            if chances[row].is_nan() { "missing".to_owned() } else { chances[row].to_string() };
        let (file, place) = (&table.source().name, table.cell_location(name, row));
        bail!(
            "{file}, {place}: {name} is {found}, but a response probability must be above 0 and at most 1"
        );
    }
    Ok(())
}

/// The table with every value after a row's first missed visit made missing.
fn made_monotone(table: &Table, visits: &[String]) -> Table {
    let mut columns = table.columns().to_vec();
    let mut has_left = vec![false; table.rows()];
    for name in visits {
        let Some(column) = columns.iter_mut().find(|column| column.name == *name) else { continue };
        (0..table.rows()).for_each(|row| has_left[row] |= column.is_missing(row));
        fn blank<T: Copy>(cells: &[T], has_left: &[bool], missing: T) -> Vec<T> {
            let cell = |(&cell, &has_left)| if has_left { missing } else { cell };
            cells.iter().zip(has_left).map(cell).collect()
        }
        *column = match &column.values {
            Values::Numeric(values) => Column::numeric(name, blank(values, &has_left, f64::NAN)),
            Values::Categorical { codes, levels } => {
                Column::categorical(name, blank(codes, &has_left, MISSING_CODE), levels.to_vec())
            }
        };
    }
    table.with_columns(columns)
}
