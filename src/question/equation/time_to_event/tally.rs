//! Counts of people as they were recorded: events, censorings, and who is still at risk.

use serde::Serialize;

use crate::fit::{DesignColumn, Rows};
use crate::question::equation::score::Score;
use crate::question::equation::timeline::Timeline;
use crate::question::{Estimand, Frame, Points, TermId};

/// With fewer still at risk, an interval leans on a handful of people.
pub(super) const FEW_AT_RISK: f64 = 10.0;
/// Times are chosen no later than when this share of a group is left.
const LEAST_LEFT: f64 = 0.1;

/// How follow-up ended. Censoring is part of the outcome, and only `unknown` is missingness.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Tally {
    pub time: String,
    /// The condition, such as `status=2`.
    pub event: String,
    pub events: f64,
    pub censored: f64,
    /// The people whose time or event is missing.
    pub unknown: f64,
    /// Of the times, whichever way they ended.
    pub median: f64,
    pub longest: f64,
    /// One for each term that is a point of a survival curve.
    pub at_risk: Vec<AtRisk>,
}

/// Among the people who have the question's variables.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct AtRisk {
    #[serde(skip)]
    pub term_id: TermId,
    pub group: Option<String>,
    pub time: f64,
    pub people: f64,
    /// Up to that time.
    pub events: f64,
}

/// One group's rows in order of time.
pub(super) struct Members<'a> {
    timeline: &'a Timeline,
    /// The rank of each, with the people and the events so far.
    running: Vec<(u32, [f64; 2])>,
}

impl<'a> Members<'a> {
    pub(super) fn of_each(
        timeline: &'a Timeline,
        groups: &[DesignColumn],
        rows: &Rows,
        frame: &Frame,
    ) -> Vec<Self> {
        let of = |group: &DesignColumn| {
            let mut is_member = vec![false; timeline.ranks.len()];
            group.among(rows).indices().for_each(|row| is_member[row] = true);
            let own = timeline.rising.iter().map(|&row| row as usize).filter(|&row| is_member[row]);
            let running = own.scan([0.0; 2], |[people, events], row| {
                let count = frame.masses().count(row);
                *people += count;
                *events += count * f64::from(timeline.has_event(row));
                Some((timeline.ranks[row], [*people, *events]))
            });
            Self { timeline, running: running.collect() }
        };
        groups.iter().map(of).collect()
    }

    /// The people and the events within the first `times` of the timeline.
    fn within(&self, times: u32) -> [f64; 2] {
        let reached = self.running.partition_point(|it| it.0 < times);
        self.running[..reached].last().map_or([0.0; 2], |it| it.1)
    }

    fn people(&self) -> f64 {
        self.within(u32::MAX)[0]
    }

    pub(super) fn at_risk(&self, time: f64) -> f64 {
        self.people() - self.within(self.timeline.before(time))[0]
    }

    /// Those who were not censored before `time`. Counts may be fractions, so distinct rows count too.
    pub(super) fn known_at(&self, time: f64) -> f64 {
        let known = self.at_risk(time) + self.within(self.timeline.before(time))[1];
        known * (self.running.len() as f64 / self.people()).max(1.0)
    }

    /// The time by which so many people's follow-up has ended.
    fn time_of(&self, people: f64) -> f64 {
        let reached = self.running.iter().find(|it| it.1[0] >= people).or(self.running.last());
        reached.map_or(0.0, |it| self.timeline.times[it.0 as usize])
    }

    fn median(&self) -> f64 {
        let half = self.people() / 2.0;
        f64::midpoint(self.time_of(half), self.time_of(half.next_up()))
    }

    pub(super) fn longest(&self) -> f64 {
        self.time_of(f64::INFINITY)
    }
}

/// "f", of the dummy `sex=f`.
pub(super) fn level_of(group: &DesignColumn) -> Option<String> {
    let (name, _) = group.factors.first()?;
    Some(group.label.strip_prefix(name.as_str())?.strip_prefix('=')?.to_owned())
}

/// Two to four multiples of a round step, at which every group still has a fair number at risk.
pub(super) fn usual_times(groups: &[Members]) -> Vec<f64> {
    let horizon = |group: &Members| {
        let people = group.people();
        group.time_of(people - (LEAST_LEFT * people).max(FEW_AT_RISK).min(people / 2.0))
    };
    let horizon =
        groups.iter().filter(|it| it.people() > 0.0).map(horizon).fold(f64::INFINITY, f64::min);
    if !horizon.is_normal() {
        return vec![0.0];
    }
    let exponent = (horizon / 2.0).log10().floor();
    // Through text, so that 0.3 is the number that a user would type.
    let round = |digits: u32| format!("{digits}e{exponent}").parse().unwrap_or(horizon);
    let step = [5, 2].into_iter().find(|&digit| round(2 * digit) <= horizon).unwrap_or(1);
    (1..=4).map(|multiple| round(multiple * step)).filter(|&time| time <= horizon).collect()
}

impl Score {
    /// The question with the times that these rows chose, so that copies and resamples are asked the same.
    pub(crate) fn settle_times(&self, estimand: &mut Estimand) {
        if let (Estimand::Survival { survival, .. }, Some(followed)) = (estimand, &self.followed) {
            survival.at = Points::new(followed.at.iter().copied());
        }
    }

    /// Nothing unless the question is about the time to an event.
    pub(crate) fn tally(&self, frame: &Frame) -> Option<Tally> {
        let followed = self.followed.as_ref()?;
        let (timeline, inside) = (&*followed.timeline, self.gate.among(frame.all()));
        let inputs = Vec::from_iter(frame.inputs().filter(|it| followed.reads(it.name())));
        let gate = std::slice::from_ref(&self.gate);
        let all = Members::of_each(timeline, gate, &frame.seeing(&inputs), frame).pop()?;
        let [people, events] = all.within(u32::MAX);
        let groups = if followed.at.is_empty() { &[][..] } else { &self.predictors };
        let members = Members::of_each(timeline, groups, &self.gate.among(&self.seen), frame);
        let at_risk = self.terms.iter().filter(|term| term.null.is_none()).filter_map(|term| {
            let time = *followed.at.get(term.outcome)?;
            let group = term.contrast.iter().position(|&share| share != 0.0)?;
            Some(AtRisk {
                term_id: term.id,
                group: level_of(&groups[group]),
                time,
                people: members[group].at_risk(time),
                events: members[group].within(timeline.until(time))[1],
            })
        });
        Some(Tally {
            time: timeline.name.clone(),
            event: timeline.event.label.clone(),
            events,
            censored: people - events,
            unknown: (frame.masses().count_of(&inside) - people).max(0.0).round(),
            median: all.median(),
            longest: all.longest(),
            at_risk: at_risk.collect(),
        })
    }
}
