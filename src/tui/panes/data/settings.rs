//! The menu that changes how one column is read.

use crate::data::{Column, ColumnOptions, Kind, Values};
use crate::notice::Defect;
use crate::report::describe;
use crate::report::wording::Worded;
use crate::text;
use crate::tui::overlay::{Menu, running, typing};
use crate::tui::paint::VOICE;
use crate::tui::{State, edits};

pub(crate) fn menu(column: &Column) -> Menu {
    let name = &column.name_in_file().to_owned();
    let about = match column.flaw() {
        Some(flaw) => format!("{}.", flaw.words(VOICE)),
        None => {
            format!("{name} is read as {}, with {}.", column.type_name(), missing_cells(column))
        }
    };
    let mut menu = Menu::new(format!("Column {name}"), about);
    let mut offer = |label: String, change: Box<dyn FnOnce(&mut ColumnOptions) + Send>| {
        let name = name.clone();
        menu.entry(label.clone(), "", move |state| set(state, name, &label, change));
    };
    if let Some(flaw) = column.flaw().filter(|flaw| !flaw.suspects().is_empty()) {
        let (missing, real, codes) =
            (flaw.suspects().to_vec(), flaw.suspects().to_vec(), text::list(flaw.suspects()));
        offer(format!("Take {codes} as missing"), Box::new(|it| it.missing.extend(missing)));
        if matches!(flaw.defect, Defect::DoubtfulCodes { .. }) {
            offer(format!("Take {codes} as real"), Box::new(|it| it.keep.extend(real)));
        }
    }
    let is_numeric = column.flaw().is_none().then_some(matches!(column.values, Values::Numeric(_)));
    for (kind, words) in [(Kind::Numeric, "numbers"), (Kind::Categorical, "categories")] {
        if is_numeric != Some(kind == Kind::Numeric) {
            offer(format!("Read it as {words}"), Box::new(move |it| it.kind = Some(kind)));
        }
    }
    offer("Forget its settings".to_owned(), Box::new(|it| *it = ColumnOptions::default()));

    if column.flaw().is_some_and(|flaw| matches!(flaw.defect, Defect::SasZeros { .. })) {
        menu.entry("Read it as 0, in every column", "", running("sas-zeros yes"));
    }
    let quoted = if name.contains([',', '=']) { format!("\"{name}\"") } else { name.clone() };
    for (label, command) in
        [("Name more missing codes…", "missing"), ("Name codes that are real values…", "keep")]
    {
        let start = format!("{command} {quoted}=");
        menu.entry(label, "", typing(start));
    }
    if let (Values::Categorical { levels, .. }, None) = (&column.values, column.flaw()) {
        let levels = reference_menu(name, levels);
        menu.entry("Choose the reference level…", "", move |state| {
            state.show(levels);
            Ok(())
        });
    }
    let column = column.clone();
    menu.answer('r', "Change its role…", move |state| {
        state.show(edits::roles::menu(state, &column));
        Ok(())
    })
}

fn reference_menu(name: &str, levels: &[String]) -> Menu {
    let text = "The other levels are compared with this one.";
    let mut menu = Menu::new(format!("Reference level of {name}"), text);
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
pub(crate) fn missing_cells(column: &Column) -> String {
    match (text::counted(column.missing() as f64, "missing value"), column.missing_spellings()) {
        _ if column.missing() == 0 => "no missing values".to_owned(),
        (missing, []) => missing,
        (missing, spellings) => format!("{missing}, written as {}", describe::spellings(spellings)),
    }
}
