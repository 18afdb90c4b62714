//! What was fitted, and how far it can be trusted.

use serde::Serialize;

use super::context::Context;
use super::odds_model::OddsModel;
use crate::fit::{Design, DesignColumn, Form, Tape, dot, repeated_columns};
use crate::notice::Notice;
use crate::text;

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
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Imputation {
    pub copies: usize,
    /// The estimates are the limit of infinitely many copies, and the copies give only their errors.
    pub is_exact: bool,
    /// Those that are filled in wherever they are missing.
    pub variables: Vec<String>,
    /// A line for each imputation model.
    pub models: Vec<String>,
}

impl Imputation {
    pub fn sentence(&self) -> String {
        let copies = text::count(self.copies as f64);
        let filled = match self.variables.len() {
            0 => "Gaps before a later visit are".to_owned(),
            1 => format!("{} is", self.variables[0]),
            _ => format!("{} are", text::brief_list(&self.variables)),
        };
        match self.is_exact {
            true => format!(
                "{filled} imputed from full tables, exactly; {copies} random copies give the errors."
            ),
            false => {
                format!("{filled} imputed in {copies} copies, which are pooled by Rubin's rules.")
            }
        }
    }
}

impl Diagnostics {
    pub fn weights_sentence(&self) -> String {
        if self.guarantee == Guarantee::ImputationModels {
            return "The outcome is never missing, so no row is weighted.".to_owned();
        }
        let needs = if self.needs.is_empty() {
            String::new()
        } else {
            format!(" in {}", text::list(&self.needs))
        };
        format!(
            "{} complete{needs}, worth {} under their weights; the largest weight is {}, and none is trimmed.",
            text::counted(self.complete_rows, "row"),
            text::count(self.effective_rows.round()),
            text::significant(self.largest_weight, 3)
        )
    }
}

/// What must be right, besides the graph, for the headline estimate to be consistent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Guarantee {
    EitherModel,
    EitherModelAndUnseenOdds,
    ImputationAndEitherModel,
    ImputationModels,
    ResponseModels,
    KnownDesign,
    NothingMissing,
}

impl Guarantee {
    pub fn sentence(self) -> &'static str {
        match self {
            Self::EitherModel => {
                "The doubly robust estimate is consistent if either the response or the outcome models are right; \
                 neither protects against a wrong graph."
            }
            Self::EitherModelAndUnseenOdds => {
                "The doubly robust estimate needs the odds' dependence on the unseen values to be right, and then \
                 either the rest of the response models or the outcome models; nothing protects against a wrong graph."
            }
            Self::ImputationAndEitherModel => {
                "The doubly robust estimate is consistent if the imputation models of the other variables are right, \
                 and then either the outcome's response model or its outcome model; nothing protects against a wrong graph."
            }
            Self::ImputationModels => {
                "Only predictors are missing, so the adjusted methods agree, and are consistent if the graph and the \
                 imputation models are right."
            }
            Self::ResponseModels => {
                "The weighted estimate is consistent if the graph and the response models are right."
            }
            Self::KnownDesign => {
                "The chances of being observed are taken as known, so the weighted and doubly robust estimates \
                 need no model to be right."
            }
            Self::NothingMissing => {
                "No value that this question needs is missing, so all methods agree."
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ModelRole {
    Response,
    Outcome,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ModelSummary {
    pub role: ModelRole,
    /// A response model's indicators, or the rows that an outcome model predicts.
    pub subject: String,
    pub basis: Form,
    /// The curves and interactions that the data called for beyond the basis, such as "age:sex".
    pub added: Vec<String>,
    pub inputs: Vec<String>,
    pub coefficients: usize,
    /// The rows with the indicators missing, or those that an outcome model is fitted on.
    pub rows: f64,
    /// A linear response model's log odds of being missing with every input at zero or its reference level.
    pub intercept: Option<f64>,
}

impl ModelSummary {
    /// Such as "spline, with age:sex".
    pub fn basis_in_words(&self) -> String {
        match &self.added[..] {
            [] => self.basis.to_string(),
            added => format!("{}, with {}", self.basis, text::list(added)),
        }
    }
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
}

impl Notes {
    pub fn warn(&mut self, code: &'static str, message: String) {
        let warning = Notice::new(code, message);
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    pub fn has(&self, code: &str) -> bool {
        self.warnings.iter().any(|warning| warning.code() == code)
    }

    pub fn add_model(&mut self, model: ModelSummary) {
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
        dropped.for_each(|(_, sentence)| notes.warn("aliased", sentence.to_string()));
    }
    let is_plain = !matches!(model.form, Form::Spline | Form::Saturated) && model.added.is_empty();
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
