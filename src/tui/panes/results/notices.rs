//! The notices, worst first: a few that can be read at a glance, and the rest further down.

use crate::notice::{Notice, Severity};
use crate::report::grouped;
use crate::report::wording::Worded;
use crate::text;
use crate::tui::State;
use crate::tui::paint::{Sheet, VOICE, theme};

const MOST_LEADING: usize = 3;

pub(super) struct Notices<'a> {
    /// The first of each of the worst kinds, with how many more there are of that kind.
    leading: Vec<(&'a Notice, usize)>,
    rest: Vec<&'a Notice>,
}

impl<'a> Notices<'a> {
    pub(super) fn of(state: &'a State) -> Self {
        let found = state.estimates.analysis.iter().flat_map(|analysis| &analysis.warnings);
        let ranked = Notice::ranked(found.chain(&state.document.now.notes));
        let kinds = grouped(ranked.into_iter().map(|it| ((it.severity(), it.code()), it)));
        let (mut leading, mut rest) = (Vec::new(), Vec::new());
        for ((severity, _), alike) in kinds {
            // Evidence that the answer is wrong is never put off.
            let leads = leading.len() < MOST_LEADING || severity == Severity::Evidence;
            leading.extend(leads.then(|| (alike[0], alike.len() - 1)));
            rest.extend(&alike[usize::from(leads)..]);
        }
        Self { leading, rest }
    }

    pub(super) fn write_leading(&self, sheet: &mut Sheet) {
        let Some((worst, _)) = self.leading.first() else { return };
        sheet.heading(if worst.severity() < Severity::Note { "Warnings" } else { "Notes" });
        for &(notice, alike) in &self.leading {
            let more = if alike > 0 { format!(" ({alike} more like it)") } else { String::new() };
            item(notice, &more, sheet);
        }
        if !self.rest.is_empty() {
            let more = text::counted(self.rest.len() as f64, "more notice");
            sheet.item("  ", theme::FAINT, &format!("{more} at the end."), theme::FAINT);
        }
    }

    pub(super) fn write_rest(&self, sheet: &mut Sheet) {
        if !self.rest.is_empty() {
            sheet.heading("More notices");
            self.rest.iter().for_each(|notice| item(notice, "", sheet));
        }
    }
}

fn item(notice: &Notice, more: &str, sheet: &mut Sheet) {
    let (mark, mark_style, style) = match notice.severity() {
        Severity::Evidence => ("! ", theme::ALARM, theme::BAD),
        Severity::Note => ("• ", theme::FAINT, theme::PLAIN),
        _ => ("! ", theme::CAUTION, theme::CAUTION),
    };
    sheet.item(mark, mark_style, &(notice.words(VOICE) + more), style);
}
