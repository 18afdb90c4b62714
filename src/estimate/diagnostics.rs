//! What was fitted, and how far it can be trusted.

use serde::Serialize;

use super::context::Context;
use super::effect_checks::EffectChecks;
use super::odds_model::OddsModel;
use super::weighing::{MultiplyRobust, PatternWeighting};
use crate::fit::{Design, DesignColumn, Form, Tape, dot, repeated_columns};
use crate::notice::{AddedTerm, FitNotice, ModelLine, ModelSubject, Notice};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Diagnostics {
    /// The partially observed variables that the estimate needs; a complete row has them all.
    pub needs: Vec<String>,
    pub complete_rows: f64,
    /// Of the inverse probability weights, which are never trimmed.
    pub largest_weight: f64,
    /// Kish's effective sample size under those weights.
    pub effective_rows: f64,
    pub guarantee: Guarantee,
    pub models: Vec<ModelSummary>,
    /// One for each visit, under monotone dropout.
    pub hazards: Vec<Hazard>,
    /// Present on the imputation route, where all else here is of one completed copy.
    pub imputation: Option<Imputation>,
    /// Present when `ipw` and `aipw` weighted the complete rows, and used no copy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pattern_weighting: Option<PatternWeighting>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub multiply_robust: Option<MultiplyRobust>,
    /// Present for a causal effect.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effect: Option<EffectChecks>,
}

impl Diagnostics {
    pub(crate) fn has_response_models(&self) -> bool {
        self.models.iter().any(|model| model.role == ModelRole::Response)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Imputation {
    pub copies: usize,
    /// The estimates are the limit of infinitely many copies, and the copies give only their errors.
    pub is_exact: bool,
    /// Those that are filled in wherever they are missing.
    pub variables: Vec<String>,
    /// A line for each imputation model.
    pub models: Vec<ModelLine>,
}

/// What must be right, besides the graph, for the headline estimate to be consistent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Guarantee {
    EitherModel,
    EitherModelAndUnseenOdds,
    ImputationAndEitherModel,
    ImputationAndResponseModels,
    ImputationModels,
    ResponseModels,
    /// Those of all the pieces of a peeling.
    EveryModel,
    KnownDesign,
    NothingMissing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ModelRole {
    Response,
    Outcome,
    /// What the augmented estimator of a plan balances.
    Augmentation,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ModelSummary {
    pub role: ModelRole,
    pub subject: ModelSubject,
    pub basis: Form,
    /// The curves and interactions that the data called for beyond the basis, such as "age:sex".
    pub added: Vec<AddedTerm>,
    pub inputs: Vec<String>,
    pub coefficients: usize,
    /// The rows with the indicators missing, or those that an outcome model is fitted on.
    pub rows: f64,
    /// A linear response model's log odds of being missing with every input at zero or its reference level.
    pub intercept: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Hazard {
    pub visit: String,
    pub at_risk: f64,
    pub left: f64,
    pub hazard: f64,
}

/// Collects what the fits have to say, each thing once.
#[derive(Clone, Default)]
pub(super) struct Notes {
    pub warnings: Vec<Notice>,
    pub models: Vec<ModelSummary>,
    /// Some outcome model had too few rows for the products that the score needs.
    pub lacks_products: bool,
    pub multiply_robust: Option<MultiplyRobust>,
}

impl Notes {
    pub(crate) fn warn(&mut self, fact: FitNotice) {
        let warning = Notice::from(fact);
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    pub(crate) fn add_model(&mut self, model: ModelSummary) {
        if !self.models.contains(&model) {
            self.models.push(model);
        }
    }
}

/// Also notes the columns that the model had to drop.
pub(super) fn summarise(
    model: &OddsModel,
    tape: &Tape,
    context: Context,
    notes: &mut Notes,
) -> ModelSummary {
    let (design, request, masses) =
        (tape.design(model.fit), &model.request, context.frame.masses());
    if let (Design::Columns(columns), false) = (design.as_ref(), model.solution.aliased.is_empty())
    {
        let is_main = |column: &&DesignColumn| column.factors.len() < 2 && !column.is_curve();
        let main: Vec<_> = columns.iter().filter(is_main).cloned().collect();
        let repeats = repeated_columns(&main, masses, &request.reference.rows);
        let dropped =
            repeats.into_iter().filter(|(column, _)| model.solution.aliased.contains(column));
        dropped.for_each(|(_, repeat)| notes.warn(FitNotice::Aliased(repeat)));
    }
    let is_plain = !matches!(model.form, Form::Spline | Form::Saturated)
        && model.added.is_empty()
        && !design.columns().iter().any(DesignColumn::is_bent);
    let at_zero = || dot(&design.point(|_| 0.0), &model.solution.coefficients);
    ModelSummary {
        role: ModelRole::Response,
        subject: request.subject(),
        basis: model.form,
        added: model.added.clone(),
        inputs: request.inputs.clone(),
        coefficients: model.solution.curvature.rank(),
        rows: masses.count_of(&request.target.rows),
        intercept: is_plain.then(at_zero),
    }
}
