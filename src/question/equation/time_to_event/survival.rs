//! The share with no event by some times, overall or in groups, and the differences between groups.

use std::sync::Arc;

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::TRAITS;
use super::product_limit::ProductLimit;
use super::risk_sets::{Entry, entries};
use super::tally::{FEW_AT_RISK, Members, level_of, usual_times};
use crate::fit::{Cholesky, DesignColumn, Masses, Rows};
use crate::notice::{FitReason, FollowUpNotice, FollowUpReason, Reason, require};
use crate::question::equation::score::{Asked, Score, WeightedRows, WeightedSum};
use crate::question::equation::timeline::{Followed, Timeline};
use crate::question::equation::{Equation, Root, Solved, Traits, means};
use crate::question::{Estimand, Estimate, Frame, Scale, SurvivalCurve, Term};

#[derive(Debug)]
pub(in crate::question::equation) struct SurvivalShares;

impl Equation for SurvivalShares {
    fn traits(&self) -> Traits {
        TRAITS
    }

    fn answers(&self, estimand: &Estimand, _: &Frame) -> bool {
        matches!(estimand, Estimand::Survival { .. })
    }

    /// Each time is an outcome, and has the terms that a share would.
    fn bind(&self, score: &mut Score, asked: Asked) -> Result<()> {
        let mut followed = Followed::asked(asked.estimand, asked.frame)?;
        let timeline = followed.timeline.clone();
        let members_of = |groups: &[DesignColumn]| {
            Members::of_each(&timeline, groups, asked.inside, asked.frame)
        };
        followed.at = match (asked.estimand, asked.estimand.by()) {
            (Estimand::Survival { survival, .. }, _) if !survival.at.is_empty() => {
                survival.at.to_vec()
            }
            (_, Some(by)) => usual_times(&members_of(&asked.frame.input(by)?.dummies())),
            (_, None) => usual_times(&members_of(&score.predictors)),
        };
        ensure!(followed.at.iter().all(|time| *time >= 0.0), "a time cannot be negative");
        let event_at =
            |time: &f64| DesignColumn { label: format!("at {time}"), ..timeline.event.clone() };
        score.outcomes = followed.at.iter().map(event_at).collect();
        means::bind_groups(score, asked, true, Scale::Proportion)?;
        let members = members_of(&score.predictors);
        for term in &mut score.terms {
            let compared = || (0..members.len()).filter(|&group| term.contrast[group] != 0.0);
            let names =
                compared().rev().filter_map(|it| level_of(&score.predictors[it])).join(" - ");
            let known = compared().map(|it| (members[it].known_at(followed.at[term.outcome]), it));
            let (people, rarest) = known.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
            let label = format!("{names} {}", score.outcomes[term.outcome].label);
            (term.label, term.people) = (label.trim_start().to_owned(), people);
            term.rarest_group
                .iter_mut()
                .for_each(|it| it.clone_from(&score.predictors[rarest].label));
        }
        followed.notices = notices(score, &followed.at, &members);
        retain_terms(score, |term| {
            let mut own = members.iter().zip(&term.contrast).filter(|it| *it.1 != 0.0);
            own.all(|(members, _)| members.at_risk(followed.at[term.outcome]) > 0.0)
        });
        let longest = members.iter().map(Members::longest).fold(0.0, f64::max);
        ensure!(
            !score.terms.is_empty(),
            "nobody was followed that long: the longest {} is {longest}",
            timeline.name
        );
        score.headline = score.terms.iter().position(|term| term.null.is_some()).unwrap_or(0);
        score.followed = Some(followed);
        Ok(())
    }

    fn root(&self, sum: WeightedSum) -> Result<Root, Reason> {
        let WeightedSum { score, outcome, masses, parts } = sum;
        let Followed { timeline, at, .. } = super::followed(score);
        let fit = Curves::new(timeline, &score.predictors, masses, parts);
        let time = at[outcome];
        for term in score.terms.iter().filter(|term| term.outcome == outcome) {
            let own = fit.curves.iter().zip(&term.contrast).filter(|it| *it.1 != 0.0);
            for (curve, _) in own {
                let is_whole = !curve.is_cut_short || curve.reach >= timeline.until(time);
                require!(is_whole, FitReason::from(FollowUpReason::NegativeRiskSets));
                let past = || FollowUpReason::PastCompleteRows(term.label.clone());
                let lasts = curve.is_cut_short || curve.reach > timeline.before(time);
                require!(lasts, FitReason::from(past()));
            }
        }
        let coefficients = fit.curves.iter().map(|it| it.share(timeline.until(time))).collect();
        let firsts = (0..score.predictors.len()).map(|group| {
            let term = score.terms.iter().find(|it| it.null.is_none() && it.contrast[group] != 0.0);
            (term.map(|term| term.outcome), level_of(&score.predictors[group]))
        });
        let solved = Arc::new(AtOneTime { fit, time, firsts: firsts.collect() });
        Ok(Root::new(coefficients, Cholesky::default(), Some(solved)))
    }
}

/// The times that are past a group's follow-up, and the first at which few are left.
fn notices(score: &Score, at: &[f64], members: &[Members]) -> Vec<FollowUpNotice> {
    let (mut past, mut few) = (Vec::new(), None);
    for (column, members) in score.predictors.iter().zip(members) {
        let group = (!column.factors.is_empty()).then(|| column.label.clone());
        let times = Vec::from_iter(at.iter().copied().filter(|&it| members.at_risk(it) == 0.0));
        let left = at.iter().map(|&time| (time, members.at_risk(time)));
        let thin = left.filter(|it| it.1 > 0.0 && it.1 < FEW_AT_RISK);
        if let Some((time, people)) = thin.min_by(|a, b| a.0.total_cmp(&b.0)) {
            few.get_or_insert(FollowUpNotice::FewAtRisk { group: group.clone(), time, people });
        }
        if !times.is_empty() {
            past.push(FollowUpNotice::PastFollowUp { group, times, longest: members.longest() });
        }
    }
    past.into_iter().chain(few).collect()
}

/// A difference must not outlast either of its sides.
fn retain_terms(score: &mut Score, is_kept: impl Fn(&Term) -> bool) {
    let kept = Vec::from_iter(score.terms.iter().map(&is_kept));
    let moved = |place: usize| kept[..place].iter().filter(|it| **it).count();
    score.terms.retain(is_kept);
    score.terms.iter_mut().for_each(|term| term.compares = term.compares.map(|it| it.map(moved)));
}

#[derive(Debug)]
pub(super) struct Curves {
    timeline: Arc<Timeline>,
    groups: Vec<DesignColumn>,
    curves: Vec<ProductLimit>,
}

impl Curves {
    pub(super) fn new(
        timeline: &Arc<Timeline>,
        groups: &[DesignColumn],
        masses: &Masses,
        parts: &[WeightedRows],
    ) -> Self {
        let (entries, _) = entries(timeline, masses, parts);
        let curve = |group: &DesignColumn| {
            let is_member = |entry: &&Entry| group.in_row(entry.row as usize) > 0.0;
            ProductLimit::new(&Vec::from_iter(entries.iter().filter(is_member).copied()))
        };
        let curves = groups.iter().map(curve).collect();
        Self { timeline: timeline.clone(), groups: groups.to_vec(), curves }
    }

    /// For each of `rows`, its influence on a contrast of the groups' shares at `time`.
    pub(super) fn influence(
        &self,
        time: f64,
        contrast: &[f64],
        gate: &DesignColumn,
        rows: &Rows,
    ) -> Vec<f64> {
        let (timeline, mut total) = (&self.timeline, vec![0.0; rows.len()]);
        let each = self.groups.iter().zip(&self.curves).zip(contrast);
        for ((group, curve), share) in each.filter(|it| *it.1 != 0.0) {
            let (influence, member) = (curve.influence(timeline.until(time)), group.times(gate));
            for (total, row) in total.iter_mut().zip(rows.indices()) {
                if member.in_row(row) > 0.0 {
                    *total += share * influence(timeline.ranks[row], timeline.has_event(row));
                }
            }
        }
        total
    }
}

#[derive(Debug)]
struct AtOneTime {
    fit: Curves,
    time: f64,
    /// For each group, the outcome of its first term, and its level.
    firsts: Vec<(Option<usize>, Option<String>)>,
}

impl Solved for AtOneTime {
    fn contributions(&self, score: &Score, term: &Term, rows: &Rows) -> Vec<f64> {
        self.fit.influence(self.time, &term.contrast, &score.gate, rows)
    }

    /// Each group's first estimate carries its whole curve, which thus has the same weights.
    fn refined(&self, term: &Term, estimate: Estimate) -> Estimate {
        let group = term.contrast.iter().position(|&share| share != 0.0);
        let is_first = |&it: &usize| term.null.is_none() && self.firsts[it].0 == Some(term.outcome);
        let Some(group) = group.filter(is_first) else { return estimate };
        let (curve, times) = (&self.fit.curves[group], &self.fit.timeline.times);
        let steps =
            Vec::from_iter(curve.steps().map(|(rank, share)| (times[rank as usize], share)));
        let end = times[..curve.reach as usize].last().copied().unwrap_or_default();
        let whole = SurvivalCurve::new(self.firsts[group].1.clone(), &steps, end);
        Estimate { curve: Some(Arc::new(whole)), ..estimate }
    }
}
