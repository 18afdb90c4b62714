//! The odds ratios of being missing, as a table for each indicator or set of indicators.

use itertools::Itertools;

use crate::estimate::OddsRatio;
use crate::notice::Remark;
use crate::report::blocks::Medium;
use crate::report::{grouped, odds_ratios};
use crate::study::Analysis;
use crate::text;
use crate::tui::State;
use crate::tui::paint::{Sheet, theme};

/// With more ratios than this, the results pane gives only the ones that matter most.
const MANY_ROWS: usize = 14;
const BRIEF_ROWS: usize = 4;

/// All of a few ratios. Of many, the clearest for the outcome and for the indicator that the
/// graph's cursor is on, where the cursor's own leads.
pub(super) fn write(state: &State, analysis: &Analysis, sheet: &mut Sheet) {
    if analysis.odds_ratios.len() <= MANY_ROWS {
        return tables(analysis).iter().for_each(|it| it.write(state, analysis, sheet));
    }
    let graph = state.graph();
    let cursor =
        state.graph_pane.cursor(graph).map(|(row, column)| [row, column].map(|id| graph.name(id)));
    let [cause, indicator] = cursor.unwrap_or_default();
    let outcomes = state.estimand().map(|it| it.outcomes()).unwrap_or_default();
    let own = outcomes.iter().find_map(|name| graph.indicator_of(graph.find(name)?));
    let wanted = own.map(|id| graph.name(id)).into_iter().chain([indicator]).unique();
    let mut chosen = wanted
        .filter_map(|name| terms(analysis).find(|it| it[0].indicators == [name]))
        .collect_vec();
    if chosen.is_empty() {
        chosen.extend(terms(analysis).next());
    }
    for term in chosen {
        let is_at_cursor = |ratio: &OddsRatio| {
            ratio.indicators == [indicator] && ratio.variables.iter().any(|name| name == cause)
        };
        let mut table = OddsTable { unrecorded: Vec::new(), ..OddsTable::of(term) };
        table.rows.sort_by(|a, b| {
            is_at_cursor(b).cmp(&is_at_cursor(a)).then(b.clarity().total_cmp(&a.clarity()))
        });
        table.rows.truncate(BRIEF_ROWS);
        table.write(state, analysis, sheet);
    }
    let total =
        tables(analysis).iter().map(|it| it.rows.len() * (1 + it.twins.len())).sum::<usize>();
    sheet.aside(format!("These are the clearest; T lists all {total}."));
}

/// Every ratio. Indicators that have the very same ratios, as when they go missing together, share a table.
pub(crate) fn tables(analysis: &Analysis) -> Vec<OddsTable<'_>> {
    let keyed = terms(analysis).map(OddsTable::of).map(|table| {
        let rows = table.rows.iter().map(|it| (&it.term, it.logarithms, &it.note)).collect_vec();
        ((table.first.in_estimate, rows), table)
    });
    let merged = |(_, alike): (_, Vec<_>)| {
        let mut alike = Vec::<OddsTable>::into_iter(alike);
        let first = alike.next()?;
        Some(OddsTable { twins: alike.map(|it| it.first).collect(), ..first })
    };
    grouped(keyed).into_iter().filter_map(merged).collect()
}

fn terms(analysis: &Analysis) -> impl Iterator<Item = &[OddsRatio]> {
    analysis.odds_ratios.chunk_by(|a, b| a.indicators == b.indicators)
}

pub(crate) struct OddsTable<'a> {
    first: &'a OddsRatio,
    rows: Vec<&'a OddsRatio>,
    /// Causes that have no ratio, since they are missing whenever this variable is.
    unrecorded: Vec<&'a OddsRatio>,
    /// A ratio of each other table that this stands for.
    twins: Vec<&'a OddsRatio>,
}

impl<'a> OddsTable<'a> {
    fn of(term: &'a [OddsRatio]) -> Self {
        let (unrecorded, rows) = term.iter().partition(|ratio| {
            let mut remarks = ratio.note.iter().flat_map(|note| &note.remarks);
            remarks.any(|remark| matches!(remark, Remark::NotRecorded(_)))
        });
        Self { first: &term[0], rows, unrecorded, twins: Vec::new() }
    }

    pub(crate) fn write(&self, state: &State, analysis: &Analysis, sheet: &mut Sheet) {
        let name = variables(state, self.first);
        let title = format!("Odds of missing {name}");
        match self.rows.is_empty() {
            true => sheet.heading(&title),
            false => {
                sheet.table(odds_ratios::table::<Sheet>(self.rows.clone()).headed(Some(&title)))
            }
        }
        let mut note = |words: &str| sheet.item("  ", theme::FAINT, words, theme::FAINT);
        if !self.unrecorded.is_empty() {
            let causes = text::list(self.unrecorded.iter().map(|it| &it.term));
            note(&format!("Not recorded where {name} is missing: {causes}."));
        }
        if !self.twins.is_empty() {
            let twins = text::list(self.twins.iter().map(|it| variables(state, it)));
            note(&format!("The ratios are the same for {twins}."));
        }
        if !self.first.in_estimate && analysis.best().is_some() {
            note("The estimate does not rest on these.");
        }
    }
}

/// Not the indicators, since R_x = 1 means recorded while these are odds of being missing.
fn variables(state: &State, ratio: &OddsRatio) -> String {
    let graph = state.graph();
    let variable = |name: &String| {
        let variable = graph.find(name).and_then(|id| graph.variable_of(id));
        variable.map_or(name.clone(), |id| graph.name(id).to_owned())
    };
    ratio.indicators.iter().map(variable).join(" × ")
}
