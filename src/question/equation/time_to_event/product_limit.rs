//! The Kaplan–Meier curve of one group with weights, and each row's influence on it.

use super::risk_sets::{Entry, risk_sets};

#[derive(Debug)]
struct Step {
    rank: u32,
    share: f64,
    /// What one event here takes from the share's logarithm.
    per_event: f64,
    /// What someone who was at risk up to here was expected to take.
    expected: f64,
}

#[derive(Debug)]
pub(super) struct ProductLimit {
    steps: Vec<Step>,
    /// How many times of the timeline it reaches.
    pub reach: u32,
    /// It ends at a risk set that is not sound, before follow-up does.
    pub is_cut_short: bool,
}

impl ProductLimit {
    pub(super) fn new(entries: &[Entry]) -> Self {
        let sets = Vec::from_iter(risk_sets(entries));
        let reach = sets.first().map_or(0, |last| last.rank + 1);
        let (mut steps, mut product, mut share, mut expected) = (Vec::new(), 1.0, 1.0_f64, 0.0);
        for set in sets.iter().rev().filter(|set| set.has_events) {
            if !set.is_sound {
                return Self { steps, reach: set.rank, is_cut_short: true };
            }
            let hazard = set.events / (set.events + set.survivors);
            let per_event = if set.survivors > 0.0 { set.survivors.recip() } else { 0.0 };
            product *= 1.0 - hazard;
            // An event of negative weight would raise the curve, which waits for the next drop instead.
            share = share.min(product);
            expected += hazard * per_event;
            steps.push(Step { rank: set.rank, share, per_event, expected });
        }
        Self { steps, reach, is_cut_short: false }
    }

    /// The last step among the first `times` of the timeline.
    fn within(&self, times: u32) -> Option<&Step> {
        self.steps[..self.steps.partition_point(|step| step.rank < times)].last()
    }

    pub(super) fn share(&self, times: u32) -> f64 {
        self.within(times).map_or(1.0, |step| step.share)
    }

    /// The derivative of [`ProductLimit::share`] in the weight of a member, given the rank of their time
    /// and whether it ends in the event. Its squares add up to Greenwood's variance.
    pub(super) fn influence(&self, times: u32) -> impl Fn(u32, bool) -> f64 {
        let share = self.share(times);
        let lasts = Vec::from_iter((0..=times).map(|times| self.within(times)));
        move |rank, is_event| {
            lasts[times.min(rank.saturating_add(1)) as usize].map_or(0.0, |last| {
                let own = f64::from(is_event && last.rank == rank) * last.per_event;
                share * (last.expected - own)
            })
        }
    }

    /// The rank of each event time, with the share after it.
    pub(super) fn steps(&self) -> impl Iterator<Item = (u32, f64)> {
        self.steps.iter().map(|step| (step.rank, step.share))
    }
}
