//! The settings that state the question.

use anyhow::{Result, bail, ensure};

use super::Target;
use super::value::given;
use crate::question::{Estimand, Points, Survival, Variable};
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
    set: regress,
    get: |study| Some(study.estimand.as_ref()?.regression_text()?.into()),
};

pub(super) const FAMILY: Target = Target::Study {
    set: |study, name| match &mut study.estimand {
        Some(Estimand::Regression(formula)) => {
            given(name).map(str::parse).transpose().map(|it| formula.family = it)
        }
        _ => bail!("a family goes with a regression"),
    },
    get: |study| Some(study.estimand.as_ref()?.formula()?.family?.name().into()),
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
    ask(study, Estimand::parse_mean(source, None, |name| is_column(study, name))?)
}

fn regress(study: &mut Study, formula: &str) -> Result<()> {
    let estimand = Estimand::parse_regression(formula, |name| is_column(study, name))?;
    let is_unknown =
        |name: &&String| study.data.is_some() && name.ends_with(')') && !is_column(study, name);
    if let Some(name) = estimand.columns().iter().find(is_unknown) {
        bail!(
            "there is no column named {name}, and the functions of a formula are {}",
            Variable::functions()
        );
    }
    ask(study, estimand)
}

fn is_column(study: &Study, name: &str) -> bool {
    study.data.as_ref().is_some_and(|data| data.table().find(name).is_some())
        || study.graph.find(name).is_some()
}

fn by(study: &mut Study, column: &str) -> Result<()> {
    let Some(estimand) = &study.estimand else { bail!("groups need a mean to compare") };
    let grouped = estimand.clone().grouped_by(given(column).map(str::to_owned));
    ensure!(
        grouped.by() == given(column),
        "groups go with a mean, quantiles or survival; put them in the formula instead"
    );
    study.estimand = Some(grouped);
    Ok(())
}
