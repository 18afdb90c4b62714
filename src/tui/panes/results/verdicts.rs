//! The three verdicts, and in one sentence what they assume or why one fails.

use ratatui::style::Style;

use crate::identify::{Class, Verdict};
use crate::report::wording::Worded;
use crate::study::Analysis;
use crate::tui::command::VOICE;
use crate::tui::paint::{Sheet, cells, theme};
use crate::tui::panes::data::DROPOUT_OFFER;
use crate::tui::{State, command};

const WIDEST: usize = 56;

pub fn style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Identified => theme::GOOD,
        Verdict::NotIdentified => theme::ALARM,
        Verdict::Undetermined => theme::CAUTION.patch(theme::STRONG),
    }
}

/// "Mean of y by arm where age<=69".
pub fn question(state: &State) -> Option<String> {
    let mut question = state.estimand()?.to_string();
    if let Some(first) = question.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    question
        .extend(state.study().population.filter.as_ref().map(|filter| format!(" where {filter}")));
    Some(question)
}

fn worded(verdict: Verdict) -> (&'static str, Style) {
    (verdict.words(), style(verdict))
}

fn line(sheet: &mut Sheet, subject: &str, subject_style: Style, (words, style): (&str, Style)) {
    let words = words.to_uppercase();
    let room = sheet.width.min(WIDEST).saturating_sub(words.len() + 1);
    for (place, part) in cells::wrap(subject, room).into_iter().enumerate() {
        let words = if place == 0 { words.clone() } else { String::new() };
        sheet.row([(cells::left(&part, room) + " ", subject_style), (words, style)]);
    }
}

pub fn write(state: &State, sheet: &mut Sheet, is_short: bool) {
    let verdicts = &state.verdicts;
    let (full, target) = (&verdicts.full_law, &verdicts.target_law);
    if let Some((question, answer)) = question(state).zip(verdicts.estimand.as_ref()) {
        let is_contradicted =
            state.estimates.fresh().is_some_and(|it| it.contradiction().is_some());
        let words = if is_contradicted {
            ("contradicted", style(Verdict::Undetermined))
        } else {
            worded(answer.verdict)
        };
        let room = sheet.width.min(WIDEST).saturating_sub(words.0.len() + 1);
        let is_long = is_short && cells::wrap(&question, room).len() > 2;
        line(
            sheet,
            &if is_long { cells::clip(&question, room) } else { question },
            theme::STRONG,
            words,
        );
    }
    // The full law holds the target law.
    if !(is_short && full.verdict.is_identified()) {
        line(sheet, "Target law", theme::PLAIN, worded(target.verdict));
    }
    line(sheet, "Full law", theme::PLAIN, worded(full.verdict));

    let failing = match &verdicts.estimand {
        Some(answer) if !answer.verdict.is_identified() => Some(answer.why.words(VOICE)),
        Some(_) => None,
        None if !target.verdict.is_identified() => Some(target.why.words(VOICE)),
        None => Some(full.why.words(VOICE)).filter(|_| !full.verdict.is_identified()),
    };
    match failing {
        Some(sentence) => {
            sheet.text(&command::reworded(&sentence), theme::PLAIN);
            if state.table().is_some() && state.estimand().is_some() {
                sheet.text("Press S to see how much it matters.", theme::ACCENT);
            }
            sheet.text("Press r for ways out, or f for why.", theme::FAINT);
        }
        None if state.estimates.problem.is_some() => {}
        None => sheet.text(&assumption(state, sheet.width), theme::FAINT),
    }
    if let Some(contradiction) = state.estimates.fresh().and_then(Analysis::contradiction) {
        sheet.item("! ", theme::ALARM, &contradiction.sentence(), theme::BAD);
    }
    if state.estimand().is_none() {
        sheet.gap();
        let how = if state.table().is_some() {
            "Press t on a column in the data pane"
        } else {
            "Type :mean and a variable"
        };
        sheet.text(&format!("{how} to ask a question."), theme::FAINT);
    }
}

/// Short enough to stay on screen at 80x24. The evidence page has the full sentences.
fn assumption(state: &State, width: usize) -> String {
    let (verdicts, graph) = (&state.verdicts, state.graph());
    let class = &verdicts.class;
    match (class.class, &class.because) {
        _ if graph.partial().is_empty() => "Nothing in the graph is missing.".to_owned(),
        _ if state.uses_dropout() && !graph.is_recorded() && !verdicts.full_law.verdict.is_identified() => {
            "The colluder is harmless here: whoever has left stays gone, so the earlier visits of those at risk are known."
                .to_owned()
        }
        (Class::Mcar, _) => "Assumes MCAR: missing by pure chance.".to_owned(),
        (Class::Mar, _) if graph.is_recorded() && width < WIDEST => "Assumes MAR, on recorded values.".to_owned(),
(Class::Mar, _) if width < WIDEST => "Assumes MAR: missing at random.".to_owned(),
 (Class::Mar, _) => "Assumes MAR: only recorded values drive what is missing.".to_owned(),
        (Class::Mnar, Some(because)) => format!("Assumes MNAR, through {because}."),
        (Class::Mnar, None) => class.why.words(VOICE).clone(),
    }
}

pub fn dropout_offer(state: &State, sheet: &mut Sheet) {
    if state.wants_dropout_preset() {
        sheet.item("• ", theme::ACCENT, DROPOUT_OFFER, theme::ACCENT);
    }
}
