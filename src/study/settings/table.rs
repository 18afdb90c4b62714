//! The one table of settings.

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use toml::Value as Saved;

use super::Group::{Design, Estimation, Graph, Question, Reading, Search, Sensitivity};
use super::question;
use super::value::{Value, given, switch};
use super::{Group, Setting, Takes, Target};
use crate::data::{EmptyRows, Kind, ReadOptions};
use crate::estimate::Candidates;
use crate::fit::Basis;
use crate::graph::{self, Preset};
use crate::question::{Family, Method};
use crate::study::{AfterDropout, RouteChoice, Study};
use crate::text::{names, quoted_name};

/// Makes [`SETTINGS`], and a struct for each group of plain options. An entry of a struct is its help, its
/// field and default, its names, how its value is written, and perhaps what completes it and a rule.
macro_rules! settings {
    (
        [$($first:expr,)+]
        $(
            $(#[$about:meta])* struct $Options:ident in $group:ident at $($path:ident).+ $(holds $($inner:ident: $Inner:ty),+)? {$(
                #[doc = $help:literal]
                $field:ident: $type:ty = $default:expr, $names:literal $argument:literal
                $(takes $takes:path)? $(, must $rule:literal $holds:expr)?;
            )+}
        )+
        [$($last:expr,)+]
    ) => {
        $(
            $(#[$about])*
            #[derive(Clone, Debug, PartialEq)]
            pub struct $Options {
                $(#[doc = $help] pub $field: $type,)+
                $($(#[doc = "A group of its own."] pub $inner: $Inner,)+)?
            }

            impl Default for $Options {
                fn default() -> Self {
                    Self { $($field: $default,)+ $($($inner: Default::default(),)+)? }
                }
            }

            impl $Options {
                fn of(study: &Study) -> &Self {
                    &study.$($path).+
                }

                fn of_mut(study: &mut Study) -> &mut Self {
                    &mut study.$($path).+
                }

                pub(crate) fn check(&self) -> Result<()> {
                    $($(
                        let holds: fn(&$type) -> bool = $holds;
                        ensure!(holds(&self.$field), "{} must {}", stringify!($field), $rule);
                    )?)+
                    $($(self.$inner.check()?;)+)?
                    Ok(())
                }
            }
        )+

        /// Settings are applied in this order, whatever order they were given in.
        pub(crate) static SETTINGS: &[Setting] = &[
            $($first,)+
            $($(entry($group, $names, $argument, [$($takes,)? <$type>::TAKES][0], $help.trim_ascii(), Target::Study {
                set: |study, text| match (text, &mut $Options::of_mut(study).$field) {
                    ("", value) => Ok(*value = $default),
                    (text, value) => value.assign(text),
                },
                get: |study| Saved::try_from(&$Options::of(study).$field).ok(),
            }),)+)+
            $($last,)+
        ];
    };
}

settings! {
    [
        entry(Question, "mean", "COLUMN|EVENT", Takes::Question, "Estimate a mean, each level's share, or the share of an event such as a=yes & b>3", question::MEAN),
        entry(Question, "quantile", "COLUMN=SHARES", Takes::Question, "Estimate quantiles, such as y=0.5 or y=0.25,0.5,0.75", question::QUANTILE),
        entry(Question, "regress", "FORMULA", Takes::Question, "Estimate a regression such as log(y) ~ a * b + ns(age, 3), or a Cox model: Surv(time, died) ~ a", question::REGRESS),
        entry(Question, "family", "FAMILY", Takes::Choice(|| Family::ALL.map(Family::name).into()), "Choose linear, logistic, poisson or risk-ratio; by default logistic for two levels, and otherwise linear", question::FAMILY),
        entry(Question, "survival", "TIME,EVENT", Takes::Question, "Estimate the share with no event yet, such as days,died or time,status=2", question::SURVIVAL),
        entry(Question, "at", "TIMES", Takes::Text, "Give survival at these times, such as 365,1825", question::AT),
        entry(Question, "effect", "OUTCOME~TREATMENT", Takes::Question, "Estimate an average causal effect, such as y ~ treated", question::EFFECT),
        entry(Question, "adjust", "TERMS", Takes::Text, "Name an effect's confounders, such as age + I(age^2) + sex; by default a drawn graph gives them", question::ADJUST),
        entry(Question, "by", "COLUMN", Takes::Column, "Give the estimate in each group, and its difference from the first", question::BY),
        entry(Question, "where", "CONDITION", Takes::Condition, "Narrow the population, such as age<=69 & sex=f", Target::Study {
            set: |study, condition| given(condition).map(str::parse).transpose().map(|it| study.population.filter = it),
            get: |study| Some(study.population.filter.as_ref()?.to_string().into()),
        }),
        entry(Design, "counts", "COLUMN", Takes::Column, "Let each row stand for so many rows; fractions are allowed", Target::Study {
            set: |study, name| study.population.counts.assign(name),
            get: |study| study.population.counts.clone().map(Saved::from),
        }),
        entry(Design, "weights", "COLUMN", Takes::Column, "Use sampling weights", Target::Study {
            set: |study, name| study.population.weights.assign(name),
            get: |study| study.population.weights.clone().map(Saved::from),
        }),
        entry(Design, "cluster", "COLUMN", Takes::Column, "Say that rows were sampled in these clusters, such as schools; of several stages, name the first", Target::Study {
            set: |study, name| study.population.cluster.assign(name),
            get: |study| study.population.cluster.clone().map(Saved::from),
        }),
        entry(Design, "strata", "COLUMN", Takes::Column, "Say that clusters, or else rows, were sampled within these strata", Target::Study {
            set: |study, name| study.population.strata.assign(name),
            get: |study| study.population.strata.clone().map(Saved::from),
        }),
        entry(Design, "merge-strata", "on|off", Takes::Switch, "Join each stratum that has only one cluster to the next, which errs towards wider intervals", Target::Study {
            set: |study, word| given(word).map_or(Ok(false), switch).map(|it| study.population.merges_strata = it),
            get: |study| Some(study.population.merges_strata.into()),
        }),
        entry(Design, "independent", "on|off", Takes::Switch, "Take the rows as independent people who each count once, whatever the columns suggest", Target::Study {
            set: |study, word| given(word).map_or(Ok(false), switch).map(|it| study.roles.is_independent = it),
            get: |study| Some(study.roles.is_independent.into()),
        }),
        entry(Design, "ignore", "A,B", Takes::Columns, "Leave these columns out", Target::Study {
            set: ignore,
            get: |study| saved_names(&study.roles.ignored),
        }),
        entry(Design, "visits", "A,B,C", Takes::Columns, "Give the order in time of these columns; by default a long file, the graph or their names do", Target::Study {
            set: visits,
            get: |study| saved_names(&study.roles.visits),
        }),
        entry(Graph, "preset", "NAME", Takes::Choice(|| Preset::ALL.map(Preset::name).into()), "Draw a standard graph: mcar, mar (the default), block-parallel, icin or dropout", Target::Preset),
        entry(Graph, "columns", "A,B,C", Takes::Columns, "Choose the variables of the preset, in order; by default all usable columns", Target::Columns),
        entry(Graph, "reading", "READING", Takes::Choice(|| graph::Reading::ALL.map(graph::Reading::name).into()), "Read arrows from partly missing variables into indicators as recorded (as in MAR) or true-values", Target::Reading),
        entry(Estimation, "basis", "BASIS", Basis::TAKES, "Choose how flexible all models are: auto (the default), linear, spline or saturated", Target::Study {
            set: basis,
            get: |_| None,
        }),
    ]

    /// How a study is analysed.
    struct Options in Estimation at options holds search: SearchOptions, sensitivity: SensitivityOptions {
        /// Choose the basis of the models for being missing
        response_basis: Basis = Basis::Auto, "response-basis" "BASIS";
        /// Choose the basis of the outcome models
        outcome_basis: Basis = Basis::Auto, "outcome-basis" "BASIS";
        /// Choose among complete-case, regression, ipw, dr (the default four), aipw, mr, em, bayes and mi, or all
        methods: Vec<Method> = Method::DEFAULT.to_vec(), "methods" "A,B", must "name at least one" |all| !all.is_empty();
        /// List mr's candidates for being missing: auto, linear, spline, saturated, trees, formulas or none
        response_models: Option<Candidates> = None, "response-models" "A,B";
        /// List mr's candidates for the outcome, such as linear, trees, age * sex
        outcome_models: Option<Candidates> = None, "outcome-models" "A,B";
        /// Find dr from complete rows (odds-ratios) or by imputation; by default the patterns decide
        route: Option<RouteChoice> = None, "route" "ROUTE";
        /// Use chances of being observed that are known by design, in place of a fitted model
        response_probability: Option<String> = None, "response-probability" "COLUMN" takes Takes::Column;
        /// Answer even when many incomplete rows have no complete row like them
        extrapolate: bool = false, "extrapolate" "on|off";
        /// Treat every value after a first missed visit as missing, so that dropout methods apply
        monotone: bool = false, "monotone" "on|off";
        /// Take people who leave a trial to become like the reference arm: jump, copy or increments
        after_dropout: Option<AfterDropout> = None, "after-dropout" "ASSUMPTION";
        /// Say whether the file leaves out people with nothing recorded; by default the patterns decide
        truncated: Option<bool> = None, "truncated" "yes|no" takes YES_OR_NO;
        /// Draw so many imputations for mi and impute, 20 by default; dr adds copies until it has enough
        imputations: usize = Options::IMPUTATIONS, "imputations m" "N", must "be from 1 to 10,000" |n| (1..=10_000).contains(n);
        /// Impute a donor's own value, as mice's pmm does, with no allowance for the gap in predicted means
        matching: bool = false, "matching pmm" "on|off";
        /// Cross-check all but em, bayes and mi with so many bootstrap samples
        bootstrap: usize = 0, "bootstrap" "N", must "be 0, or from 20 to 100,000" |n| *n == 0 || (20..=100_000).contains(n);
        /// Seed everything random; 1 by default
        seed: u64 = 1, "seed" "N", must "be below 2^63" |seed| i64::try_from(*seed).is_ok();
    }

    /// What a search for graphs must respect.
    struct SearchOptions in Search at options.search {
        /// Make the search keep an edge, such as age -> R_bmi
        require: Vec<String> = Vec::new(), "require" "EDGE";
        /// Make the search avoid an edge
        forbid: Vec<String> = Vec::new(), "forbid" "EDGE";
        /// List so many graphs; 10 by default
        top: usize = 10, "top" "N", must "be from 1 to 1,000" |n| (1..=1000).contains(n);
    }

    /// Anything left out is chosen from the data and the question.
    struct SensitivityOptions in Sensitivity at options.sensitivity {
        /// Shift the missing values by each of these, such as -2,0,2
        delta: Option<Vec<f64>> = None, "delta" "GRID", must "be 1 to 1,000 finite numbers" is_grid;
        /// Try each of these log odds ratios of a value on its own missingness, such as 0,0.5
        gamma: Option<Vec<f64>> = None, "gamma" "GRID", must "be 1 to 1,000 finite numbers" is_grid;
        /// Find the tipping point for this value; 0 by default for a difference or a slope
        null: Option<f64> = None, "null" "VALUE", must "be a finite number" |null| null.is_none_or(f64::is_finite);
        /// Give the least and greatest value that the outcome can take, for the bounds
        range: Option<[f64; 2]> = None, "range" "LOW,HIGH", must "be two finite numbers, the lower first"
            |range| range.is_none_or(|[low, high]| low.is_finite() && high.is_finite() && low < high);
        /// Choose whose missing values depart from the graph; by default the outcome's
        variable: Option<String> = None, "variable" "COLUMN" takes Takes::Column;
        /// Let them depart only in this group, or where this condition holds
        arm: Option<String> = None, "arm" "GROUP" takes Takes::Condition;
        /// Follow this estimate; by default the first difference or slope
        term: Option<String> = None, "term" "TERM";
    }

    [
        data("subject", "COLUMN", Takes::Column, "Say whose row each is, in a long file with a row for each visit", |reading, name| reading.subject.assign(name)),
        data("visit", "COLUMN", Takes::Column, "Say which visit each row is; a column y that varies becomes y.1, y.2 and so on", |reading, name| reading.visit.assign(name)),
        data("derive", "NAME=EXPRESSION", Takes::Codes, "Compute a column, such as bmi = wt / (ht/100)^2; imputation keeps it true to its parts", ReadOptions::add_derived),
        data("missing", "[COLUMN=]CODES", Takes::Codes, "Take more codes as missing: -99,999 in all columns, or income=-99 in one", ReadOptions::add_missing),
        data("keep", "[COLUMN=]CODES", Takes::Codes, "Take codes that look missing as real values", ReadOptions::add_keep),
        data("categorical", "COLUMNS", Takes::Columns, "Read these columns as categories", |reading, list| kinds(reading, list, Kind::Categorical)),
        data("numeric", "COLUMNS", Takes::Columns, "Read these columns as numbers", |reading, list| kinds(reading, list, Kind::Numeric)),
        data("reference", "COLUMN=LEVEL", Takes::Codes, "Choose the level that the others are compared with, such as arm=placebo", ReadOptions::set_reference),
        data("sas-zeros", "yes|no", YES_OR_NO, "Say whether 5.397605e-79 is a zero that was misread from a SAS file", |reading, word| reading.sas_zeros.assign(word)),
        data("delimiter", "MARK", Takes::Text, "Say what separates the cells: one character, or tab, comma, semicolon or space", |reading, mark| match mark {
            "" => { reading.delimiter = None; Ok(()) }
            mark => reading.set_delimiter(mark),
        }),
        data("decimal", "MARK", Takes::Text, "Say whether the decimal mark is . or ,", |reading, mark| given(mark).map(str::parse).transpose().ok().context("write . or ,").map(|it| reading.decimal = it)),
        data("encoding", "NAME", Takes::Text, "Say what the text's encoding is, such as windows-1252", |reading, name| reading.encoding.assign(name)),
        data("header-row", "LINE", Takes::Text, "Say which line holds the column names, from 1; 0 if none does", |reading, line| reading.header_row.assign(line)),
        data("sheet", "NAME|N", Takes::Text, "Choose a workbook's sheet, or a table of an R or SAS file", |reading, name| reading.sheet.assign(name)),
        data("empty-rows", "keep|skip", Takes::Choice(|| EmptyRows::ALL.map(EmptyRows::name).into()), "Say whether empty rows inside the table are people with everything missing", |reading, word| given(word).map(str::parse).transpose().map(|it| reading.empty_rows = it)),
    ]
}

impl Options {
    /// For `mi` and `impute`, unless the user asks for another number.
    pub(crate) const IMPUTATIONS: usize = 20;
}

const YES_OR_NO: Takes = Takes::Choice(|| vec!["yes", "no"]);

const fn entry(
    group: Group,
    names: &'static str,
    argument: &'static str,
    takes: Takes,
    help: &'static str,
    target: Target,
) -> Setting {
    Setting { names, group, argument, takes, help, target }
}

const fn data(
    names: &'static str,
    argument: &'static str,
    takes: Takes,
    help: &'static str,
    set: fn(&mut ReadOptions, &str) -> Result<()>,
) -> Setting {
    entry(Reading, names, argument, takes, help, Target::Data(set))
}

fn is_grid(grid: &Option<Vec<f64>>) -> bool {
    let is_finite = |grid: &Vec<f64>| grid.iter().all(|value| value.is_finite());
    grid.as_ref().is_none_or(|grid| (1..=1000).contains(&grid.len()) && is_finite(grid))
}

fn basis(study: &mut Study, name: &str) -> Result<()> {
    let basis = given(name).map_or(Ok(Basis::Auto), str::parse)?;
    (study.options.response_basis, study.options.outcome_basis) = (basis, basis);
    Ok(())
}

fn ignore(study: &mut Study, list: &str) -> Result<()> {
    match names(list) {
        none if none.is_empty() => study.roles.ignored = none,
        names => study.ignore(names),
    }
    Ok(())
}

fn visits(study: &mut Study, list: &str) -> Result<()> {
    let visits = names(list);
    ensure!(visits.len() != 1 && visits.iter().all_unique(), "name two or more columns, each once");
    study.roles.visits = visits;
    Ok(())
}

/// As [`names`] reads them back, once they are joined by commas.
fn saved_names(names: &[String]) -> Option<Saved> {
    (!names.is_empty()).then(|| names.iter().map(|name| quoted_name(name)).collect_vec().into())
}

fn kinds(reading: &mut ReadOptions, list: &str, kind: Kind) -> Result<()> {
    ensure!(!list.is_empty(), "name a column");
    names(list).iter().for_each(|name| reading.set_kind(name, kind));
    Ok(())
}
