//! The words for facts about models of all the variables: the likelihood and the imputer.

use super::{Voice, Worded, spoken_with_flags};
use crate::fit::thresholds::SIGNIFICANCE;
use crate::impute::ImputationReport;
use crate::likelihood::{LittleTest, Priors};
use crate::notice::{
    ChainSubject, CurveInAGap, FurtherTerm, ModelFamily, ModelLine, ModelNotice, ModelReason,
};
use crate::text::{brief_list, count, counted, list, number, significant};

spoken_with_flags!(ModelLine, CurveInAGap, Priors);

impl ModelNotice {
    pub(super) fn code(&self) -> &'static str {
        match self {
            Self::SecondPeak { .. } => "second-peak",
            Self::SparseTables => "sparse-tables",
            Self::NormalThreshold(_) | Self::SkewedPredictor(_) => "normal-shape",
            Self::Truncated { .. } => "truncated",
            Self::MechanismOnly { .. } => "mechanism-only",
            Self::AddedAssumption { .. } => "added-assumption",
        }
    }
}

impl Worded for ModelNotice {
    fn words(&self, voice: Voice) -> String {
        match self {
            Self::SecondPeak { term, value } => format!(
                "The likelihood has a second peak, nearly as high, at which {term} is {}; the EM interval describes the highest only.",
                number(*value)
            ),
            Self::SparseTables => "Some cells of the full tables have no observed value, so EM uses logistic models with main effects instead.".into(),
            Self::NormalThreshold(name) => format!("The likelihood methods take {name} to be normal given the other variables, and a threshold on {name} leans on that shape; compare them with dr or mi."),
            Self::SkewedPredictor(name) => format!("The likelihood methods take {name} to be normal given the other variables, but it is skewed, which can bias the regression; compare them with dr, or take logarithms first."),
            Self::Truncated { expected_rows } => format!(
                "No row misses every partly missing variable, where chance alone would give {}. So people with nothing recorded \
                 are taken to be left out of the file, and every graph is scored given that a row is in it; {} undoes that.",
                significant(*expected_rows, 2),
                voice.set("truncated", "no")
            ),
            Self::MechanismOnly { copies } => format!(
                "These data are too wide for the likelihood of the values, so the scores are of the patterns given the values, \
                 and edges between variables do not count. Where a graph depends on unseen values, its score averages over \
                 {copies} imputations, which understates its fit somewhat."
            ),
            Self::AddedAssumption { variable, other, more } => {
                let more = match more {
                    0 => String::new(),
                    _ => format!(" (and likewise for {})", counted(*more as f64, "more pair")),
                };
                format!(
                    "The rows that have {variable} hardly differ in whether they miss {other}, so the data cannot show \
                     how the one bears on the other. It is taken not to{more}: an assumption that the graph does not make."
                )
            }
        }
    }
}

impl Worded for ModelReason {
    fn words(&self, voice: Voice) -> String {
        match self {
            Self::NeverObserved(name) => {
                format!("{name} is missing in every row of the population.")
            }
            Self::NotModelled(name) => format!("{name} is not in the graph, so it has no model."),
            Self::BeyondNormalModel(asked) => format!(
                "This method takes numbers to be normal around straight lines, which would not agree with {asked}. dr and mi do."
            ),
            Self::TooFewObserved { variable, rows, parameters } => format!(
                "{variable} is observed in {}, too few to model it on the other variables with {}.",
                counted(*rows, "row"),
                counted(*parameters as f64, "parameter")
            ),
            Self::TooManyParameters { most } => format!(
                "The model would have more than {} parameters; use fewer variables or levels.",
                count(*most as f64)
            ),
            Self::InteractionTooHigh { most } => format!(
                "The imputation model cannot hold an interaction of more than {most} variables."
            ),
            Self::FullLawUnidentified { colluding } if colluding.is_empty() => {
                "The full law is not identified, so no likelihood method is valid.".into()
            }
            Self::FullLawUnidentified { colluding } => format!(
                "The full law is not identified, because of how {} can go missing, so no likelihood method is valid.",
                list(colluding)
            ),
            Self::CausesUnseen { variable, where_missing, causes } => {
                let (verb, causes) = (if *where_missing { "misses" } else { "has" }, list(causes));
                format!(
                    "No row {verb} {variable} and has {causes} observed, so the data cannot show how missing {variable} depends on {causes}."
                )
            }
            Self::IcinWithoutCompleteRow => {
                "No row is complete, so under icin the full law cannot be fitted.".into()
            }
            Self::IcinWithoutLoneBlank(name) => format!(
                "No row misses {name} alone, so under icin the data cannot show why {name} goes missing."
            ),
            Self::IcinWithManyPatterns { most, found } => format!(
                "Under icin the likelihood is limited to {most} patterns, and the data have {found}."
            ),
            Self::EqualityOfNumber { variable, test } => format!(
                "{variable} has too many values to be modelled as categories, and a normal model gives {test} no meaning."
            ),
            Self::SubgroupOfMissingNumber { variable, test } => format!(
                "The imputation model cannot hold a regression of its own for the subgroup {test}, as {variable} is a partly missing number."
            ),

            Self::OnlyImputationsTellApart(columns) => format!(
                "The regression has terms that only the imputed values could tell apart: {}.",
                list(columns)
            ),

            Self::TooManyToSum(names) => format!(
                "There are too many ways to fill in {} for EM to sum over; mi draws them instead.",
                brief_list(names)
            ),
            Self::TooManyToHold(names) => format!(
                "There are too many ways to fill in {} for EM to hold at once; mi draws them instead.",
                list(names)
            ),
            Self::ExactDependence(name) => format!(
                "Where it is observed, {name} is an exact function of other variables, so the likelihood has no maximum; leave one of them out."
            ),
            Self::EmUnconverged { iterations } => {
                format!("EM did not converge in {iterations} iterations.")
            }
            Self::NotAMaximum => {
                "EM stopped at a point that is not a maximum of the likelihood.".into()
            }
            Self::FlatLikelihood { term } => format!(
                "The likelihood is flat in a direction that moves the estimate ({term}), so these rows cannot settle it."
            ),
            Self::RoughIntegral { term, shift } => format!(
                "The integral over the missing values is too rough for EM: refining it moves {term} by {}; mi draws them instead.",
                significant(*shift, 2)
            ),
            Self::NoLittleTest { most_columns } => format!(
                "Little's test needs 2 to {most_columns} columns that are numbers or have two levels, patterns that share one, and no sampling weights, strata or clusters."
            ),

            Self::PosteriorWithDesign => {
                "A posterior cannot honour sampling weights, strata or clusters; em and mi do.".into()
            }
            Self::PosteriorWithFractions => {
                "A posterior needs whole people; dr and em accept fractional counts.".into()
            }
            Self::TooManyPeople { most } => format!(
                "The counts stand for more than {} people to impute one by one; em needs no imputations.",
                count(*most)
            ),
            Self::ChainsTooSlow => {
                "With so many rows and variables the chains would take too long; dr and mi answer far sooner.".into()
            }
            Self::ChainsUnconverged { of, iterations, r_hat, effective_size } => format!(
                "The chains did not converge in {} iterations: for {}, R-hat is {} and the effective size {}.",
                count(*iterations as f64),
                match of {
                    ChainSubject::ImputedValues(name) => format!("the imputed values of {name}"),
                    ChainSubject::Term(term) => term.clone(),
                },
                significant(*r_hat, 3),
                count(effective_size.round())
            ),

            Self::ScoreWithDesign => {
                "With sampling weights, strata or clusters there is no likelihood to score a graph by.".into()
            }
            Self::NotTruncated { rows, variables } => format!(
                "{} says that the file leaves out people with nothing recorded, but it has {} with all of {} missing",
                voice.set("truncated", "yes"),
                counted(*rows, "row"),
                brief_list(variables)
            ),
            Self::ScoreOfLargerModel => {
                "one of the scores is that of a larger model than its graph".into()
            }
            Self::ChanceOnBoundary(name) => {
                format!("the smaller model gives {name} a chance of zero in some rows")
            }
            Self::TooManyEdges => "There are too many edges to try in combination.".into(),
            Self::NoGraphFitted(None) => "No graph could be fitted.".into(),
            Self::NoGraphFitted(Some(first)) => {
                format!("No graph could be fitted. {}", first.words(voice))
            }

            Self::IndicatorHiddenByDropout { variable, indicator } => format!(
                "The data are monotone, so no row that has {variable} shows how {indicator} bears on it, and under this graph it does."
            ),
            Self::TooManyColumns { most } => format!(
                "Imputation would need more than {} columns; use fewer variables or levels.",
                count(*most as f64)
            ),
            Self::TooManyImputedValues { most } => {
                format!("That would be more than {} million imputed values.", most / 1_000_000)
            }
        }
    }
}

/// Such as "bmi: matched, given age, sex and age:sex".
impl Worded for ModelLine {
    fn words(&self, voice: Voice) -> String {
        let family = match self.family {
            ModelFamily::Normal => "normal",
            ModelFamily::Logistic => "logistic",
            ModelFamily::Counts => "negative binomial",
            ModelFamily::Cox => "proportional hazards",
            ModelFamily::FullTable => "full table",
            ModelFamily::Computed => "computed",
            ModelFamily::Discriminant => "discriminant analysis",
            ModelFamily::Matched => "matched",
        };
        let following = if self.follows_outcome { " in line with the regression" } else { "" };
        let further = self.further.iter().map(|term| match term {
            FurtherTerm::Interaction(names) => names.join(":"),
            FurtherTerm::SlopesBy(groups) => format!("slopes for each {groups}"),
            FurtherTerm::Effects { of_clusters: true } => {
                "a random effect of each cluster".to_owned()
            }
            FurtherTerm::Effects { of_clusters: false } => {
                "a random effect of each stratum".to_owned()
            }
            FurtherTerm::Shape(shape) => shape.words(voice),
        });
        let given = list(self.given.iter().cloned().chain(further));
        let joint = if given.is_empty() { "" } else { ", given " };
        format!("{}: {family}{following}{joint}{given}", list(&self.modelled))
    }
}

impl Worded for CurveInAGap {
    fn words(&self, _: Voice) -> String {
        format!("{} in the model of {}", self.term, self.variable)
    }
}

impl Worded for Priors {
    fn words(&self, _: Voice) -> String {
        format!(
            "Normal models have flat priors on their coefficients and Jeffreys's on their variances. \
             Each cell of a table has a Dirichlet prior worth half a person for each level, shared as the observed values are. \
             Logistic models have normal priors around zero, with deviation {} for standardised slopes and {} for intercepts.",
            Self::SLOPE_DEVIATION,
            Self::INTERCEPT_DEVIATION
        )
    }
}

impl LittleTest {
    /// What the result does and does not show.
    pub(crate) fn reading(&self) -> &'static str {
        if self.p < SIGNIFICANCE {
            "The observed means differ between patterns, which speaks against MCAR; no test can tell MAR from MNAR."
        } else {
            "The observed means do not clearly differ between patterns. That does not show MCAR: no test can see whether a value is missing because of what it is."
        }
    }
}

impl ImputationReport {
    pub(crate) fn sentence(&self) -> String {
        let sweeps = |count: usize| counted(count as f64, "sweep");
        let first = sweeps(self.iterations);
        let chains = format!("Four chains ran for {first}, and then gave a copy");
        let drawn = match self.spacing {
            Some(1) => format!("{chains} with each further one"),
            Some(spacing) => format!("{chains} every {}", sweeps(spacing)),
            None => format!("Each copy had a chain of its own, of {first}"),
        };
        let how = match self.matching {
            true => "is a donor's own, by predictive mean matching",
            false => "is one that was observed",
        };
        format!("{drawn}. Every imputed value {how}.")
    }
}
