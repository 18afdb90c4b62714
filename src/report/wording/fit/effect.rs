//! The words for the estimator of a causal effect: why it gives nothing, and what it rests on.

use itertools::Itertools;

use crate::estimate::{Diagnostics, EffectChecks, Guarantee, Imbalanced};
use crate::fit::Form;
use crate::notice::{EffectReason, Unsaturable};
use crate::question::{EffectModel, EffectModels, Method};
use crate::report::wording::{Voice, Worded};
use crate::text::{self, counted, list};

impl Worded for EffectReason {
    fn words(&self, voice: Voice) -> String {
        let adjust = voice.setting("adjust");
        match self {
            Self::NoConfounders => {
                format!("an effect needs its confounders; name them with {adjust}, or draw a graph")
            }
            Self::ManyValues { treatment, is_among_several: false } => format!(
                "{treatment} has too many different values to be a treatment; make arms of it with {}",
                voice.setting("derive")
            ),
            Self::ManyValues { treatment, is_among_several: true } => format!(
                "{treatment} has more than two values, so it cannot be a treatment at one visit; if it is a \
                 confounder, name it with {adjust}"
            ),
            Self::OtherLevels(first, other) => format!(
                "{first} and {other} have different levels, so they cannot be one treatment at two visits; \
                 name confounders with {adjust}"
            ),
            Self::RareHistory { level, people } => format!(
                "{} the treatment {level} at every visit, so always cannot be compared with never",
                if *people == 0.0 { "no complete row has" } else { "only one complete row has" }
            ),
            Self::Unsaturable(of, Unsaturable::Continuous(name)) => format!(
                "In the model of {of}, a saturated basis needs categories, and {name} is continuous."
            ),
            Self::Unsaturable(of, Unsaturable::MoreCellsThan(most)) => {
                format!(
                    "In the model of {of}, a saturated basis would have more than {most} cells."
                )
            }
            Self::TooFewRows { coefficients, rows } => format!(
                "Adjusting for the confounders takes {coefficients} coefficients, too many for {}.",
                counted(*rows, "complete row")
            ),
            Self::NotConverged(name) => {
                format!("The model for the chance of {name} did not converge.")
            }
            Self::NeedsTables(names) => format!(
                "With gaps in {}, outcome regression alone finds an effect only when every variable is a category.",
                text::brief_list(names)
            ),
            Self::NoLikelihood => {
                "The likelihood methods are not offered for a causal effect; dr and mi are.".into()
            }
            Self::CannotShift(name) => {
                format!(
                    "For a causal effect, delta can shift only the outcome; use gamma for {name}."
                )
            }
        }
    }
}

impl EffectModel {
    /// To follow "on".
    fn columns(&self) -> String {
        let inputs = list(&self.inputs);
        let own = match (&self.terms, self.basis) {
            (Some(terms), Form::Penalised) => format!("{terms}, with Firth's penalty"),
            (Some(terms), _) => terms.clone(),
            _ if self.inputs.is_empty() => "an intercept only".to_owned(),
            (_, Form::Saturated) => format!("each combination of {inputs}"),
            (_, Form::Spline) => format!("{inputs}, with natural cubic splines for numbers"),
            (_, Form::Penalised) => format!("{inputs}, with Firth's penalty"),
            _ => inputs,
        };
        let added = list(self.added.iter().map(ToString::to_string));
        if added.is_empty() { own } else { format!("{own}, to which score tests added {added}") }
    }
}

impl EffectModels {
    fn vary(&self) -> bool {
        self.treatment_models.len() > 1
    }

    pub(crate) fn sentences(&self) -> [String; 2] {
        let each = |it: &EffectModel| format!("{} on {}", it.of, it.columns());
        let treatments = self.treatment_models.iter().map(each).join("; ");
        let own = &self.outcome_model;
        let kind = match &self.event {
            Some(event) if own.basis != Form::Saturated => {
                format!("logistic regression of {event}")
            }
            Some(event) => format!("regression of {event}"),
            None => format!("linear regression of {}", own.of),
        };
        let is_same = self.treatment_models[0].columns() == own.columns() && !own.inputs.is_empty();
        let columns = if is_same { "the same terms".to_owned() } else { own.columns() };
        let outcome = match (self.vary(), own.basis) {
            (true, Form::Saturated) => {
                format!("The marginal structural model is a {kind} on {columns}.")
            }
            (true, _) => format!(
                "The marginal structural model is a {kind} on {columns}, under stabilised weights. Some histories \
                 are rare, so it takes the visits' effects to add up."
            ),
            _ if self.shares_slopes => {
                format!(
                    "The outcome model is a {kind} on {columns}, with slopes that the arms share."
                )
            }
            _ => format!("Each arm's outcome model is a {kind} on {columns}."),
        };
        [
            format!("The chance of treatment comes from logistic regression of {treatments}."),
            outcome,
        ]
    }

    /// What `method` does about confounding.
    pub(crate) fn approach(&self, method: Method) -> &'static str {
        match method {
            _ if self.vary() => "weighting each row by one over the chance of its treatments",
            Method::Ipw => {
                "weighting each row by one over the chance of its treatment, normalised in each arm"
            }
            Method::Regression => "averaging the outcome models' predictions over everybody",
            _ => {
                "augmenting the outcome models' predictions with their residuals under the treatment weights"
            }
        }
    }
}

impl EffectChecks {
    /// Nothing without confounders.
    pub(crate) fn balance_sentence(&self) -> Option<String> {
        let worst = |size: fn(&Imbalanced) -> f64| {
            let found =
                self.balance.iter().max_by(|a, b| size(a).abs().total_cmp(&size(b).abs()))?;
            let at = self.models.vary().then(|| format!(" at {}", found.treatment));
            Some(format!("{:.2} ({}{})", size(found).abs(), found.term, at.unwrap_or_default()))
        };
        let (before, after) = (worst(|it| it.before)?, worst(|it| it.after)?);
        Some(format!(
            "In standard deviations, the arms' confounders differ by at most {before} before the treatment \
             weights, and {after} after."
        ))
    }
}

impl Diagnostics {
    /// What must be right for the headline to be consistent.
    pub(crate) fn guarantee_sentence(&self) -> String {
        let Some(effect) = &self.effect else { return self.guarantee.sentence().to_owned() };
        let gaps = match self.guarantee {
            Guarantee::NothingMissing | Guarantee::KnownDesign => "",
            Guarantee::EitherModel => {
                " For the missing values it needs either the response models or those that predict them."
            }
            Guarantee::EitherModelAndUnseenOdds => {
                " For the missing values it needs the odds' dependence on unseen values, and then either the rest \
                 of the response models or those that predict them."
            }
            Guarantee::ImputationAndEitherModel if effect.predicts_gaps => {
                " For the missing values it needs the imputation models, and then either the response model or \
                 the one that predicts them."
            }
            Guarantee::ImputationAndEitherModel | Guarantee::ImputationAndResponseModels => {
                " For the missing values it needs the imputation models and the response model."
            }
            Guarantee::ImputationModels => {
                " For the missing values it needs the imputation models."
            }
            Guarantee::ResponseModels => " For the missing values it needs the response models.",
            Guarantee::EveryModel => " For the missing values it needs every model in the chain.",
        };
        let models = match (effect.models.vary(), self.guarantee) {
            (true, _) => "the treatment models and the structural model",
            (_, Guarantee::EveryModel) => "the outcome models",
            _ => "either the treatment model or the outcome models",
        };
        format!(
            "The estimate of the effect needs {models} to be right.{gaps} Nothing protects against a confounder \
             that is left out, or a wrong graph."
        )
    }
}
