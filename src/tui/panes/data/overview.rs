//! What the data pane knows beyond the cells. It takes passes over the table, so a worker makes it.

use anyhow::Result;

use crate::data::{self, Column, Monotone, Pattern, RowCounts, Summary, Values};
use crate::job::Job;
use crate::study::Study;

const HISTOGRAM_BINS: usize = 12;

pub(crate) struct ColumnOverview {
    pub summary: Summary,
    pub missing: f64,
    /// Rows in equal bins, or at each level.
    pub histogram: Vec<f64>,
}

/// With a column of counts, every number here counts people and not lines of the file.
pub(crate) struct Overview {
    pub rows: f64,
    /// One for each of the table's columns.
    pub columns: Vec<ColumnOverview>,
    /// The table's columns that are in the graph. `patterns` and `partial` count places in this.
    pub variables: Vec<String>,
    /// Those with gaps: the visits last and in time order, and the others by their gaps. Patterns that
    /// nest then show as a staircase.
    pub partial: Vec<usize>,
    pub patterns: Vec<Pattern>,
    pub monotone: Monotone,
}

impl Overview {
    pub(crate) fn of(study: &Study, job: &Job) -> Result<Self> {
        let table = study.table()?;
        let counts = study.population.counts.as_ref().and_then(|name| table.counts(name).ok());
        let people = RowCounts::of(counts);
        let mut columns = Vec::new();
        for column in table.columns() {
            job.check()?;
            let summary = column.summary(counts);
            let histogram = histogram(column, &summary, people);
            let missing = column.counted_missing(counts);
            columns.push(ColumnOverview { summary, missing, histogram });
        }
        let (variables, visits) = (study.graph.variable_names(), study.timeline());
        let chosen: Vec<&Column> = variables.iter().filter_map(|name| table.find(name)).collect();
        let has_gaps = |place: &usize| chosen[*place].counted_missing(counts) > 0.0;
        let mut partial: Vec<usize> = (0..chosen.len()).filter(has_gaps).collect();
        partial.sort_by_key(|&place| {
            (visits.iter().position(|it| it.name == chosen[place].name), chosen[place].missing())
        });
        Ok(Self {
            rows: (0..table.rows()).map(|row| people.at(row)).sum(),
            columns,
            variables: chosen.iter().map(|column| column.name.clone()).collect(),
            patterns: data::patterns(&chosen, counts),
            monotone: data::monotone(&visits, counts),
            partial,
        })
    }

    pub(crate) fn complete_rows(&self) -> f64 {
        self.patterns.iter().find(|it| it.missing.is_empty()).map_or(0.0, |it| it.rows)
    }

    /// `part` as a percentage of the rows. Only none is 0% and only all is 100%.
    pub(crate) fn percent(&self, part: f64) -> String {
        match 100.0 * part / self.rows {
            _ if part <= 0.0 => "0%".to_owned(),
            share if share < 1.0 => "<1%".to_owned(),
            share if share > 99.0 && part < self.rows => ">99%".to_owned(),
            share => format!("{share:.0}%"),
        }
    }
}

fn histogram(column: &Column, summary: &Summary, people: RowCounts) -> Vec<f64> {
    match (summary, &column.values) {
        (Summary::Numeric { min, max, .. }, Values::Numeric(values)) => {
            let mut bins = vec![0.0; HISTOGRAM_BINS];
            for (row, value) in values.iter().enumerate().filter(|(_, value)| !value.is_nan()) {
                let bin = ((value - min) / (max - min) * HISTOGRAM_BINS as f64) as usize;
                bins[bin.min(HISTOGRAM_BINS - 1)] += people.at(row);
            }
            bins
        }
        (Summary::Categorical(levels), _) => {
            levels.iter().take(HISTOGRAM_BINS).map(|(_, rows)| *rows).collect()
        }
        _ => Vec::new(),
    }
}
