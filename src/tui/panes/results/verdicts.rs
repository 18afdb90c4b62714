//! The verdicts, which take one line while they agree, and what they assume or why one fails.

use ratatui::style::Style;

use super::assumption;
use crate::identify::Verdict;
use crate::report::blocks::Medium;
use crate::report::wording::Worded;
use crate::report::{headline, verdicts};
use crate::study::Analysis;
use crate::text;
use crate::tui::State;
use crate::tui::paint::VOICE;
use crate::tui::paint::{Sheet, cells, theme};

/// Further from its subject than this, a verdict no longer seems to belong to it.
const WIDEST: usize = 72;
/// In a pane narrower than this and short too, the assumption is only named.
const NARROW: usize = 50;

fn style(verdict: Verdict) -> Style {
    theme::STRONG.patch(theme::of(verdicts::tone(verdict)))
}

/// "Mean of y by arm where age<=69".
pub(crate) fn question(state: &State) -> Option<String> {
    Some(text::capitalised(&headline::question(state.study())?))
}

/// "Regression of y where age<=69", since the table under it names the predictors.
fn without_predictors(state: &State) -> Option<String> {
    let outcome = state.estimand()?.formula()?.outcome.label();
    Some(format!("Regression of {outcome}{}", headline::population(state.study())))
}

fn worded(verdict: Verdict) -> (&'static str, Style) {
    (verdict.words(), style(verdict))
}

fn line(sheet: &mut Sheet, subject: &str, subject_style: Style, (words, style): (&str, Style)) {
    let words = words.to_uppercase();
    let room = sheet.width.min(WIDEST).saturating_sub(words.len() + 1);
    for (place, part) in text::wrap(subject, room).into_iter().enumerate() {
        let words = if place == 0 { words.clone() } else { String::new() };
        sheet.row([(cells::left(&part, room) + " ", subject_style), (words, style)]);
    }
}

pub(super) fn is_identified(state: &State) -> bool {
    state.verdicts.estimand.as_ref().is_some_and(|answer| answer.verdict.is_identified())
}

/// Whether two worlds stand behind the first verdict that fails.
fn is_refuted(state: &State) -> bool {
    let all = &state.verdicts;
    let laws = [all.target_law.verdict, all.full_law.verdict];
    let mut verdicts = all.estimand.iter().map(|answer| answer.verdict).chain(laws);
    verdicts.find(|verdict| !verdict.is_identified()) == Some(Verdict::NotIdentified)
}

/// The question with its verdict; with no question, the laws with theirs.
pub(super) fn lead(state: &State, sheet: &mut Sheet, is_short: bool) {
    let Some((question, answer)) = question(state).zip(state.verdicts.estimand.as_ref()) else {
        return laws(state, None, sheet);
    };
    let is_contradicted = state.estimates.fresh().is_some_and(|it| it.contradiction().is_some());
    let contradicted = ("contradicted", style(Verdict::Undetermined));
    let words =
        if is_contradicted { contradicted } else { (answer.words(), style(answer.verdict)) };
    let room = sheet.width.min(WIDEST).saturating_sub(words.0.len() + 1);
    let is_long = is_short && text::wrap(&question, room).len() > 2;
    let question = without_predictors(state).filter(|_| is_long).unwrap_or(question);
    line(sheet, &question, theme::STRONG, words);
    // With no number to lead with, the other verdicts come before the reasons, which can be long.
    match &answer.with_assumption {
        Some(route) => {
            let named = route.witnesses.named();
            sheet.text(&format!("But with an added assumption, by {named}:"), theme::CAUTION);
        }
        // Confounding is no verdict on the missing values, so theirs is given even if it reads the same.
        None if answer.confounding().is_some() => laws(state, None, sheet),
        None if !answer.verdict.is_identified() => laws(state, Some(answer.verdict), sheet),
        None => {}
    }
}

/// Those whose verdict is not the one already `given`.
fn laws(state: &State, given: Option<Verdict>, sheet: &mut Sheet) {
    let (full, target) = (state.verdicts.full_law.verdict, state.verdicts.target_law.verdict);
    let laws = match full == target {
        // The full law holds the target law.
        true if full.is_identified() => vec![("Full law", full)],
        true => vec![("Target and full law", full)],
        false => vec![("Target law", target), ("Full law", full)],
    };
    for (name, verdict) in laws.into_iter().filter(|law| Some(law.1) != given) {
        line(sheet, name, theme::PLAIN, worded(verdict));
    }
}

/// What the verdict assumes, or why it fails and what to do; and whatever disagrees with it.
pub(super) fn grounds(state: &State, sheet: &mut Sheet, is_short: bool) {
    let verdicts = &state.verdicts;
    let (full, target) = (&verdicts.full_law, &verdicts.target_law);
    assumption::confounders(state, is_short).into_iter().for_each(|it| sheet.paragraph(it));
    if let Some(route) = verdicts.estimand.as_ref().and_then(|it| it.with_assumption.as_ref()) {
        sheet.paragraph(route.witnesses.assumption());
        if is_refuted(state) && !is_short {
            sheet.text("Press W to see why the graph alone is not enough.", theme::FAINT);
        }
        return;
    }
    let failing = match &verdicts.estimand {
        Some(answer) if !answer.verdict.is_identified() => Some(answer.why.words(VOICE)),
        Some(_) => None,
        None if !target.verdict.is_identified() => Some(target.why.words(VOICE)),
        None => Some(full.why.words(VOICE)).filter(|_| !full.verdict.is_identified()),
    };
    match failing {
        Some(sentence) => {
            let is_confounded =
                verdicts.estimand.as_ref().is_some_and(|it| it.confounding().is_some());
            let is_asked = state.table().is_some() && state.estimand().is_some() && !is_confounded;
            if is_asked {
                sheet.text("No adjusted estimate can be given.", theme::STRONG);
            }
            sheet.paragraph(sentence);
            if is_asked {
                sheet.text("Press S to see how much it matters.", theme::ACCENT);
            }
            if is_refuted(state) && !is_confounded {
                sheet.text("Press W to see two worlds that disagree.", theme::ACCENT);
            }
            sheet.text("Press r for ways out, or f for why.", theme::FAINT);
        }
        None if state.estimates.problem.is_some() => {}
        None => sheet.paragraph(assumption::sentence(state, is_short && sheet.width < NARROW)),
    }
    if let Some(contradiction) = state.estimates.fresh().and_then(Analysis::contradiction) {
        sheet.item("! ", theme::ALARM, &contradiction.sentence(), theme::BAD);
    }
    match &verdicts.estimand {
        Some(answer) if answer.verdict.is_identified() => laws(state, Some(answer.verdict), sheet),
        Some(_) => {}
        None if state.estimand().is_some() => {}
        None => {
            sheet.gap();
            let how = state
                .table()
                .map_or("Type :mean and a variable", |_| "Press t on a column in the data pane");
            sheet.text(&format!("{how} to ask a question."), theme::FAINT);
        }
    }
}
