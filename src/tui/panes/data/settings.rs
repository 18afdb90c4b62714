//! The menu that changes how one column is read.

use crate::data::{Column, ColumnOptions, FlawKind, Kind, Values};
use crate::text;
use crate::tui::command::{self, CommandLine};
use crate::tui::overlay::Menu;
use crate::tui::{State, edits};

pub fn menu(column: &Column) -> Menu {
    let name = &column.name;
    let about = match column.flaw() {
        Some(flaw) => format!("{}.", command::reworded(&flaw.reason.to_string())),
        None => {
            format!("{name} is read as {}, with {}.", column.type_name(), missing_cells(column))
        }
    };
    let mut menu = Menu::new(format!("Column {name}"), about);
    let mut offer = |label: String, change: Box<dyn FnOnce(&mut ColumnOptions) + Send>| {
        let name = name.clone();
        menu.entry(label.clone(), "", move |state| set(state, name, &label, change));
    };
    if let Some(FlawKind::DoubtfulCodes(codes) | FlawKind::StrayText(codes)) =
        column.flaw().map(|flaw| &flaw.kind)
    {
        let (missing, real) = (codes.clone(), codes.clone());
        offer(
            format!("Take {} as missing", text::list(codes)),
            Box::new(|options| options.missing.extend(missing)),
        );
        if matches!(column.flaw().map(|flaw| &flaw.kind), Some(FlawKind::DoubtfulCodes(_))) {
            offer(
                format!("Take {} as real", text::list(codes)),
                Box::new(|options| options.keep.extend(real)),
            );
        }
    }
    for (kind, type_name, words) in
        [(Kind::Numeric, "numeric", "numbers"), (Kind::Categorical, "categorical", "categories")]
    {
        if column.type_name() != type_name {
            offer(
                format!("Read it as {words}"),
                Box::new(move |options| options.kind = Some(kind)),
            );
        }
    }
    offer(
        "Forget its settings".to_owned(),
        Box::new(|options| *options = ColumnOptions::default()),
    );

    let quoted = if name.contains([',', '=']) { format!("\"{name}\"") } else { name.clone() };
    for (label, command) in
        [("Name more missing codes…", "missing"), ("Name codes that are real values…", "keep")]
    {
        let start = format!("{command} {quoted}=");
        menu.entry(label, "", move |state| {
            CommandLine::open(state, &start);
            Ok(())
        });
    }
    if let (Values::Categorical { levels, .. }, None) = (&column.values, column.flaw()) {
        let levels = reference_menu(name, levels);
        menu.entry("Choose the reference level…", "", move |state| {
            state.show(levels);
            Ok(())
        });
    }
    menu
}

fn reference_menu(name: &str, levels: &[String]) -> Menu {
    let mut menu = Menu::new(
        format!("Reference level of {name}"),
        "The other levels are compared with this one.",
    );
    for level in levels {
        let (name, level) = (name.to_owned(), level.clone());
        menu.entry(level.clone(), "", move |state| {
            set(state, name, &format!("Compare with {level}"), |options| {
                options.reference = Some(level.clone())
            })
        });
    }
    menu
}

fn set(
    state: &mut State,
    column: String,
    what: &str,
    change: impl FnOnce(&mut ColumnOptions),
) -> anyhow::Result<()> {
    edits::reading::change(state, format!("{column}: {}", edits::uncapitalised(what)), |options| {
        change(options.column_mut(&column));
        Ok(())
    })
}

/// "no missing values", or how many there are and how the file spelt them.
pub fn missing_cells(column: &Column) -> String {
    let spelling = |(text, cells): &(String, usize)| {
        format!("{} {}", text::count(*cells as f64), if text.is_empty() { "blank" } else { text })
    };
    let spellings: Vec<String> = column.missing_spellings().iter().map(spelling).collect();
    match column.missing() {
        0 => "no missing values".to_owned(),
        missing if spellings.is_empty() => text::counted(missing as f64, "missing value"),
        missing => {
            format!("{} ({})", text::counted(missing as f64, "missing value"), spellings.join(", "))
        }
    }
}
