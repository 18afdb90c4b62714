//! Binding an estimand to a frame: its columns, and the terms that it reports.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::formula::distinct;
use super::{Estimand, Formula, Frame, Link, Scale, Score, Term, Test};
use crate::fit::{Design, DesignColumn, Feature, Input, Rows, repeated_columns};
use crate::text;

const MOST_TERMS: usize = 400;

impl Score {
    /// Fails, naming the cause, when the question makes no sense for these rows.
    pub fn new(estimand: &Estimand, frame: &Frame) -> Result<Self> {
        let variables = distinct(
            estimand.columns().iter().chain(frame.subgroup().iter().map(|test| &test.column)),
        );
        let seen = frame.seeing(&frame.inputs_named(&variables)?);
        let gate = conjunction(frame.subgroup(), frame)?;
        let inside = if gate.factors.is_empty() {
            seen.clone()
        } else {
            seen.filter(|row| gate.in_row(row) > 0.0)
        };
        let names = text::list(&variables);
        ensure!(!inside.is_empty(), "no row of the population has {names} observed");
        let mut score = Self {
            variables,
            gate,
            predictors: vec![DesignColumn::intercept()],
            outcomes: Vec::new(),
            link: Link::Identity,
            is_regression: matches!(estimand, Estimand::Regression(_)),
            terms: Vec::new(),
            headline: 0,
            seen,
            smallest_group: people(frame, &inside),
            aliased: Vec::new(),
            lacks_a_level: false,
        };
        match estimand {
            Estimand::Mean { column, by } => {
                ensure!(
                    by.as_ref() != Some(column),
                    "{column} cannot be both the outcome and the groups"
                );
                let (outcomes, scale) = averaged(frame.input(column)?, &inside)?;
                score.set_means(outcomes, scale, by.as_deref(), frame, &inside)?;
            }
            Estimand::Event { condition, by } => {
                let event = DesignColumn {
                    label: "mean".to_owned(),
                    ..conjunction(&condition.tests, frame)?
                };
                score.set_means(vec![event], Scale::Proportion, by.as_deref(), frame, &inside)?;
            }
            Estimand::Regression(formula) => score.set_regression(formula, frame, &inside)?,
        }
        Ok(score)
    }

    fn set_means(
        &mut self,
        outcomes: Vec<DesignColumn>,
        scale: Scale,
        by: Option<&str>,
        frame: &Frame,
        inside: &Rows,
    ) -> Result<()> {
        let groups = by.map(|by| self.set_groups(frame.input(by)?, frame, inside)).transpose()?;
        let width = self.predictors.len();
        ensure!(
            outcomes.len() * (2 * width - 1) <= MOST_TERMS,
            "that would be more than {MOST_TERMS} estimates"
        );
        let difference =
            if scale == Scale::Proportion { Scale::ProportionDifference } else { scale };
        for (index, outcome) in outcomes.iter().enumerate() {
            let label = outcome.label.clone();
            let rarest = ("the population".to_owned(), self.smallest_group);
            let whole = Term {
                label,
                scale,
                null: None,
                outcome: index,
                contrast: vec![1.0],
                rarest,
                compares: None,
            };
            let Some(groups) = &groups else {
                self.terms.push(whole);
                continue;
            };
            let label = |group: String| {
                if outcomes.len() == 1 { group } else { format!("{} | {group}", outcome.label) }
            };
            let size = |j: usize| (self.predictors[j].label.clone(), groups[j].1);
            let first = self.terms.len();
            for (j, (group, _)) in groups.iter().enumerate() {
                self.terms.push(Term {
                    label: label(group.clone()),
                    contrast: unit(j, width),
                    rarest: size(j),
                    ..whole.clone()
                });
            }
            for (j, (group, people)) in groups.iter().enumerate().skip(1) {
                let mut contrast = unit(j, width);
                contrast[0] = -1.0;
                self.terms.push(Term {
                    label: label(format!("{group} - {}", groups[0].0)),
                    scale: difference,
                    null: Some(0.0),
                    outcome: index,
                    contrast,
                    rarest: size(if *people < groups[0].1 { j } else { 0 }),
                    compares: Some([first, first + j]),
                });
            }
        }
        self.headline = self.terms.len() - width.saturating_sub(1).max(1);
        self.outcomes = outcomes;
        Ok(())
    }

    /// Makes each group's dummy a predictor, and returns the groups' names and sizes.
    fn set_groups(
        &mut self,
        by: &Input,
        frame: &Frame,
        inside: &Rows,
    ) -> Result<Vec<(String, f64)>> {
        let name = by.name();
        let levels = by
            .levels()
            .with_context(|| format!("{name} has too many different values to form groups"))?;
        self.predictors.clear();
        let mut groups = Vec::new();
        for (dummy, level) in by.dummies().into_iter().zip(levels.labels.iter()) {
            let size = people(frame, &inside.filter(|row| dummy.in_row(row) > 0.0));
            let is_member = |row: usize| dummy.in_row(row) * self.gate.in_row(row) > 0.0;
            if size == 0.0 && !frame.all().indices().any(is_member) {
                continue;
            }
            ensure!(
                size >= 2.0,
                "the group {name}={level} has {} with {} observed; leave it out with --where '{name}!={level}'",
                if size == 0.0 { "no row" } else { "only one row" },
                text::list(self.variables.iter().filter(|variable| *variable != name)),
            );
            self.smallest_group = self.smallest_group.min(size);
            self.predictors.push(dummy);
            groups.push((level.clone(), size));
        }
        Ok(groups)
    }

    fn set_regression(&mut self, formula: &Formula, frame: &Frame, inside: &Rows) -> Result<()> {
        let outcome = frame.input(&formula.outcome)?;
        ensure_varies(outcome, inside)?;
        (self.outcomes, self.link) = match (outcome.categories(), outcome.numbers()) {
            (None, Some(values)) => (vec![raw_column(outcome, values)], Link::Identity),
            (Some(levels), _) if levels.labels.len() == 2 => {
                (outcome.dummies().split_off(1), Link::Logit)
            }
            _ => bail!(
                "{} has more than two levels, so it cannot be a regression's outcome",
                outcome.name()
            ),
        };
        let masses = frame.masses();
        let mut columns = model_columns(formula, frame)?;
        // Centring keeps years and timestamps from costing digits; the intercept's contrast undoes it.
        let sums = Design::Columns(columns.clone()).transposed(masses, inside, None);
        columns
            .iter_mut()
            .zip(&sums)
            .skip(1)
            .for_each(|(column, sum)| column.shift = sum / sums[0]);
        let repeats = repeated_columns(&columns, masses, inside);
        self.lacks_a_level = repeats.iter().any(|&(dropped, _)| sums[dropped] == 0.0);
        let kept = columns
            .into_iter()
            .enumerate()
            .filter(|(j, _)| repeats.iter().all(|(dropped, _)| dropped != j));
        self.predictors = kept.map(|(_, column)| column).collect();
        self.aliased = repeats.into_iter().map(|(_, sentence)| sentence).collect();
        let width = self.predictors.len();
        ensure!(
            self.smallest_group > width as f64,
            "the regression has {width} coefficients but only {} with all of its variables",
            text::counted(self.smallest_group, "row")
        );
        let scale = if self.link == Link::Logit { Scale::LogOdds } else { Scale::Number };
        for (j, column) in self.predictors.iter().enumerate() {
            let mut contrast = unit(j, width);
            if j == 0 {
                contrast
                    .iter_mut()
                    .zip(&self.predictors)
                    .for_each(|(share, column)| *share -= column.shift);
            }
            let null = (j > 0).then_some(0.0);
            self.terms.push(Term {
                rarest: rarest_level(column, formula, frame, inside)?,
                compares: None,
                label: column.label.clone(),
                scale,
                null,
                outcome: 0,
                contrast,
            });
        }
        self.headline = 1.min(width - 1);
        Ok(())
    }
}

/// The rarest of the groups that a coefficient compares: the rows where its levels hold, and the
/// reference level of each of its categorical variables, or of any for the intercept.
fn rarest_level(
    column: &DesignColumn,
    formula: &Formula,
    frame: &Frame,
    inside: &Rows,
) -> Result<(String, f64)> {
    let mut groups =
        vec![DesignColumn { label: "the population".to_owned(), ..DesignColumn::intercept() }];
    let mut cell = DesignColumn::intercept();
    for input in frame
        .inputs_named(&formula.predictors())?
        .into_iter()
        .filter(|input| input.categories().is_some())
    {
        let own = column.factors.iter().find(|(name, _)| name == input.name());
        let dummies = input.dummies();
        if own.is_some() || (column.factors.is_empty() && input.numbers().is_none()) {
            groups.extend(dummies.first().cloned());
        }
        let level = own.map(|(_, feature)| {
            if let Feature::Level { level, .. } = feature { usize::from(*level) } else { 1 }
        });
        cell = level
            .and_then(|level| dummies.get(level))
            .map_or(cell.clone(), |dummy| cell.times(dummy));
    }
    groups.extend((!cell.factors.is_empty()).then_some(cell));
    let size = |group: DesignColumn| match group.factors[..] {
        [] => (group.label, people(frame, inside)),
        _ => (group.label.clone(), people(frame, &inside.filter(|row| group.in_row(row) > 0.0))),
    };
    groups
        .into_iter()
        .map(size)
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .context("a regression has no rows")
}

/// Counts may be fractions that add up to one, so distinct rows count too.
fn people(frame: &Frame, rows: &Rows) -> f64 {
    frame.masses().count_of(rows).max(rows.len() as f64)
}

fn unit(index: usize, width: usize) -> Vec<f64> {
    (0..width).map(|j| f64::from(j == index)).collect()
}

fn raw_column(input: &Input, values: &Arc<Vec<f64>>) -> DesignColumn {
    DesignColumn::of(input.name(), Feature::raw(values.clone()), input.name().to_owned())
}

/// One where all of `tests` hold.
fn conjunction(tests: &[Test], frame: &Frame) -> Result<DesignColumn> {
    tests.iter().try_fold(DesignColumn::intercept(), |product, test| {
        let codes = Arc::new(test.outcomes(&frame.input(&test.column)?.column)?);
        Ok(product.times(&DesignColumn::of(
            &test.column,
            Feature::Level { codes, level: 1 },
            test.to_string(),
        )))
    })
}

/// A number itself, or a dummy for each level.
fn averaged(input: &Input, inside: &Rows) -> Result<(Vec<DesignColumn>, Scale)> {
    let labels = input.levels().map_or(&[][..], |levels| &levels.labels);
    let Some(values) = input.numbers() else {
        let share = |(dummy, level): (DesignColumn, &String)| DesignColumn {
            label: level.clone(),
            ..dummy
        };
        return Ok((
            input.dummies().into_iter().zip(labels).map(share).collect(),
            Scale::Proportion,
        ));
    };
    let is_binary = !labels.is_empty() && labels.iter().all(|label| label == "0" || label == "1");
    if !is_binary {
        ensure_varies(input, inside)?;
    }
    let mean = DesignColumn { label: "mean".to_owned(), ..raw_column(input, values) };
    Ok((vec![mean], if is_binary { Scale::Proportion } else { Scale::Number }))
}

fn ensure_varies(outcome: &Input, rows: &Rows) -> Result<()> {
    let value = |row: usize| match (outcome.numbers(), outcome.levels()) {
        (Some(values), _) => values[row],
        (None, levels) => levels.map_or(0.0, |levels| f64::from(levels.codes[row])),
    };
    let first = rows.indices().next().map(value);
    ensure!(
        rows.indices().any(|row| Some(value(row)) != first),
        "the outcome {} is constant in the rows that could be used",
        outcome.name()
    );
    Ok(())
}

/// As in R, a categorical variable loses its reference level only when the term without it is
/// in the model.
fn model_columns(formula: &Formula, frame: &Frame) -> Result<Vec<DesignColumn>> {
    let mut columns = vec![DesignColumn::intercept()];
    for term in &formula.terms {
        let mut products = vec![DesignColumn::intercept()];
        for name in term {
            let input = frame.input(name)?;
            let rest: Vec<String> = term.iter().filter(|other| *other != name).cloned().collect();
            let own = match input.numbers() {
                Some(values) => vec![raw_column(input, values)],
                None => input
                    .dummies()
                    .into_iter()
                    .skip(usize::from(rest.is_empty() || formula.has_term(&rest)))
                    .collect(),
            };
            ensure!(
                columns.len() + products.len() * own.len() <= MOST_TERMS,
                "a regression may have at most {MOST_TERMS} coefficients, and {name} takes it past that"
            );
            products = own
                .iter()
                .flat_map(|own| products.iter().map(move |product| product.times(own)))
                .collect();
        }
        columns.extend(products);
    }
    Ok(columns)
}
