//! The glossary: the terms that are on the screen, and then all the others.

mod prose;
mod terms;

use anyhow::{Result, bail};
use itertools::Itertools;

pub(crate) use self::prose::prose;
use self::terms::{TERMS, Term};
use super::Page;
use crate::text;
use crate::tui::State;
use crate::tui::paint::{Sheet, cells, theme};

/// On a narrower page each meaning goes below its term.
const NARROWEST_TABLE: usize = 70;

/// Leads with the terms that `wanted` names, or if it is empty with those of the last frame.
pub(crate) fn open(state: &mut State, wanted: &str) -> Result<()> {
    let (heading, first) = match text::unquoted(wanted) {
        "" => ("On the screen".to_owned(), mentioned_in(&state.on_screen)),
        wanted => (format!("For {wanted}"), named_by(wanted)?),
    };
    let rest = TERMS.iter().filter(|term| first.iter().all(|known| known.name != term.name));
    let rest = rest.sorted_by_key(|term| term.name.to_lowercase()).collect_vec();
    state.show(Page::new("Glossary", move |_, sheet| {
        section(sheet, &heading, &first);
        section(sheet, if first.is_empty() { "All terms" } else { "Other terms" }, &rest);
    }));
    Ok(())
}

pub(crate) fn names(_: &State) -> Vec<String> {
    TERMS.iter().map(|term| term.name.to_owned()).collect()
}

/// In the order of their first mention.
fn mentioned_in(text: &str) -> Vec<&'static Term> {
    let text = text.to_lowercase();
    let first_mention = |term: &'static Term| {
        Some((term.spellings().filter_map(|spelling| mention(&text, &spelling)).min()?, term))
    };
    TERMS.iter().filter_map(first_mention).sorted_by_key(|it| it.0).map(|it| it.1).collect()
}

/// Where `spelling`, or its plural, first stands in `text` other than inside a longer word.
fn mention(text: &str, spelling: &str) -> Option<usize> {
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(spelling).map(|(at, _)| at).find(|&at| {
        let after = &text[at + spelling.len()..];
        let after = after.strip_prefix('s').unwrap_or(after);
        let runs_in =
            spelling.starts_with(char::is_alphanumeric) && text[..at].ends_with(is_letter);
        let runs_on = spelling.ends_with(char::is_alphanumeric) && after.starts_with(is_letter);
        !runs_in && !runs_on
    })
}

/// The term spelt so, then those that `wanted` mentions, then those that it is a part of.
fn named_by(wanted: &str) -> Result<Vec<&'static Term>> {
    let lower = wanted.to_lowercase();
    let exact = TERMS.iter().filter(|term| term.spellings().contains(&lower));
    let partial = TERMS.iter().filter(|term| term.spellings().any(|it| it.contains(&lower)));
    let found = exact.chain(mentioned_in(wanted)).chain(partial);
    let found = found.unique_by(|term| term.name).collect_vec();
    if found.is_empty() {
        let nearest = text::suggestion(wanted, TERMS.iter().map(|term| term.name));
        bail!("the glossary has no term {wanted}{nearest}");
    }
    Ok(found)
}

fn section(sheet: &mut Sheet, heading: &str, terms: &[&Term]) {
    if terms.is_empty() {
        return;
    }
    sheet.heading(heading);
    let names = cells::widest(TERMS.iter().map(|term| term.name));
    for term in terms {
        if sheet.width < NARROWEST_TABLE {
            sheet.text(term.name, theme::STRONG);
            sheet.item("  ", theme::PLAIN, term.meaning, theme::PLAIN);
        } else {
            let lead = format!(" {}  ", cells::left(term.name, names));
            sheet.item(&lead, theme::STRONG, term.meaning, theme::PLAIN);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(text: &str) -> Vec<&str> {
        mentioned_in(text).iter().map(|term| term.name).collect()
    }

    #[test]
    fn a_term_counts_only_as_a_whole_word_or_its_plural() {
        assert_eq!(found("Primary problem: AIPW, colluders"), ["AIPW", "colluder"]);
        assert_eq!(found("a <-> R_b, year_2"), ["bidirected edge", "indicator"]);
    }

    #[test]
    fn every_spelling_leads_to_its_own_term_first() {
        for term in TERMS {
            for spelling in term.spellings() {
                assert_eq!(named_by(&spelling).unwrap()[0].name, term.name, "{spelling}");
            }
        }
    }
}
