//! The data pane: rows, column summaries or patterns, with a cursor on one column.

mod columns;
mod overview;
mod patterns;
mod rows;
mod settings;

use anyhow::Result;
use ratatui::layout::Rect;
use ratatui::style::Style;

pub(crate) use self::overview::Overview;
pub(crate) use self::patterns::dropout_sentence;
pub(crate) use self::settings::menu as column_menu;
use super::Pane;
use crate::choice::choices;
use crate::data::{Column, Source, Table};
use crate::report::blocks::{Medium, Tone};
use crate::report::wording::Worded;
use crate::study::Role;
use crate::text;
use crate::tui::paint::VOICE;
use crate::tui::paint::{Canvas, Scroll, Sheet, cells, theme};
use crate::tui::{Action, Lane, Motion, State, edits, files};

choices! {
    #[derive(Default)]
    View, "a view of the data":
    #[default]
    Rows = "rows",
    Columns = "columns",
    Patterns = "patterns",
}

#[derive(Default)]
pub(crate) struct DataPane {
    pub(super) view: View,
    column: usize,
    rows: Scroll,
    columns: Scroll,
    rows_of_columns: Scroll,
    patterns: Scroll,
    pattern_columns: Scroll,
}

impl DataPane {
    pub(super) fn cursor(&self, table: &Table) -> usize {
        self.column.min(table.columns().len().saturating_sub(1))
    }

    pub(crate) fn go_to(&mut self, column: usize) {
        self.column = column;
    }

    fn shift(&mut self, motion: Motion, columns: usize) {
        let column = self.column.min(columns.saturating_sub(1));
        match self.view {
            View::Rows => {
                self.column = motion.column_from(column, self.columns.page(), columns);
                self.rows.by(motion.rows(self.rows.page()));
            }
            View::Columns => {
                self.column = motion.row_from(column, self.rows_of_columns.page(), columns)
            }
            View::Patterns => {
                self.patterns.by(motion.rows(self.patterns.page()));
                self.pattern_columns.by(motion.columns(self.pattern_columns.page()));
            }
        }
    }
}

pub(crate) const DROPOUT_OFFER: &str =
    "The data look like dropout: :preset dropout lets leaving depend on earlier visits.";

impl State {
    /// The data are monotone, and the graph does not yet let a visit bear on leaving.
    pub(crate) fn wants_dropout_preset(&self) -> bool {
        let graph = self.graph();
        let is_monotone =
            self.overview.as_ref().is_some_and(|overview| overview.monotone.is_dropout());
        is_monotone
            && !graph.indicators().iter().any(|id| graph.drawn().parents(id).meets(graph.partial()))
    }

    /// The data's file name without its folders.
    pub(crate) fn data_name(&self) -> String {
        match self.table().map(|table| table.source().name.as_str()) {
            Some("") => "simulated".to_owned(),
            name => files::short_name(name.unwrap_or_default().as_ref()),
        }
    }
}

pub(crate) fn act(state: &mut State, action: Action) -> Result<()> {
    let Some(table) = state.table() else { return Ok(()) };
    let columns = table.columns().len();
    let Some(column) = table.columns().get(state.data_pane.cursor(table)).cloned() else {
        return Ok(());
    };
    let pane = &mut state.data_pane;
    match action {
        Action::Move(motion) => pane.shift(motion, columns),
        Action::ClickColumn(place) => pane.column = place,
        Action::NextDataView => pane.view = View::ALL[(pane.view as usize + 1) % View::ALL.len()],
        // The patterns show no cursor, so there is no column to act on.
        _ if pane.view == View::Patterns => {
            state.say("Press v to see the columns, and choose one there.")
        }
        Action::Target => return edits::settings::named(state, "mean", &column.name),
        Action::Group => {
            let grouped = state.estimand().and_then(|estimand| estimand.by()) == Some(&column.name);
            return edits::settings::named(state, "by", if grouped { "" } else { &column.name });
        }
        Action::ToggleColumn => return edits::graph::toggle_column(state, &column.name),
        Action::ColumnSettings => state.show(settings::menu(&column)),
        _ => {}
    }
    Ok(())
}

pub(crate) fn title(state: &State) -> String {
    let Some(table) = state.table() else { return "Data".to_owned() };
    let view = ["Data", "Columns", "Patterns"][state.data_pane.view as usize];
    format!("{view}: {}, {}", state.data_name(), text::counted(table.rows() as f64, "row"))
}

pub(crate) fn draw(state: &State, canvas: &mut Canvas, area: Rect) {
    let Some(table) = state.table() else {
        let mut sheet = Sheet::new(area.width);
        sheet.aside(match state.tasks.busy(Lane::Load) {
            true => "Opening…",
            false => "No data. Verdicts need none; o opens a file to estimate from.",
        });
        return canvas.lines(area, &sheet.lines);
    };
    match (state.data_pane.view, &state.overview) {
        (View::Rows, _) => rows::draw(state, table, canvas, area),
        (View::Columns, Some(overview)) => columns::draw(state, table, overview, canvas, area),
        (View::Patterns, Some(overview)) => patterns::draw(state, overview, canvas, area),
        (_, None) => drop(canvas.put(area, 0, 0, "Counting…", theme::FAINT)),
    }
    if let (View::Rows, Some(overview)) = (state.data_pane.view, &state.overview)
        && !overview.patterns.is_empty()
    {
        let note = format!(" {} ", completeness(overview));
        canvas.put_right(Rect { y: area.bottom(), height: 1, ..area }, 0, &note, theme::FAINT);
    }
}

fn completeness(overview: &Overview) -> String {
    let patterns = text::counted(overview.patterns.len() as f64, "pattern");
    format!("{}, {patterns}", text::counted(overview.complete_rows(), "complete row"))
}

pub(crate) fn hint(state: &State, sheet: &mut Sheet) {
    let (Some(table), Some(overview)) = (state.table(), &state.overview) else { return };
    if state.data_pane.view == View::Patterns {
        let dropout = dropout_sentence(state);
        let legend =
            completeness(overview) + ". Each line is the rows that miss the same variables.";
        return sheet.paragraph(dropout.unwrap_or(legend));
    }
    let place = state.data_pane.cursor(table);
    let (Some(column), Some(about)) = (table.columns().get(place), overview.columns.get(place))
    else {
        return;
    };
    if let Some(flaw) = column.flaw().filter(|_| state.study().given_role(column).is_none()) {
        let words = flaw.words(VOICE) + ". Press c for its settings.";
        return sheet.text(&words, theme::CAUTION);
    }
    let missing = format!("{} missing", text::count(about.missing));
    let facts = format!("{}, {missing}, {}", kind(state, column), part_in_study(state, column));
    let name = cells::clip(&column.name, 30) + ": ";
    sheet.row([(name, theme::STRONG), (facts, theme::PLAIN)]);
    sheet.text(&cells::clip(&columns::values(column, &about.summary), sheet.width), theme::FAINT);
}

/// The page that says how the file was read.
pub(crate) fn describe(state: &State, sheet: &mut Sheet) {
    let Some(table) = state.table() else { return sheet.paragraph("No data are open.") };
    let Source { name, format, notes, .. } = table.source();
    let rows = text::counted(table.rows() as f64, "row");
    let columns = text::counted(table.columns().len() as f64, "column");
    sheet.paragraph(format!("{name}: {rows} and {columns}, read as {format}."));
    notes.iter().for_each(|note| sheet.point(note.words(VOICE)));
    let Some(overview) = &state.overview else { return };
    sheet.list("", Tone::Plain, dropout_sentence(state));
    sheet.heading("Columns");
    for (column, about) in table.columns().iter().zip(&overview.columns) {
        let (missing, values) =
            (settings::missing_cells(column), columns::values(column, &about.summary));
        let facts = format!("{}; {missing}; {values}", kind(state, column));
        sheet.item(&(cells::left(&column.name, 16) + " "), theme::STRONG, &facts, theme::PLAIN);
    }
}

fn is_target(state: &State, column: &Column) -> bool {
    state.estimand().is_some_and(|estimand| estimand.outcomes().contains(&column.name))
}

/// Its role, or for a variable its type.
fn kind(state: &State, column: &Column) -> String {
    match state.study().role(column) {
        Role::Variable => column.type_name().to_owned(),
        role => role.to_string(),
    }
}

fn part_in_study(state: &State, column: &Column) -> &'static str {
    match state.estimand() {
        _ if state.graph().find(&column.name).is_none() => "not in the graph",
        _ if is_target(state, column) => "the target",
        Some(estimand) if estimand.by() == Some(&column.name) => "the groups",
        Some(estimand) if estimand.columns().contains(&column.name) => "a predictor",
        _ => "in the graph",
    }
}

/// `*target`, `(not in the graph)`, `name: role` or the plain name.
fn heading(state: &State, column: &Column) -> String {
    match &column.name {
        name if let Some(role) = state.study().given_role(column) => format!("{name}: {role}"),
        name if state.graph().find(name).is_none() => format!("({name})"),
        name if is_target(state, column) => format!("*{name}"),
        name => name.clone(),
    }
}

fn heading_style(state: &State, table: &Table, place: usize) -> Style {
    match state.graph().find(&table.columns()[place].name) {
        _ if state.focus == Pane::Data && place == state.data_pane.cursor(table) => theme::CURSOR,
        Some(_) => theme::STRONG,
        None => theme::FAINT,
    }
}
