//! The three verdicts, and in one sentence what they assume or why one fails.

use ratatui::style::Style;

use crate::identify::{Class, Verdict};
use crate::report::blocks::Medium;
use crate::report::wording::Worded;
use crate::report::{headline, verdicts};
use crate::study::Analysis;
use crate::text;
use crate::tui::State;
use crate::tui::paint::VOICE;
use crate::tui::paint::{Sheet, cells, theme};

const WIDEST: usize = 56;

fn style(verdict: Verdict) -> Style {
    theme::STRONG.patch(theme::of(verdicts::tone(verdict)))
}

/// "Mean of y by arm where age<=69".
pub(crate) fn question(state: &State) -> Option<String> {
    let mut question = headline::question(state.study())?;
    question.get_mut(..1).map(str::make_ascii_uppercase);
    Some(question)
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

pub(crate) fn write(state: &State, sheet: &mut Sheet, is_short: bool) {
    let verdicts = &state.verdicts;
    let (full, target) = (&verdicts.full_law, &verdicts.target_law);
    if let Some((question, answer)) = question(state).zip(verdicts.estimand.as_ref()) {
        let is_contradicted =
            state.estimates.fresh().is_some_and(|it| it.contradiction().is_some());
        let contradicted = ("contradicted", style(Verdict::Undetermined));
        let words = if is_contradicted { contradicted } else { worded(answer.verdict) };
        let room = sheet.width.min(WIDEST).saturating_sub(words.0.len() + 1);
        let is_long = is_short && text::wrap(&question, room).len() > 2;
        let question = if is_long { cells::clip(&question, room) } else { question };
        line(sheet, &question, theme::STRONG, words);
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
            sheet.paragraph(sentence);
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
        let how = state
            .table()
            .map_or("Type :mean and a variable", |_| "Press t on a column in the data pane");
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
        (Class::Mnar, None) => class.why.words(VOICE),
    }
}
