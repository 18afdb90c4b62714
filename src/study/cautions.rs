//! Doubts about the question itself: tiny groups, and an event that is not obvious.

use crate::notice::Notice;
use crate::question::{Link, Score, Term};
use crate::text;

/// The sandwich of a group with one row is zero, so such a term gets no weighting estimate.
pub(super) fn rests_on_one_row(term: &Term) -> bool {
    term.rarest.1 < 2.0
}

pub(super) fn small_groups(terms: &[Term]) -> Option<Notice> {
    let smallest = terms.iter().min_by(|a, b| a.rarest.1.total_cmp(&b.rarest.1))?;
    let (group, people) = &smallest.rarest;
    let effect = if rests_on_one_row(smallest) {
        "are left out"
    } else {
        "have wider intervals, and are still rough"
    };
    let rows = text::counted(*people, "complete row");
    let message = format!("With only {rows} in {group}, the terms that rest on so few {effect}.");
    (*people < Term::FEW_PEOPLE).then(|| Notice::new("small-group", message))
}

/// Which of two levels is the event is plain only for the likes of yes and 1.
pub(super) fn name_event(score: &Score) -> Option<Notice> {
    let label = &score.outcomes.first().filter(|_| score.link == Link::Logit)?.label;
    let is_plain =
        ["=1", "=yes", "=true"].iter().any(|level| label.to_lowercase().ends_with(level));
    let message = format!(
        "The regression is for the odds of {label}; --reference {label} would make the other level the event."
    );
    (!is_plain).then(|| Notice::new("event", message))
}
