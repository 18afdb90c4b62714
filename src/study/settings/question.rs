//! The settings that state the question.

use anyhow::{Result, bail, ensure};

use super::Target;
use super::table::given;
use crate::question::{Estimand, Points, Survival};
use crate::study::Study;

pub(super) const MEAN: Target =
    Target::Study { set: mean, get: |study| Some(study.estimand.as_ref()?.mean_text()?.into()) };

pub(super) const QUANTILE: Target = Target::Study {
    set: |study, source| ask(study, Estimand::Quantiles { quantiles: source.parse()?, by: None }),
    get: |study| match study.estimand.as_ref()? {
        Estimand::Quantiles { quantiles, .. } => Some(quantiles.text().into()),
        _ => None,
    },
};

pub(super) const REGRESS: Target = Target::Study {
    set: |study, formula| ask(study, Estimand::parse_regression(formula)?),
    get: |study| Some(study.estimand.as_ref()?.regression_text()?.into()),
};

pub(super) const SURVIVAL: Target = Target::Study {
    set: |study, source| {
        let survival = Survival { follow_up: source.parse()?, at: Points::default() };
        ask(study, Estimand::Survival { survival, by: None })
    },
    get: |study| Some(survival(study)?.follow_up.to_string().into()),
};

pub(super) const AT: Target = Target::Study {
    set: |study, times| match &mut study.estimand {
        Some(Estimand::Survival { survival, .. }) => times.parse().map(|at| survival.at = at),
        _ => bail!("times go with a question about survival"),
    },
    get: |study| Some(survival(study).filter(|it| !it.at.is_empty())?.at.to_string().into()),
};

pub(super) const EFFECT: Target = Target::Study {
    set: |study, formula| ask(study, Estimand::Effect(formula.parse()?)),
    get: |study| Some(study.estimand.as_ref()?.effect()?.formula().into()),
};

pub(super) const ADJUST: Target = Target::Study {
    set: |study, terms| match &mut study.estimand {
        Some(Estimand::Effect(effect)) => {
            given(terms).map(str::parse).transpose().map(|it| effect.adjust = it)
        }
        _ => {
            bail!("confounders go with a causal effect; put them in a regression's formula instead")
        }
    },
    get: |study| Some(study.estimand.as_ref()?.effect()?.adjust.as_ref()?.to_string().into()),
};

pub(super) const BY: Target =
    Target::Study { set: by, get: |study| Some(study.estimand.as_ref()?.by()?.into()) };

fn ask(study: &mut Study, estimand: Estimand) -> Result<()> {
    study.estimand = Some(estimand);
    Ok(())
}

fn survival(study: &Study) -> Option<&Survival> {
    match study.estimand.as_ref()? {
        Estimand::Survival { survival, .. } => Some(survival),
        _ => None,
    }
}

fn mean(study: &mut Study, source: &str) -> Result<()> {
    ensure!(!source.is_empty(), "name a column, or an event such as smoker=yes");
    let is_column = |name: &str| {
        study.data.as_ref().is_some_and(|data| data.table().find(name).is_some())
            || study.graph.find(name).is_some()
    };
    study.estimand = Some(Estimand::parse_mean(source, None, is_column)?);
    Ok(())
}

fn by(study: &mut Study, column: &str) -> Result<()> {
    let Some(estimand) = &study.estimand else { bail!("groups need a mean to compare") };
    let grouped = estimand.clone().grouped_by(given(column).map(str::to_owned));
    ensure!(
        grouped.by() == given(column),
        "groups go with a mean; put them in the formula instead"
    );
    study.estimand = Some(grouped);
    Ok(())
}
