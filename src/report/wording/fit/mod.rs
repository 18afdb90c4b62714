//! The words for facts about questions, weighting and their models.

mod effect;
mod follow_up;
mod models;
mod robust;

use itertools::Itertools;

use super::{Voice, Worded, spoken_with_flags};
use crate::notice::{
    Extent, FitNotice, FitReason, ModelSubject, Reason, TiltOverflow, Unsaturable, Unsupported,
    Whereabouts,
};
use crate::text::{self, counted, list};

spoken_with_flags!(TiltOverflow, Unsupported);

impl FitNotice {
    pub(super) fn code(&self) -> &'static str {
        match self {
            Self::Aliased(_) => "aliased",
            Self::NoFiniteTerms(_) => "no-finite-terms",
            Self::NoProducts => "no-products",
            Self::AddedAssumption { .. } => "added-assumption",
            Self::PoorFit { .. } => "poor-fit",
            Self::UnsupportedRows(_) => "unsupported-rows",
            Self::LargeWeight(_) => "large-weight",
            Self::FewRows { .. } => "few-rows",
            Self::FollowUp(fact) => fact.code(),
        }
    }
}

impl Worded for FitNotice {
    fn words(&self, voice: Voice) -> String {
        match self {
            Self::Aliased(column) => column.words(voice),
            Self::FollowUp(fact) => fact.words(voice),
            Self::NoFiniteTerms(terms) => format!(
                "There is no finite estimate of {}: a level that is compared has no events, or nothing but events. \
                 The other terms stand. Merge that level with another or, if it is the first, choose another with {}.",
                text::brief_list(terms),
                voice.setting("reference")
            ),
            Self::NoProducts => "There are too few complete rows to give every outcome model its interactions, \
                 so the estimate relies on the response models. Fewer columns, or the method mi, may do better."
                .to_owned(),
            Self::AddedAssumption { term, others } => format!(
                "Some smaller patterns inside {term}{} never occur, so their odds-ratio terms are taken as zero \
                 and this term stands in for them: an assumption that the graph does not make.",
                if *others > 0 { format!(" (and {others} more)") } else { String::new() }
            ),
            Self::PoorFit { missing, rows, expected } => format!(
                "{} miss exactly {}, where the response models expect {}: the graph may lack an edge.",
                counted(rows.round(), "row"),
                list(missing),
                text::count(expected.round())
            ),
            Self::UnsupportedRows(rows) => format!("{rows}, so the estimates extrapolate to them."),
            Self::LargeWeight(weight) => format!(
                "One complete row stands for {} rows, so the intervals may be too narrow.",
                text::number(*weight)
            ),
            Self::FewRows { effective } => format!(
                "The complete rows are worth only {}, so the intervals may be too narrow.",
                counted(effective.round(), "row")
            ),
        }
    }
}

impl Worded for FitReason {
    fn words(&self, voice: Voice) -> String {
        match self {
            Self::TinyGroup { variable, level, outcomes, is_empty } => format!(
                "the group {variable}={level} has {} with {} observed; leave it out with {}",
                if *is_empty { "no row" } else { "only one row" },
                list(outcomes),
                voice.set("where", &format!("{variable}!={level}"))
            ),
            Self::NoFiniteSolution { family, outcome } => format!(
                "The {family} regression has no finite solution: in some rows the predictors settle {outcome} exactly."
            ),
            Self::NoInformation(predictors) => {
                format!("The weighted rows carry no information about {}.", list(predictors))
            }
            Self::NumbersOverflow => "The numbers grew too large to compute with.".into(),
            Self::OnceFilledIn(cause) => match &**cause {
                Reason::BadInput(error) => format!("Once the rows are filled in, {error}."),
                error => format!("Once the rows are filled in, {}.", error.words(voice)),
            },
            Self::TermLost(term) => {
                format!("Once the rows are filled in, they carry no information about {term}.")
            }

            Self::CompleteCasesOnly => {
                "This graph answers the question from complete cases only.".into()
            }
            Self::WeightingOnly => {
                "This graph is answered by weighting, plain or augmented, and no outcome model \
                can stand in for its response models."
                    .into()
            }
            Self::RegressionOnly => {
                "This graph is answered by a chain of regressions, and gives no chance of a \
                complete row to weight by."
                    .into()
            }
            Self::NeedsCopies => "This route is carried out on completed copies.".into(),
            Self::TooFewImputations => "Rubin's rules need at least two imputations.".into(),
            Self::FractionsOfPeople => {
                "Fractions of a person cannot be drawn; dr and em accept such counts.".into()
            }
            Self::NoReproducingWeights => {
                "No weighting of the rows that have the question's variables gives \
                this estimate; use lacuna impute."
                    .into()
            }
            Self::Robust(reason) => reason.words(voice),
            Self::FollowUp(reason) => reason.words(voice),
            Self::Effect(reason) => reason.words(voice),

            Self::Unsupported(rows) | Self::NoOverlap(rows) => format!(
                "{rows}; narrow the population with {}, or accept a guess for them with {}.",
                rows.filter
                    .as_ref()
                    .map_or(voice.setting("where"), |test| voice.set("where", test)),
                voice.setting("extrapolate")
            ),
            Self::DoesNotApply(subgroup) => format!(
                "The question does not seem to apply without {subgroup}, and those blanks can be told from \
                 nonresponse only when missingness depends on fully observed variables alone."
            ),
            Self::NoCompleteRows(names) => format!(
                "This graph needs complete rows, and no row has {} all observed.",
                list(names)
            ),
            Self::NobodyPresent(visit) => format!("Nobody is still present at {visit}."),
            Self::NoRowsWith { missing, observed } => format!(
                "The weights need rows with {} missing and {} observed, and there are none.",
                list(missing),
                list(observed)
            ),
            Self::PatternNeverOccurs { variable, causes } => format!(
                "Whether {variable} is missing depends on {0}, but the pattern with {variable} missing and \
                 {0} observed never occurs by itself, so the data cannot show how.",
                list(causes)
            ),
            Self::ChanceUnknown(name) => format!(
                "The weights need the chance that {name} is observed in rows unlike any in which it is."
            ),
            Self::WeightsOverflow => "The weights grew too large to compute with.".into(),

            Self::NoRowsToFit(model) => format!("There are no rows to fit the odds of {model}."),
            Self::NotConverged(model) => {
                format!("The model for the odds of {model} did not converge.")
            }
            Self::Unsaturable(model, why) => {
                let why = match why {
                    Unsaturable::Continuous(name) => {
                        format!("needs categories, and {name} is continuous")
                    }
                    Unsaturable::MoreCellsThan(most) => {
                        format!("would have more than {most} cells")
                    }
                };
                let place = if matches!(model, ModelSubject::Odds(..)) { "For" } else { "In" };
                format!("{place} the {}, a saturated basis {why}.", title(model))
            }
            Self::TooManyCoefficients { model, most } => {
                format!("The {} would need more than {most} coefficients.", title(model))
            }
            Self::TooFewRows { model, coefficients, rows } => format!(
                "The {} has {coefficients} coefficients and only {}.",
                title(model),
                counted(*rows, "complete row")
            ),
            Self::TooFewForProducts => {
                "There are too few complete rows for the interactions that an outcome \
                model needs for this question."
                    .into()
            }
            Self::TooManyPatterns { patterns, rows } => format!(
                "{} among {} are more than can be held in memory; draw fewer edges from partly missing variables.",
                counted(*patterns as f64, "pattern"),
                counted(*rows as f64, "complete row")
            ),
            Self::TooManyModels(most) => format!("The weights would need more than {most} models."),
            Self::NotNumeric(name) => format!("{name} is not numeric."),
            Self::NoLevels(name) => format!("{name} has no levels."),

            Self::OutOfRange(tilt) => tilt.words(voice),
            Self::NoOddsToTilt => {
                "A tilt needs fitted odds of being missing, which this analysis has none of; \
                use delta."
                    .into()
            }
            Self::NeverMissingAlone(name) => {
                format!("{name} is never missing by itself, so its odds cannot be tilted.")
            }
            Self::ArmHasGaps => "A tilt within one arm needs the arm to be fully observed.".into(),
            Self::TooManyLevelsToTilt(name) => {
                format!("{name} has more than two levels, so gamma has no one meaning for it.")
            }
            Self::CannotShift(name) => format!(
                "This graph does not say who the rows that miss {name} are, so it cannot be shifted."
            ),
            Self::ShiftUndefined(term) => {
                format!("After such a shift, {term} has no finite value in some rows.")
            }
            Self::ShiftOfGroups(name) => {
                format!("{name} defines groups, which delta cannot shift; use gamma.")
            }
            Self::NoBounds => {
                "Bounds are offered only for means, shares and their differences.".into()
            }
            Self::GroupsUnknown(name) => {
                format!("Bounds need to know each row's group, and {name} has missing values.")
            }
            Self::RangeNeeded(name) => format!(
                "Bounds need the range that {name} can take; give it with {}.",
                voice.set("range", "LOW,HIGH")
            ),
            Self::OutsideRange { variable, value, range: (low, high) } => {
                format!("{variable} has the value {value}, outside the range {low} to {high}.")
            }
        }
    }
}

/// To follow "the".
fn title(model: &ModelSubject) -> String {
    match model {
        ModelSubject::Odds(..) => format!("odds of {model}"),
        _ => format!("outcome model for {model}"),
    }
}

impl Worded for TiltOverflow {
    fn words(&self, _: Voice) -> String {
        let (gamma, variable) = (text::number(self.gamma), &self.variable);
        format!("gamma = {gamma} overflows: it is the log odds ratio for one unit of {variable}.")
    }
}

/// Which rows, with no full stop.
impl Worded for Unsupported {
    fn words(&self, _: Voice) -> String {
        let (like, kind) = match &self.variable {
            Some(name) => (format!("row that has {name}"), "row"),
            None => ("complete row".to_owned(), "incomplete row"),
        };
        let all = |extents: &[Extent]| extents.iter().map(extent).join(" and ");
        let place = match &self.place {
            Whereabouts::With(extents) => format!("with {}", all(extents)),
            Whereabouts::SuchAs(extents) => format!("such as those with {}", all(extents)),
            Whereabouts::Corner(names) => format!("in a corner of {}", list(names)),
            Whereabouts::Cells(first) => format!("in cells such as {first}"),
        };
        let percent = text::significant(100.0 * self.share, 2);
        format!("Hardly any {like} is like the {} ({percent}%) {place}", counted(self.people, kind))
    }
}

fn extent(extent: &Extent) -> String {
    match extent {
        Extent::Level(name, level) => format!("{name}={level}"),
        Extent::Any(name) => format!("any {name}"),
        Extent::Over(name, bound) => format!("{name} over {bound}"),
        Extent::Under(name, bound) => format!("{name} under {bound}"),
        Extent::Between(name, low, high) => format!("{name} from {low} to {high}"),
    }
}
