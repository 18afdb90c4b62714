//! Means and shares, overall or in groups, and the differences between groups.

use anyhow::{Context, Result, ensure};

use super::score::{Asked, conjunction, unit};
use super::{Dispersion, Equation, MOST_TERMS, Score, Traits};
use crate::fit::{DesignColumn, Imbalance, Increment, Input};
use crate::notice::FitReason;
use crate::question::{Estimand, Frame, Scale, Term, TermId};

/// A level, and its people who have the question's variables.
type Group = (String, f64);

#[derive(Debug)]
pub(super) struct Means;

impl Equation for Means {
    fn traits(&self) -> Traits {
        Traits {
            family: None,
            averages_outcome: true,
            has_slopes: false,
            models_an_event: false,
            is_linear: true,
            is_linear_in_outcome: true,
            allows_for_leverage: false,
            dispersion: Dispersion::Unmodelled,
        }
    }

    fn answers(&self, estimand: &Estimand, _: &Frame) -> bool {
        matches!(estimand, Estimand::Mean { .. } | Estimand::Event { .. })
    }

    fn bind(&self, score: &mut Score, asked: Asked) -> Result<()> {
        let Asked { estimand, frame, .. } = asked;
        let scale;
        (score.outcomes, scale) = match estimand {
            Estimand::Mean { column, .. } => averaged(frame.input(column)?, asked)?,
            _ => {
                (vec![called_mean(conjunction(estimand.event_tests(), frame)?)], Scale::Proportion)
            }
        };
        let are_levels = estimand.event_tests().is_empty()
            && frame.input(&estimand.outcomes()[0])?.numbers().is_none();
        bind_groups(score, asked, are_levels, scale)
    }
}

/// Sets any groups, and the terms of each outcome in them. Outcomes that `are_named` are told apart by their labels.
pub(super) fn bind_groups(
    score: &mut Score,
    asked: Asked,
    are_named: bool,
    scale: Scale,
) -> Result<()> {
    let groups = match asked.estimand.by() {
        Some(by) => {
            ensure!(
                !asked.estimand.outcomes().iter().any(|it| it == by)
                    || !asked.estimand.event_tests().is_empty(),
                "{by} cannot be both the outcome and the groups"
            );
            set_groups(score, asked.frame.input(by)?, asked)?
        }
        None => Vec::new(),
    };
    let width = score.predictors.len();
    ensure!(
        score.outcomes.len() * (2 * width - 1) <= MOST_TERMS,
        "that would be more than {MOST_TERMS} estimates"
    );
    for at in 0..score.outcomes.len() {
        add_terms(score, at, are_named, scale, &groups, asked);
    }
    score.headline = score.terms.len() - width.saturating_sub(1).max(1);
    Ok(())
}

/// One outcome's mean, or its mean in each of `groups` and then each difference from the first.
fn add_terms(
    score: &mut Score,
    at: usize,
    is_level: bool,
    scale: Scale,
    groups: &[Group],
    asked: Asked,
) {
    let everybody = DesignColumn::intercept();
    let name = &score.outcomes[at].label;
    let level = is_level.then_some(name.as_str());
    let whole = Term {
        id: TermId::of(level),
        label: name.clone(),
        scale,
        null: None,
        increment: Increment::default(),
        outcome: at,
        contrast: vec![1.0],
        rarest_group: None,
        people: score.smallest_group,
        is_in_one_cluster: asked.is_in_one_cluster(&everybody),
        freedom: asked.freedom(&[&everybody], 1),
        imbalance: Imbalance::NONE,
        compares: None,
    };
    let of_group = |j: usize, label: String| Term {
        id: TermId::of((level, &groups[j].0)),
        label: if score.outcomes.len() == 1 { label } else { format!("{name} | {label}") },
        contrast: unit(j, groups.len()),
        rarest_group: Some(score.predictors[j].label.clone()),
        people: groups[j].1,
        is_in_one_cluster: asked.is_in_one_cluster(&score.predictors[j]),
        freedom: asked.freedom(&[&score.predictors[j]], 1),
        ..whole.clone()
    };
    let first = score.terms.len();
    score.terms.extend(groups.is_empty().then(|| whole.clone()));
    score.terms.extend(groups.iter().zip(0..).map(|((group, _), j)| of_group(j, group.clone())));
    for (j, (group, _)) in groups.iter().enumerate().skip(1) {
        let size = |j: usize| (!score.terms[first + j].is_in_one_cluster, groups[j].1);
        let (reference, rarest) = (&groups[0].0, if size(j) < size(0) { j } else { 0 });
        let mut contrast = unit(j, groups.len());
        contrast[0] = -1.0;
        score.terms.push(Term {
            id: TermId::of((level, group, reference)),
            scale: if scale == Scale::Proportion { Scale::ProportionDifference } else { scale },
            null: Some(0.0),
            contrast,
            compares: Some([first, first + j]),
            freedom: asked.freedom(&[&score.predictors[0], &score.predictors[j]], 2),
            ..of_group(rarest, format!("{group} - {reference}"))
        });
    }
}

/// Makes each group's dummy a predictor.
fn set_groups(score: &mut Score, by: &Input, asked: Asked) -> Result<Vec<Group>> {
    let name = by.name();
    let levels = by
        .levels()
        .with_context(|| format!("{name} has too many different values to form groups"))?;
    score.predictors.clear();
    let mut groups = Vec::new();
    for (dummy, level) in by.dummies().into_iter().zip(levels.labels.iter()) {
        let size = asked.people(&dummy);
        let is_member = |row: usize| dummy.in_row(row) * score.gate.in_row(row) > 0.0;
        if size == 0.0 && !asked.frame.all().indices().any(is_member) {
            continue;
        }
        if size < 2.0 {
            let (variable, level) = (name.to_owned(), level.clone());
            let outcomes = score.variables.iter().filter(|it| *it != name).cloned().collect();
            let reason = FitReason::TinyGroup { variable, level, outcomes, is_empty: size == 0.0 };
            return Err(reason.into());
        }
        score.smallest_group = score.smallest_group.min(size);
        score.predictors.push(dummy);
        groups.push((level.clone(), size));
    }
    Ok(groups)
}

fn called_mean(column: DesignColumn) -> DesignColumn {
    DesignColumn { label: "mean".to_owned(), ..column }
}

/// A number itself, or a dummy for each level.
fn averaged(input: &Input, asked: Asked) -> Result<(Vec<DesignColumn>, Scale)> {
    let labels = input.levels().map_or(&[][..], |levels| &levels.labels);
    let Some(number) = input.raw_column() else {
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
        asked.ensure_varies(&number, input.name())?;
    }
    Ok((vec![called_mean(number)], if is_binary { Scale::Proportion } else { Scale::Number }))
}
