//! What regressions share: the columns of a formula, and a term for each coefficient.

use anyhow::{Context, Result, ensure};

use super::score::{Asked, unit};
use super::{Dispersion, Score, Separation, Traits};
use crate::fit::{DesignColumn, Imbalance, Increment, repeated_columns};
use crate::question::design_columns::{ModelMatrix, centre};
use crate::question::variable::Coded;
use crate::question::{Estimand, Family, Formula, Predictors, Scale, Term, TermId, Variable};
use crate::text;

/// Of a regression whose mean is a curve that settles its variance.
pub(super) const TRAITS: Traits = Traits {
    family: None,
    averages_outcome: false,
    has_slopes: true,
    models_an_event: false,
    is_linear: false,
    is_linear_in_outcome: true,
    allows_for_leverage: true,
    dispersion: Dispersion::Fixed,
};

fn formula(asked: Asked<'_>) -> Result<&Formula> {
    asked.estimand.formula().context("a regression needs a formula")
}

fn predictors(asked: Asked<'_>) -> Result<&Predictors> {
    asked.estimand.predictors().context("a regression needs a formula")
}

/// Whether the question is a regression of this family, where `is_usual` says if it is when none is named.
pub(super) fn is_of(
    family: Family,
    estimand: &Estimand,
    is_usual: impl Fn(&Variable) -> bool,
) -> bool {
    estimand
        .formula()
        .is_some_and(|it| it.family.map_or_else(|| is_usual(&it.outcome), |own| own == family))
}

/// The outcome as a number, which must vary. Two levels are zero and one.
pub(super) fn number(asked: Asked) -> Result<DesignColumn> {
    let outcome = &formula(asked)?.outcome;
    let Coded { mut columns, has_levels, .. } = outcome.coded(asked.frame)?;
    let name = outcome.label();
    ensure!(
        columns.len() <= 2,
        "{name} has more than two levels, so it cannot be a regression's outcome"
    );
    let column = columns.remove(usize::from(has_levels).min(columns.len() - 1));
    asked.ensure_varies(&column, name).map(|()| column)
}

/// One where the outcome has the second of its two levels.
pub(super) fn event(asked: Asked) -> Result<DesignColumn> {
    let (outcome, own) = (&formula(asked)?.outcome, number(asked)?);
    let name = outcome.label();
    let second =
        if outcome.is_a_test() { Some(own) } else { outcome.coded(asked.frame)?.groups.pop() };
    second.with_context(|| format!("{name} has more than two values, so it is no event; say which are, as in I({outcome} > 0)"))
}

/// Sets the predictors, and a term on `scale` for each.
pub(super) fn bind(score: &mut Score, asked: Asked, scale: Scale) -> Result<()> {
    let model = ModelMatrix::new(predictors(asked)?, asked.frame)?;
    let mut columns = model.design_columns();
    // The intercept's contrast undoes it.
    centre(&mut columns, asked.frame, asked.inside);
    let repeats = repeated_columns(&columns, asked.frame.masses(), asked.inside);
    score.lacks_a_level = repeats.iter().any(|&(dropped, _)| columns[dropped].shift == 0.0);
    let kept = columns
        .into_iter()
        .zip(&model.columns)
        .enumerate()
        .filter(|(j, _)| repeats.iter().all(|(dropped, _)| dropped != j));
    let parts: Vec<&Vec<(usize, usize)>>;
    (score.predictors, parts) = kept.map(|(_, both)| both).unzip();
    score.aliased = repeats.into_iter().map(|(_, repeat)| repeat).collect();
    if let Some(offset) = asked.estimand.formula().and_then(|it| it.offset.as_ref()) {
        score.offset = offset.coded(asked.frame)?.columns.pop();
    }
    let width = score.predictors.len();
    ensure!(
        score.smallest_group > width as f64,
        "the regression has {width} coefficients but only {} with all of its variables",
        text::counted(score.smallest_group, "row")
    );
    let freedom = asked.freedom(&[&DesignColumn::intercept()], width);
    for (j, column) in score.predictors.iter().enumerate() {
        let mut contrast = unit(j, width);
        if j == 0 {
            contrast
                .iter_mut()
                .zip(&score.predictors)
                .for_each(|(share, column)| *share -= column.shift);
        }
        let rarest = rarest_level(&model, parts[j], asked)?;
        let variables = Vec::from_iter(column.factors.iter().map(|(name, _)| name));
        score.terms.push(Term {
            id: TermId::of((variables, &column.label)),
            rarest_group: (!rarest.factors.is_empty()).then(|| rarest.label.clone()),
            people: asked.people(&rarest),
            is_in_one_cluster: asked.is_in_one_cluster(&rarest),
            freedom,
            imbalance: Imbalance::NONE,
            compares: None,
            label: column.label.clone(),
            scale,
            null: (j > 0).then_some(0.0),
            increment: Increment::product(
                parts[j].iter().map(|it| model.variables[it.0].increment.clone()),
            ),
            outcome: 0,
            contrast,
        });
    }
    if asked.estimand.formula().is_some() && !score.traits().is_linear {
        score.watch(model.cells(), asked);
    }
    let separation = Separation::of_complete_cases(score, asked);
    let means_much = |&j: &usize| {
        !parts[j].iter().any(|it| model.variables[it.0].is_a_basis())
            && !separation.loses(&score.terms[j].contrast)
    };
    score.headline = (1..width).find(means_much).unwrap_or(1.min(width - 1));
    Ok(())
}

/// The rarest of the groups that a coefficient compares: the rows where its levels hold, and the
/// reference level of each of its categorical variables, or of any for the intercept.
fn rarest_level(
    model: &ModelMatrix,
    parts: &[(usize, usize)],
    asked: Asked,
) -> Result<DesignColumn> {
    let mut groups = vec![DesignColumn::intercept()];
    let mut cell = DesignColumn::intercept();
    for (place, variable) in model.variables.iter().enumerate() {
        let own = parts.iter().find(|it| it.0 == place);
        if own.is_some() || (parts.is_empty() && variable.has_levels) {
            groups.extend(variable.groups.first().cloned());
        }
        if let Some(dummy) =
            own.and_then(|it| variable.groups.get(if variable.has_levels { it.1 } else { 1 }))
        {
            cell = cell.times(dummy);
        }
    }
    groups.extend((!cell.factors.is_empty()).then_some(cell));
    let size = |group: &DesignColumn| match asked.is_in_one_cluster(group) {
        true => 0.0,
        false => asked.people(group),
    };
    let sizes = groups.into_iter().map(|group| (size(&group), group));
    Ok(sizes.min_by(|a, b| a.0.total_cmp(&b.0)).context("a regression has no rows")?.1)
}
