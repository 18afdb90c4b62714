//! Completed copies of a study's data, in the long format of R's `mice`.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::Write;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::{Analysis, Data, Prepared, Study, disagreement, second_looks};
use crate::data::{Column, CsvWriter, Table, Values};
use crate::estimate::{Context, Memo, check_support};
use crate::identify::{Contradiction, Mechanism, Route};
use crate::impute::{Draw, ImputationReport, Imputer};
use crate::job::{Halt, Job};
use crate::notice::{FitReason, ModelLine, Notice, Reason, StudyNotice, StudyReason, require};
use crate::question::{Method, Population};
use crate::text;

const MOST_PEOPLE: f64 = 5e6;
const OWN_COLUMNS: [&str; 2] = [".imp", ".id"];

#[derive(derive_more::Debug)]
pub struct Imputed {
    table: Table,
    /// The table's rows that are in the population.
    rows: Vec<usize>,
    /// A column of counts, which is left out since each person has a row.
    counts: Option<String>,
    #[debug(skip)]
    imputer: Arc<Imputer>,
    draws: Vec<Draw>,
    /// Variables whose imputations are guesses, and are not written.
    unguided: Vec<String>,
    /// A line for each imputation model.
    pub model: Vec<ModelLine>,
    pub report: ImputationReport,
    /// Edges that the data call for, when they move the answer to the question.
    pub contradiction: Option<Contradiction>,
    pub warnings: Vec<Notice>,
}

/// Imputes the graph's variables under its mechanism, with a model that holds the terms of the
/// study's question. The inner error is why the graph or the data allow no valid imputations.
pub fn impute(study: &Study, job: &Job) -> Result<Result<Imputed, Reason>> {
    let prepared = study.prepare()?;
    let table = study.table()?;
    for name in OWN_COLUMNS {
        ensure!(
            table.find(name).is_none(),
            "the data already have a column named {name}, which the output needs for itself"
        );
    }
    study.require_no_fate()?;
    require!(study.options.response_probability.is_none(), StudyReason::ImputingWithKnownChances);
    let blanks = study.options.monotone
        && study.dropout_order().is_some_and(|(_, monotone)| !monotone.breaking_rows.is_empty());
    require!(!blanks, StudyReason::ImputingOverObserved);
    let Some(guide) = prepared.identification.target_law.route.as_ref().and_then(Route::guide)
    else {
        return Ok(Err(prepared.invalid_imputations().into()));
    };
    ensure!(
        prepared.frame.inputs().any(|input| input.column.missing() > 0),
        "no value of the graph's variables is missing, so there is nothing to impute"
    );
    let people = one_row_each(study)?;
    let (frame, own_memo) = (people.uncollapsed_frame()?, Memo::default());
    // The same rows get the same copies as `mi` has, and are imputed once.
    let is_same =
        study.population.counts.is_none() && frame.all().len() == prepared.frame.all().len();
    let context = if is_same {
        prepared.context(job)
    } else {
        Context { frame: &frame, memo: &own_memo, ..prepared.context(job) }
    };
    let drawn = unguided(&prepared, &guide, job).and_then(|unguided| {
        let imputer = context.imputer(&guide, prepared.estimand.as_ref())?;
        Ok((imputer.draws(study.options.imputations, job)?, imputer, unguided))
    });
    let (draws, imputer, (unguided, mut warnings)) = match Halt::split(drawn)? {
        Ok(drawn) => drawn,
        Err(reason) => return Ok(Err(reason)),
    };
    warnings.extend(imputer.warnings.iter().cloned());
    let mut report = imputer.report(&draws);
    report.distributions.retain(|it| !unguided.contains(&it.variable));
    let contradiction = match try_the_question(study, &prepared, job)? {
        Ok(contradiction) => contradiction,
        Err(reason) => return Ok(Err(reason)),
    };
    warnings.extend(super::cautions::about_the_input(study, &prepared)?);
    let is_left =
        |column: &&Column| column.missing() > 0 && study.graph.find(&column.name).is_none();
    let left = Vec::from_iter(table.columns().iter().filter(is_left).map(|it| it.name.clone()));
    warnings.extend((!left.is_empty()).then(|| StudyNotice::OutsideTheGraph(left).into()));
    Ok(Ok(Imputed {
        table: people.table()?.clone(),
        rows: frame.origins().map(|(row, _)| row).collect(),
        counts: study.population.counts.clone(),
        model: imputer.models.clone(),
        report,
        unguided,
        contradiction,
        imputer,
        draws,
        warnings,
    }))
}

/// Halts when one of the question's variables would be imputed where no observed value guides its model.
/// Gives the other variables that would, with a warning for each.
fn unguided(
    prepared: &Prepared,
    guide: &Mechanism,
    job: &Job,
) -> Result<(Vec<String>, Vec<Notice>), Halt> {
    let (score, mut names, mut warnings) = (prepared.score.as_ref(), Vec::new(), Vec::new());
    for name in &guide.partial {
        match check_support(guide, std::slice::from_ref(name), score, prepared.context(job)) {
            Ok(own) => warnings.extend(own),
            Err(Halt::Withheld(Reason::Fit(FitReason::Unsupported(rows))))
                if score.is_some_and(|it| !it.variables.contains(name)) =>
            {
                let (variable, rows) = (name.clone(), rows.into());
                warnings.push(StudyNotice::Unguided { variable, rows }.into());
                names.push(name.clone());
            }
            Err(halt) => return Err(halt),
        }
    }
    Ok((names, warnings))
}

/// What `mi` makes of the study's question. The inner error is that the copies would bias its answer.
fn try_the_question(
    study: &Study,
    prepared: &Prepared,
    job: &Job,
) -> Result<Result<Option<Contradiction>, Reason>> {
    let mut asking = study.clone();
    asking.options.methods = vec![Method::Mi];
    let mut analysis = Analysis::start(&asking, prepared);
    analysis.add_imputation(&asking, prepared, job)?;
    let Some((estimand, best)) = study.estimand.as_ref().zip(analysis.best().cloned()) else {
        return Ok(Ok(None));
    };
    disagreement::check(&asking, prepared, &mut analysis, job)?;
    if analysis.best().is_none() {
        return Ok(Err(StudyReason::BiasedImputations { question: estimand.to_string() }.into()));
    }
    // Under the recorded reading no edge changes an imputation, so none can move an analysis of them.
    if study.graph.is_recorded() {
        return Ok(Ok(None));
    }
    let route = prepared.guide().cloned().map(Route::Imputation);
    Ok(Ok(second_looks::contradiction_of(study, prepared, route.as_ref(), &best, job)?))
}

/// The study with each row repeated as often as its count says.
fn one_row_each(study: &Study) -> Result<Study> {
    let Some(name) = &study.population.counts else { return Ok(study.clone()) };
    let frame = study.uncollapsed_frame()?;
    ensure!(
        frame.people() <= MOST_PEOPLE,
        "the counts in {name} stand for more than {} people, too many to write a row for each",
        text::count(MOST_PEOPLE)
    );
    let mut rows = Vec::new();
    for (table_row, row) in frame.origins() {
        let count = frame.masses().count(row);
        ensure!(
            count.fract() == 0.0,
            "{name} has the count {count}, and fractions of a person cannot be imputed"
        );
        rows.extend(std::iter::repeat_n(table_row, count as usize));
    }
    let data = Data::from_table(study.table()?.take(&rows));
    let population = Population { counts: None, ..study.population.clone() };
    Ok(Study { data: Some(data), population, ..study.clone() })
}

impl Imputed {
    pub(crate) fn rows(&self) -> usize {
        self.rows.len()
    }

    /// The data as they are under `.imp` 0, then each completed copy; `.id` numbers the rows.
    pub fn write(&self, to: &mut dyn Write, job: &Job) -> Result<()> {
        let is_written = |column: &&Column| Some(&column.name) != self.counts.as_ref();
        let columns: Vec<&Column> = self.table.columns().iter().filter(is_written).collect();
        let mut csv = CsvWriter::for_data(to);
        csv.row(OWN_COLUMNS.into_iter().chain(columns.iter().map(|column| column.name.as_str())))?;
        // Most cells are the same in every copy, so their text is made once.
        let texts = |column: &&Column| {
            self.rows.iter().map(|&row| column.as_written(row).map(Cow::into_owned)).collect()
        };
        let texts: Vec<Vec<Option<String>>> = columns.iter().map(texts).collect();
        // An imputed code is spelt as the recorded one is.
        let spellings = |column: &&Column| match &column.values {
            Values::Numeric(values) if column.is_padded() && column.missing() > 0 => {
                self.rows.iter().zip(0..).map(|(&row, id)| (values[row].to_bits(), id)).collect()
            }
            _ => HashMap::new(),
        };
        let spellings: Vec<HashMap<u64, usize>> = columns.iter().map(spellings).collect();
        for (copy, draw) in std::iter::once(None).chain(self.draws.iter().map(Some)).enumerate() {
            job.advance("Writing", copy as u64, self.draws.len() as u64 + 1)?;
            let filled = draw.map(|draw| {
                self.imputer.filled(draw, |name, _| self.unguided.iter().all(|it| it != name))
            });
            let source =
                |column: &&Column| Some(&filled.as_ref()?.input(&column.name).ok()?.column);
            let sources: Vec<Option<&Column>> = columns.iter().map(source).collect();
            let has_person =
                |&unit: &usize| draw.is_none_or(|draw| self.imputer.people(draw, unit) > 0.0);
            let mut units = vec![0; self.rows.len()];
            for unit in self.imputer.units.all().indices().filter(has_person) {
                units[self.imputer.sources[unit] as usize] = unit;
            }
            let label = copy.to_string();
            for (id, unit) in units.into_iter().enumerate() {
                job.check()?;
                csv.text(&label)?;
                csv.text(&(id + 1).to_string())?;
                for ((texts, source), spellings) in texts.iter().zip(&sources).zip(&spellings) {
                    let donor = || match &source.as_ref()?.values {
                        Values::Numeric(values) => {
                            texts[*spellings.get(&values[unit].to_bits())?].as_ref()
                        }
                        Values::Categorical { .. } => None,
                    };
                    match (texts[id].as_ref().or_else(donor), source) {
                        (Some(text), _) => csv.value(text)?,
                        (None, Some(filled)) => csv.cell(filled, unit)?,
                        (None, None) => csv.missing()?,
                    }
                }
                csv.end_row()?;
            }
        }
        Ok(csv.finish()?)
    }
}
