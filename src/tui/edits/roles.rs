//! Giving a column its role: when the user asks to, and when the column looks like part of a design.

use anyhow::Result;

use super::{graph, reading, repairs, settings};
use crate::data::{Column, Values};
use crate::notice::{Likely, Suspicion};
use crate::study::Role;
use crate::text;
use crate::tui::State;
use crate::tui::overlay::{Menu, typing};

/// The roles that a setting of the same name gives, each with its key and what it means.
const GIVEN: [(char, Role, &str, &str); 5] = [
    ('c', Role::Cluster, "cluster", "Clusters: rows with one value were sampled together"),
    ('s', Role::Strata, "strata", "Strata: the sample was drawn within each value"),
    ('w', Role::Weights, "weights", "Sampling weights"),
    ('n', Role::Counts, "counts", "Counts: each row stands for so many people"),
    ('x', Role::Ignored, "ignore", "Ignored: leave it out"),
];

/// The first column that waits for its role.
pub(super) fn question(state: &State) -> Option<Menu> {
    let suspicion = state.study().open_questions().into_iter().next()?;
    let text = format!("{}. Every estimate depends on the answer.", suspicion.finding());
    let Suspicion { column, likely } = suspicion;
    let mut menu = Menu::new(format!("What is {column}?"), text);
    let likeliest = match likely {
        Likely::Groups { visit, .. } => {
            if let Some(visit) = visit {
                let label = format!("People, with a row for each {visit}: make one row of each");
                let subject = column.clone();
                menu = menu.answer('p', label, move |state| widen(state, subject, visit));
            }
            Role::Cluster
        }
        Likely::Strata => Role::Strata,
        Likely::Weights => Role::Weights,
        Likely::Counts => Role::Counts,
    };
    let menu = with_roles(menu, &column, |role| role == likeliest || role == Role::Ignored);
    Some(menu.answer('i', "Rows are independent people who each count once", |state| {
        settings::named(state, "independent", "on")?;
        repairs::ask(state);
        Ok(())
    }))
}

pub(crate) fn menu(state: &State, column: &Column) -> Menu {
    let (name, now) = (column.name.clone(), state.study().role(column));
    let mut menu = Menu::new(format!("Role of {name}"), format!("Its role is now: {now}."));
    if now == Role::Subject {
        return menu.answer('l', "Go back to the file's own rows", |state| {
            reading::change(state, "a row for each visit".to_owned(), |options| {
                (options.subject, options.visit) = (None, None);
                Ok(())
            })
        });
    } else if now != Role::Variable {
        let column = column.clone();
        menu = menu.answer('v', "A variable", move |state| make_variable(state, &column));
    }
    let is_numeric = matches!(column.values, Values::Numeric(_));
    let suits =
        |role| role != now && (is_numeric || ![Role::Weights, Role::Counts].contains(&role));
    menu = with_roles(menu, &name, suits);
    if state.study().reading().visit.is_some() {
        return menu;
    }
    menu.answer('p', "People, with a row for each visit…", move |state| {
        let text = "Each column that varies within a person becomes one for each visit.";
        let mut visits = Menu::new("Which column says which visit a row is?", text);
        for other in state.study().table()?.columns().iter().filter(|other| other.name != name) {
            let (subject, visit) = (name.clone(), other.name.clone());
            visits.entry(&other.name, "", move |state| widen(state, subject, visit));
        }
        state.show(visits);
        Ok(())
    })
}

/// Offers each variable of the graph that the question does not need, those that are `blamed` first.
pub(super) fn leaving_out(state: &State, blamed: &[String]) -> Option<Menu> {
    let mut names = state.graph().variable_names();
    names.retain(|name| !state.study().asks_about(name));
    names.sort_by_key(|name| !blamed.contains(name));
    let text = "Assumes that it has no bearing on which values are missing.";
    let mut menu = Menu::new("Leave a column out", text);
    for name in names {
        menu.entry(name.clone(), "", move |state| assign(state, &name, "ignore"));
    }
    menu.entry("Several…", "", typing("ignore ".to_owned()));
    state.table().map(|_| menu)
}

fn with_roles(menu: Menu, column: &str, is_offered: impl Fn(Role) -> bool) -> Menu {
    let offered = GIVEN.into_iter().filter(|(_, role, ..)| is_offered(*role));
    offered.fold(menu, |menu, (key, _, setting, label)| {
        let column = column.to_owned();
        menu.answer(key, label, move |state| assign(state, &column, setting))
    })
}

pub(super) fn assign(state: &mut State, column: &str, setting: &str) -> Result<()> {
    settings::named(state, setting, &text::quoted_name(column))?;
    repairs::ask(state);
    Ok(())
}

fn widen(state: &mut State, subject: String, visit: String) -> Result<()> {
    reading::change(state, format!("a row for each {subject}"), |options| {
        (options.subject, options.visit) = (Some(subject), Some(visit));
        Ok(())
    })
}

fn make_variable(state: &mut State, column: &Column) -> Result<()> {
    state.edit(|study| {
        study.forget_role(column);
        match study.graph.find(&column.name) {
            Some(_) => Ok(format!("made {} an ordinary variable", column.name)),
            None => graph::add_column(study, &column.name),
        }
    })
}
