//! What regressions share: the columns of a formula, and a term for each coefficient.

use anyhow::{Context, Result, ensure};

use super::score::{Asked, unit};
use super::{Dispersion, Score, Traits};
use crate::fit::{Design, DesignColumn, Feature, Imbalance, Increment, Input, repeated_columns};
use crate::question::{Formula, Frame, Predictors, Scale, Term, TermId};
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

/// The outcome, which must vary.
pub(super) fn outcome(asked: Asked<'_>) -> Result<&Input> {
    let outcome = asked.frame.input(&formula(asked)?.outcome)?;
    asked.ensure_varies(outcome).map(|()| outcome)
}

/// Sets the predictors, and a term on `scale` for each.
pub(super) fn bind(score: &mut Score, asked: Asked, scale: Scale) -> Result<()> {
    let (masses, inside) = (asked.frame.masses(), asked.inside);
    let mut columns = predictors(asked)?.design_columns(asked.frame)?;
    // Centring keeps years and timestamps from costing digits; the intercept's contrast undoes it.
    let sums = Design::Columns(columns.clone()).transposed(masses, inside, None);
    columns.iter_mut().zip(&sums).skip(1).for_each(|(column, sum)| column.shift = sum / sums[0]);
    let repeats = repeated_columns(&columns, masses, inside);
    score.lacks_a_level = repeats.iter().any(|&(dropped, _)| sums[dropped] == 0.0);
    let kept = columns
        .into_iter()
        .enumerate()
        .filter(|(j, _)| repeats.iter().all(|(dropped, _)| dropped != j));
    score.predictors = kept.map(|(_, column)| column).collect();
    score.aliased = repeats.into_iter().map(|(_, repeat)| repeat).collect();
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
        let rarest = rarest_level(column, asked)?;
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
            increment: increment(column, asked.frame)?,
            outcome: 0,
            contrast,
        });
    }
    score.headline = 1.min(width - 1);
    Ok(())
}

fn increment(column: &DesignColumn, frame: &Frame) -> Result<Increment> {
    let part = |(name, feature): &(String, Feature)| match feature {
        Feature::Linear { .. } => frame.input(name).map(Increment::of_number),
        _ => Ok(Increment::of_level(name)),
    };
    Ok(Increment::product(column.factors.iter().map(part).collect::<Result<Vec<_>>>()?))
}

/// The rarest of the groups that a coefficient compares: the rows where its levels hold, and the
/// reference level of each of its categorical variables, or of any for the intercept.
fn rarest_level(column: &DesignColumn, asked: Asked) -> Result<DesignColumn> {
    let mut groups = vec![DesignColumn::intercept()];
    let mut cell = DesignColumn::intercept();
    let inputs = asked.frame.inputs_named(&predictors(asked)?.columns())?;
    for input in inputs.into_iter().filter(|input| input.categories().is_some()) {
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
    let size = |group: &DesignColumn| match asked.is_in_one_cluster(group) {
        true => 0.0,
        false => asked.people(group),
    };
    let sizes = groups.into_iter().map(|group| (size(&group), group));
    Ok(sizes.min_by(|a, b| a.0.total_cmp(&b.0)).context("a regression has no rows")?.1)
}
