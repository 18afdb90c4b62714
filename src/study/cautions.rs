//! Doubts that need no second fit: about the input, tiny groups, an event that is not obvious, rejected edges.

use anyhow::Result;

use super::{Prepared, Study};
use crate::estimate::EdgeTest;
use crate::fit::thresholds::{FEW_PEOPLE, NOTED_WIDENING};
use crate::fit::{Imbalance, Spread};
use crate::notice::{FitNotice, Notice, StudyNotice};
use crate::question::{Frame, Score, Term};

const MOST_ROWS_NAMED: usize = 8;

pub(super) fn about_the_input(study: &Study, prepared: &Prepared) -> Result<Vec<Notice>> {
    let (data, frame) = (study.require_data()?, &prepared.frame);
    let (table, source) = (data.table(), data.table().source());
    let mut notices: Vec<Notice> = source.warnings.iter().cloned().map(Notice::from).collect();
    if data.has_changed() {
        notices.push(StudyNotice::DataChanged { file: source.name.clone() }.into());
    }
    let aliased = prepared.score.iter().flat_map(|score| score.aliased.clone());
    notices.extend(aliased.map(|it| FitNotice::Aliased(it).into()));
    let own = prepared.score.iter().flat_map(|it| &it.followed).flat_map(|it| it.notices.clone());
    notices.extend(own.map(|it| FitNotice::FollowUp(it).into()));
    for test in frame.subgroup() {
        let (column, unknown) =
            (test.column.clone(), frame.people_missing(frame.input(&test.column)?));
        notices.push(StudyNotice::Subgroup { column, test: test.to_string(), unknown }.into());
    }
    if let Some((order, monotone)) = study.dropout_order() {
        let (all, is_blanked) = (&monotone.breaking_rows, study.options.monotone);
        let is_near = monotone.is_nearly_dropout() && !study.graph.is_recorded();
        if !all.is_empty() && (is_blanked || is_near) {
            let rows = monotone.returns(table).take(MOST_ROWS_NAMED).collect();
            let has_more = all.len() > MOST_ROWS_NAMED;
            notices.push(StudyNotice::Returns { order, rows, has_more, is_blanked }.into());
        }
    }
    Ok(notices)
}

pub(super) fn rejection(tests: &[EdgeTest]) -> Option<Notice> {
    let mut rejected = EdgeTest::rejected(tests);
    let EdgeTest { from, to, .. } = rejected.next()?.clone();
    Some(StudyNotice::EdgeRejected { from, to, others: rejected.count() }.into())
}

/// The sandwich of a group with one row or one cluster is zero, so such a term gets no estimate.
pub(super) fn rests_on_one_unit(term: &Term) -> bool {
    term.people < 2.0 || term.is_in_one_cluster
}

pub(super) fn small_groups(terms: &[Term]) -> Option<Notice> {
    if let Some(term) = terms.iter().find(|term| term.is_in_one_cluster) {
        return Some(StudyNotice::InOneCluster(term.rarest_group.clone()).into());
    }
    let smallest = terms.iter().min_by(|a, b| a.people.total_cmp(&b.people))?;
    let (group, people) = (smallest.rarest_group.clone(), smallest.people);
    let is_left_out = rests_on_one_unit(smallest);
    (people < FEW_PEOPLE).then(|| StudyNotice::SmallGroup { group, people, is_left_out }.into())
}

/// Says why an interval is wider than its standard error and degrees of freedom would make it.
pub(super) fn uneven_clusters(term: &Term) -> Option<Notice> {
    let margin = |imbalance| Spread::normal(1.0).under_design(term.freedom, imbalance).margin();
    let widening = margin(term.imbalance) / margin(Imbalance::NONE);
    let is_noted = widening > NOTED_WIDENING && !rests_on_one_unit(term);
    is_noted.then(|| StudyNotice::UnevenClusters { widening }.into())
}

/// Which of two levels is the event is plain only for the likes of yes and 1.
pub(super) fn name_event(score: &Score, frame: &Frame) -> Option<Notice> {
    let (label, (outcome, _)) = (score.event()?, score.outcomes[0].factors.first()?);
    score.outcomes[0].factors[0].1.is_a_level().then_some(())?;
    let level = frame.input(outcome).ok()?.levels()?.labels.last()?.to_lowercase();
    (!["1", "yes", "true"].contains(&&*level)).then(|| StudyNotice::Event(label.to_owned()).into())
}
