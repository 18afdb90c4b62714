//! The flags that commands share, resolved into checked settings.

use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Context, Result, bail};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::data::{EmptyRows, Kind, ReadOptions};
use crate::fit::Basis;
use crate::graph::{Preset, Reading};
use crate::job::Job;
use crate::question::Method;
use crate::study::{self, Opened, Overrides, RouteChoice, SensitivityOptions};

#[derive(Args, Clone, Debug, Default, PartialEq)]
#[command(next_help_heading = "Reading the data")]
pub struct ReadFlags {
    /// More codes for a missing value: -99,999 in all columns, or income=-99 in one
    #[arg(long, value_name = "CODES", allow_hyphen_values = true)]
    missing: Vec<String>,
    /// Codes that look missing but are real values, written as for --missing
    #[arg(long, value_name = "CODES", allow_hyphen_values = true)]
    keep: Vec<String>,
    /// Read these columns as categories
    #[arg(long, value_name = "COLUMNS")]
    categorical: Vec<String>,
    /// Read these columns as numbers
    #[arg(long, value_name = "COLUMNS")]
    numeric: Vec<String>,
    /// The level that the others are compared with, such as arm=placebo
    #[arg(long, value_name = "COLUMN=LEVEL")]
    reference: Vec<String>,
    /// One character, or tab, comma, semicolon or space
    #[arg(long)]
    delimiter: Option<String>,
    /// The decimal mark: . or ,
    #[arg(long, value_name = "MARK")]
    decimal: Option<char>,
    /// The text's encoding, such as windows-1252
    #[arg(long)]
    encoding: Option<String>,
    /// The line with the column names, from 1; 0 if there is none
    #[arg(long, value_name = "LINE")]
    header_row: Option<usize>,
    /// A worksheet's name or number
    #[arg(long)]
    sheet: Option<String>,
    /// Whether empty rows inside the table are people with everything missing
    #[arg(long, value_parser = ["keep", "skip"], value_name = "WHAT")]
    empty_rows: Option<String>,
}

impl ReadFlags {
    pub fn options(&self) -> Result<ReadOptions> {
        let mut options = ReadOptions {
            decimal: self.decimal,
            encoding: self.encoding.clone(),
            header_row: self.header_row,
            sheet: self.sheet.clone(),
            empty_rows: self
                .empty_rows
                .as_ref()
                .map(|what| if what == "keep" { EmptyRows::Keep } else { EmptyRows::Skip }),
            ..ReadOptions::default()
        };
        self.missing.iter().try_for_each(|codes| options.add_missing(codes))?;
        self.keep.iter().try_for_each(|codes| options.add_keep(codes))?;
        self.reference.iter().try_for_each(|level| options.set_reference(level))?;
        self.delimiter.iter().try_for_each(|delimiter| options.set_delimiter(delimiter))?;
        for (lists, kind) in
            [(&self.categorical, Kind::Categorical), (&self.numeric, Kind::Numeric)]
        {
            names(lists)?.iter().for_each(|name| options.set_kind(name, kind));
        }
        Ok(options)
    }
}

/// Lists the names, so that shells can complete them.
fn one_of<T>(names: &[&'static str]) -> impl TypedValueParser<Value = T> + use<T>
where
    T: FromStr<Err = anyhow::Error> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names.iter().copied()).try_map(|name| name.parse())
}

/// Comma-separated names, with double quotes around one that has a comma.
pub fn names(lists: &[String]) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for list in lists {
        let mut reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .trim(csv::Trim::All)
            .from_reader(list.as_bytes());
        for record in reader.records() {
            names.extend(record?.iter().filter(|name| !name.is_empty()).map(str::to_owned));
        }
    }
    Ok(names)
}

#[derive(Args, Clone, Debug, Default, PartialEq)]
#[command(next_help_heading = "The question")]
pub struct QuestionFlags {
    /// A mean, the share of each level, or an event such as 'a=yes & b>3'
    #[arg(long, value_name = "COLUMN", conflicts_with = "regress")]
    mean: Option<String>,
    /// With --mean: each group, and its difference from the first
    #[arg(long, value_name = "COLUMN")]
    by: Option<String>,
    /// 'y ~ a + b + a:b': linear, or logistic when y has two levels. Backticks quote a name
    #[arg(long, value_name = "FORMULA")]
    regress: Option<String>,
    /// Narrow the population, such as 'age<=69 & sex=f'
    #[arg(long = "where", value_name = "CONDITION")]
    filter: Option<String>,
}

impl QuestionFlags {
    pub fn overrides(&self) -> Overrides {
        let Self { mean, by, regress, filter } = self.clone();
        Overrides { mean, by, regress, filter, ..Overrides::default() }
    }
}

/// Everything that shapes an analysis, besides its files.
#[derive(Args, Clone, Debug, Default, PartialEq)]
pub struct StudyFlags {
    #[command(flatten)]
    question: QuestionFlags,
    /// In place of a graph file: mcar, mar, block-parallel, icin or dropout [default: mar]
    #[arg(long, value_name = "NAME", help_heading = "The graph", hide_possible_values = true)]
    #[arg(ignore_case = true, value_parser = one_of::<Preset>(&Preset::ALL.map(Preset::name)))]
    preset: Option<Preset>,
    /// How an arrow from a partly missing variable into an indicator is read: recorded (only where it is
    /// recorded, as in MAR) or true-values [default: the graph's own; recorded for mar]
    #[arg(
        long = "reading",
        value_name = "READING",
        help_heading = "The graph",
        hide_possible_values = true
    )]
    #[arg(value_parser = one_of::<Reading>(&Reading::ALL.map(Reading::name)))]
    graph_reading: Option<Reading>,
    /// Whether the file leaves out people with nothing recorded, for comparing graphs [default: from the patterns]
    #[arg(long, value_name = "yes|no", help_heading = "The graph", hide_possible_values = true)]
    #[arg(value_parser = PossibleValuesParser::new(["yes", "no"]).map(|word| word == "yes"))]
    truncated: Option<bool>,
    /// The variables of the preset, in order [default: all usable columns]
    #[arg(long, value_name = "A,B,C", help_heading = "The graph")]
    columns: Vec<String>,
    /// Of complete-case, regression, ipw, dr (the default four), aipw, em, bayes and mi
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = "Estimation")]
    #[arg(hide_possible_values = true, value_parser = one_of::<Method>(&Method::ALL.map(Method::name)))]
    methods: Vec<Method>,
    /// How dr is found: odds-ratios (from complete rows) or imputation [default: by the patterns]
    #[arg(long, help_heading = "Estimation", hide_possible_values = true)]
    #[arg(value_parser = one_of::<RouteChoice>(&RouteChoice::ALL.map(RouteChoice::name)))]
    route: Option<RouteChoice>,
    /// auto, linear, spline or saturated, for all models [default: auto]
    #[arg(long, help_heading = "Estimation")]
    #[arg(hide_possible_values = true, value_parser = one_of::<Basis>(&Basis::ALL.map(Basis::name)))]
    basis: Option<Basis>,
    /// The basis of the models for being missing
    #[arg(long, value_name = "BASIS", help_heading = "Estimation")]
    #[arg(hide_possible_values = true, value_parser = one_of::<Basis>(&Basis::ALL.map(Basis::name)))]
    response_basis: Option<Basis>,
    /// The basis of the outcome models
    #[arg(long, value_name = "BASIS", help_heading = "Estimation")]
    #[arg(hide_possible_values = true, value_parser = one_of::<Basis>(&Basis::ALL.map(Basis::name)))]
    outcome_basis: Option<Basis>,
    /// Each row stands for this many rows; fractions are allowed
    #[arg(long, value_name = "COLUMN", help_heading = "Estimation")]
    counts: Option<String>,
    /// Sampling weights
    #[arg(long, value_name = "COLUMN", help_heading = "Estimation")]
    weights: Option<String>,
    /// Chances of being observed that are known by design, used in place of a fitted model
    #[arg(long, value_name = "COLUMN", help_heading = "Estimation")]
    response_probability: Option<String>,
    /// Answer even when many incomplete rows have no complete row like them
    #[arg(long, help_heading = "Estimation")]
    extrapolate: bool,
    /// Treat every value after a first missed visit as missing, so that dropout methods apply
    #[arg(long, help_heading = "Estimation")]
    monotone: bool,
    /// The number of imputations for mi and impute; dr adds copies until it has enough [default: 20]
    #[arg(short = 'm', long, value_name = "N", help_heading = "Estimation")]
    imputations: Option<usize>,
    /// Impute a donor's own value, as mice's pmm does, with no allowance for the gap in predicted means
    #[arg(long, visible_alias = "pmm", help_heading = "Estimation")]
    matching: bool,
    /// Cross-check the standard errors with this many bootstrap samples
    #[arg(long, value_name = "N", help_heading = "Estimation")]
    bootstrap: Option<usize>,
    /// For everything random [default: 1]
    #[arg(long, value_name = "N", help_heading = "Estimation")]
    seed: Option<u64>,
    #[command(flatten)]
    reading: ReadFlags,
}

impl StudyFlags {
    pub fn overrides(&self) -> Result<Overrides> {
        Ok(Overrides {
            reading: self.reading.options()?,
            preset: self.preset,
            graph_reading: self.graph_reading,
            route: self.route,
            truncated: self.truncated,
            columns: (!self.columns.is_empty()).then(|| names(&self.columns)).transpose()?,
            counts: self.counts.clone(),
            weights: self.weights.clone(),
            response_probability: self.response_probability.clone(),
            methods: (!self.methods.is_empty()).then(|| self.methods.clone()),
            response_basis: self.response_basis.or(self.basis),
            outcome_basis: self.outcome_basis.or(self.basis),
            extrapolate: self.extrapolate,
            monotone: self.monotone,
            matching: self.matching,
            imputations: self.imputations,
            bootstrap: self.bootstrap,
            seed: self.seed,
            ..self.question.overrides()
        })
    }
}

/// The files and flags of a command that analyses one study.
#[derive(Args, Clone, Debug)]
pub struct StudyArguments {
    /// DATA [GRAPH], or a study file (.toml). - reads the data from standard input
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub flags: StudyFlags,
}

impl StudyArguments {
    pub fn open(&self) -> Result<Opened> {
        self.open_with(&SensitivityFlags::default())
    }

    pub fn open_with(&self, sensitivity: &SensitivityFlags) -> Result<Opened> {
        let overrides =
            Overrides { sensitivity: sensitivity.options()?, ..self.flags.overrides()? };
        study::open(&self.files, &overrides, &Job::default())
    }
}

#[derive(Args, Clone, Debug, Default, PartialEq)]
#[command(next_help_heading = "Sensitivity")]
pub struct SensitivityFlags {
    /// Shifts of the missing values, such as --delta=-2,0,2
    #[arg(long, value_name = "GRID", allow_hyphen_values = true)]
    delta: Option<String>,
    /// Log odds ratios of a value on its own missingness, such as --gamma=0,0.5
    #[arg(long, value_name = "GRID", allow_hyphen_values = true)]
    gamma: Option<String>,
    /// The value to tip at [default: 0 for a difference or a slope]
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    null: Option<f64>,
    /// The least and greatest value that the outcome can take, for the bounds
    #[arg(long, value_name = "LOW,HIGH", allow_hyphen_values = true)]
    range: Option<String>,
    /// The variable whose missing values depart [default: the outcome]
    #[arg(long, value_name = "COLUMN")]
    variable: Option<String>,
    /// Depart only in this group, or where this condition holds
    #[arg(long, value_name = "GROUP")]
    arm: Option<String>,
    /// The estimate to follow [default: the first difference or slope]
    #[arg(long, allow_hyphen_values = true)]
    term: Option<String>,
}

impl SensitivityFlags {
    pub fn options(&self) -> Result<SensitivityOptions> {
        let grid = |flag: &str, list: &Option<String>| {
            list.as_deref().map(|list| numbers(flag, list)).transpose()
        };
        let range = match grid("range", &self.range)?.as_deref() {
            None => None,
            Some(&[low, high]) => Some([low, high]),
            Some(_) => bail!("--range takes two numbers, such as --range 0,63"),
        };
        let Self { null, variable, arm, term, .. } = self.clone();
        Ok(SensitivityOptions {
            delta: grid("delta", &self.delta)?,
            gamma: grid("gamma", &self.gamma)?,
            null,
            range,
            variable,
            arm,
            term,
        })
    }
}

fn numbers(flag: &str, list: &str) -> Result<Vec<f64>> {
    let items = list.split(',').map(str::trim).filter(|item| !item.is_empty());
    items
        .map(|item| {
            item.parse().ok().with_context(|| format!("in --{flag}, {item} is not a number"))
        })
        .collect()
}
