//! The words for fitted models, their diagnostics and their odds ratios.

use std::fmt;

use itertools::Itertools;

use crate::estimate::{Diagnostics, EdgeTest, Guarantee, Imputation, ModelRole};
use crate::fit::Form;
use crate::notice::{AddedTerm, Aliased, ModelSubject, OddsNote, Qualifier, Remark};
use crate::report::wording::graph::further::piece;
use crate::report::wording::{Voice, Worded, spoken_with_flags};
use crate::text;

spoken_with_flags!(AddedTerm, Aliased, ModelSubject, OddsNote);

impl Worded for ModelSubject {
    fn words(&self, voice: Voice) -> String {
        match self {
            Self::Odds(indicators, qualifier) => match qualifier.words(voice).as_str() {
                "" => text::list(indicators),
                qualifier => format!("{} ({qualifier})", text::list(indicators)),
            },
            Self::RowsMissing(variables) => format!("rows that miss {}", text::list(variables)),
            Self::RowsLeaving(visit) => format!("rows that first miss {visit}"),
            Self::Piece(of, given) => piece(of, given),
        }
    }
}

impl Worded for Qualifier {
    fn words(&self, _: Voice) -> String {
        let given =
            self.given.iter().map(|(name, is_seen)| format!("{name}={}", u8::from(*is_seen)));
        given.chain(self.hides_variables.then(|| "variables hidden".into())).join(", ")
    }
}

impl Worded for AddedTerm {
    fn words(&self, _: Voice) -> String {
        match self {
            Self::Curve(number) => format!("a curve in {number}"),
            Self::CurveBy(number, category) => format!("a curve in {number} for each {category}"),
            Self::Levels(number) => format!("a level for each {number}"),
            Self::Product(a, b) => format!("{a}:{b}"),
        }
    }
}

impl Worded for Aliased {
    fn words(&self, _: Voice) -> String {
        let Self { column, partners } = self;
        if partners.is_empty() {
            return format!(
                "{column} does not vary in the rows used, so it is left out of the model."
            );
        }
        let names = text::list(partners.iter().chain([column]));
        format!("{names} carry the same information, so {column} is left out of the model.")
    }
}

impl Worded for OddsNote {
    fn words(&self, voice: Voice) -> String {
        let remarks = Vec::from_iter(self.remarks.iter().map(|remark| remark.words(voice)));
        let parts = [self.model.words(voice), remarks.join(", ")];
        parts.into_iter().filter(|part| !part.is_empty()).join("; ")
    }
}

impl Worded for Remark {
    fn words(&self, _: Voice) -> String {
        match self {
            Self::AgainstCell(cell) => format!("against {cell}"),
            Self::Span { variable, from, to } => {
                let variable = variable.as_ref().map_or(String::new(), |name| format!("{name} "));
                format!("{variable}{} against {}", text::number(*to), text::number(*from))
            }
            Self::HeldAt(places) => format!("at {}", text::list(places)),
            Self::RatioOfRatios => "a ratio of odds ratios".into(),
            Self::NotRecorded(variable) => format!("not recorded where {variable} is missing"),
            Self::NotFitted => "could not be fitted".into(),
            Self::NoRows => "no rows to fit".into(),
            Self::NoInformation => "no information in these rows".into(),
            Self::NeverMissing => "no interval: one side is never missing".into(),
            Self::Infinite => "infinite: one side is always or never missing".into(),
            Self::BothSidesCertain => "both sides are always or never missing".into(),
            Self::TooLarge => "too large to show for one unit".into(),
        }
    }
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Intercept => "intercept only",
            Self::Penalised => "linear, penalised",
            Self::Linear => "linear",
            Self::Spline => "spline",
            Self::Saturated => "saturated",
        })
    }
}

impl ModelRole {
    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Response => "Response",
            Self::Outcome => "Outcome",
            Self::Augmentation => "Augmentation",
        }
    }
}

impl Imputation {
    pub(crate) fn sentence(&self) -> String {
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
    pub(crate) fn weights_sentence(&self) -> String {
        if self.guarantee == Guarantee::ImputationModels {
            return "The outcome is never missing, so no row of a copy is weighted.".to_owned();
        }
        if self.guarantee == Guarantee::EveryModel && !self.has_response_models() {
            let rows = text::counted(self.complete_rows, "row");
            return format!("No row is weighted, and each piece is fitted on {rows} or more.");
        }
        let needs = (!self.needs.is_empty()).then(|| format!(" in {}", text::list(&self.needs)));
        let needs = needs.unwrap_or_default();
        format!(
            "{} complete{needs}, worth {} under their weights; the largest weight is {}, and none is trimmed.",
            text::counted(self.complete_rows, "row"),
            text::count(self.effective_rows.round()),
            text::significant(self.largest_weight, 3)
        )
    }
}

impl Guarantee {
    pub(crate) fn sentence(self) -> &'static str {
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
            Self::ImputationAndResponseModels => {
                "The weighted estimate is consistent if the graph, the imputation models of the other variables and the \
                 response models are right."
            }
            Self::ImputationModels => {
                "Only predictors are missing, so the methods that impute agree, and are consistent if the graph and the \
                 imputation models are right."
            }
            Self::ResponseModels => {
                "The weighted estimate is consistent if the graph and the response models are right."
            }
            Self::EveryModel => {
                "The estimate is consistent if the graph and every model in the chain are right."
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

impl Form {
    /// Such as "spline, with age:sex".
    pub(crate) fn with_added(self, added: &[AddedTerm]) -> String {
        let added = text::list(added.iter().map(AddedTerm::to_string));
        if added.is_empty() { self.to_string() } else { format!("{self}, with {added}") }
    }
}

impl EdgeTest {
    /// What the tests can and cannot show, for every place that reports them.
    pub(crate) const CAUTION: &str = "A rejection shows that some path between the two is missing from the graph, or that a \
        model's form is wrong, and not that this very edge exists. Passing proves nothing: no test can show whether a \
        value causes its own missingness, which is what a sensitivity analysis is for.";
}
