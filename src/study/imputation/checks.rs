//! Imputed data go on to analyses that cannot be checked here. So the study's question, and each
//! imputed variable's own mean, must pass what `estimate` asks of `mi`.

use anyhow::Result;

use crate::data::{Column, Values};
use crate::job::{Halt, Job};
use crate::question::{Estimand, Frame, Method, Warning};
use crate::study::{Analysis, Prepared, Study, disagreement, likelihood};
use crate::text;

pub(super) struct Checks {
    /// Each partly missing variable with the doubly robust analysis of its mean.
    means: Vec<(String, Prepared, Analysis)>,
    pub warnings: Vec<Warning>,
}

impl Checks {
    /// Halts when some variable would be imputed where no observed value guides the model.
    pub fn new(study: &Study, job: &Job) -> Result<Self, Halt> {
        let (mut checks, mut study) =
            (Self { means: Vec::new(), warnings: Vec::new() }, study.clone());
        for name in study.graph.names(study.graph.partial()) {
            study.estimand = Some(Estimand::mean_of(&name));
            // A variable can be imputed although its mean is no question, as when it is constant.
            let Ok(prepared) = study.prepare() else { continue };
            let robust = disagreement::robust_alone(&study, &prepared, job);
            job.check()?;
            let robust = robust?;
            if let Some(rows) = robust.unsupported {
                return Err(Halt::because(format!("{name} cannot be imputed. {rows}")));
            }
            let unfitted = robust.withheld.first().filter(|_| robust.diagnostics.is_none());
            if let Some(withheld) = unfitted.filter(|_| !likelihood::is_ignorable(&study)) {
                return Err(Halt::because(format!(
                    "{name} cannot be imputed. {}",
                    withheld.reason
                )));
            }
            let guesses = robust.warnings.iter().filter(|it| it.code == "unsupported-rows");
            let doubts = guesses.map(|it| &it.message).chain(unfitted.map(|it| &it.reason));
            checks.warnings.extend(doubts.map(|doubt| {
                let message = format!(
                    "Some imputed values of {name} rest on the model's form alone. {doubt}"
                );
                Warning::new("model-only", message)
            }));
            // Within a subgroup, the estimate is not the mean of the whole column.
            if prepared.frame.subgroup().is_empty() {
                checks.means.push((name, prepared, robust));
            }
        }
        Ok(checks)
    }

    /// Why the imputations `values` of `frame` must not be used, if a number's mean is far from `dr`'s.
    pub fn misfit(
        &self,
        values: &[Vec<Column>],
        frame: &Frame,
        job: &Job,
    ) -> Result<Option<String>> {
        for (name, prepared, robust) in &self.means {
            let (Some(expected), Some(observed)) =
                (robust.estimate(Method::Dr, "mean"), frame.input(name)?.numbers())
            else {
                continue;
            };
            let total = |column: &Column| match &column.values {
                Values::Numeric(imputed) if column.name == *name => imputed.iter().sum(),
                _ => 0.0,
            };
            let imputed = values.iter().flatten().map(total).sum::<f64>() / values.len() as f64;
            let seen: f64 = observed.iter().filter(|value| !value.is_nan()).sum();
            let mean = (seen + imputed) / observed.len() as f64;
            let gap = (mean - expected.estimate).abs() / disagreement::error(expected);
            if gap > disagreement::IMPOSSIBLE_GAP
                && disagreement::blames_form(robust, prepared, job)?
            {
                let [theirs, ours] = [mean, expected.estimate].map(text::number);
                return Ok(Some(format!(
                    "The imputation model does not fit: it gives {name} the mean {theirs}, and dr, which allows more \
                     curves and interactions, gives {ours}. Transform the variable, or use weighting."
                )));
            }
        }
        Ok(None)
    }
}

/// The doubts about answering the study's question from imputations, or why that would be wrong.
pub(super) fn of_question(
    study: &Study,
    prepared: &Prepared,
    job: &Job,
) -> Result<Result<Vec<Warning>, String>> {
    let is_plain_mean = |estimand: &&Estimand| matches!(estimand, Estimand::Mean { by: None, .. });
    let Some(estimand) = study.estimand.as_ref().filter(|estimand| !is_plain_mean(estimand)) else {
        return Ok(Ok(Vec::new()));
    };
    let mut study = study.clone();
    study.options.methods = vec![Method::Ipw, Method::Dr, Method::Mi];
    let mut analysis = Analysis::of_estimates(&study, prepared, job)?;
    likelihood::add_estimates(&study, prepared, &mut analysis, job)?;
    if disagreement::check(&study, prepared, &mut analysis, job)? {
        return Ok(Err(format!(
            "The imputation model does not fit: for the {estimand}, weighting allows more curves and interactions, and \
             gives a very different answer. Transform skewed variables, or use dr."
        )));
    }
    analysis
        .warnings
        .retain(|warning| ["methods-disagree", "normal-shape"].contains(&warning.code));
    Ok(Ok(analysis.warnings))
}
