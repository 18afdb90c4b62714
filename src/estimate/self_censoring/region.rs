//! The values of γ that the data do not reject.

use itertools::Itertools;

use super::equations::Probe;
use crate::fit::{Z_95, false_position};
use crate::job::Cancelled;

/// Between probes whose statistics differ by no more than this, everything is interpolated.
const FINEST: f64 = 1.65;
/// Where the statistic changes by more than this in a step of the scan, the region is too short to bend.
const STEEP: f64 = 10.0;
/// A root gets neighbours at this statistic at once, just outside the region.
const OUTSIDE: f64 = 2.1;
const MOST_HALVINGS: usize = 24;
const ROOT_TOLERANCE: f64 = 1e-7;

/// Nothing where the equations cannot be solved.
pub(super) type Prober<'a> = dyn Fn(f64) -> Result<Option<Probe>, Cancelled> + 'a;

pub(super) struct Region {
    /// In rising order of γ.
    pub probes: Vec<Probe>,
    /// The values at which every equation holds, within chance.
    pub roots: Vec<f64>,
    /// Its shape is not that of a witness who tells something.
    is_doubted: bool,
    /// And so, for all that is known, values that could not be tried are accepted too.
    is_open: bool,
}

/// The accepted part of the way from the probe at `place` to the next, in shares of that way.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stretch {
    pub place: usize,
    pub from: f64,
    pub to: f64,
}

impl Region {
    /// From a coarse scan in rising order, to which it adds probes where they matter.
    pub(crate) fn new(scan: Vec<Probe>, at: &Prober) -> Result<Self, Cancelled> {
        let (mut region, mut finest) = (
            Self { probes: scan.clone(), roots: Vec::new(), is_doubted: false, is_open: false },
            FINEST,
        );
        for (left, right) in scan.iter().tuple_windows() {
            if (left.statistic < 0.0) == (right.statistic < 0.0) {
                continue;
            }
            let Some((root, slope)) = root(left, right, at)? else { continue };
            if root.misfit <= 1.0 {
                region.roots.push(root.gamma);
                if (left.statistic - right.statistic).abs() > STEEP {
                    finest = 2.0 * FINEST;
                }
                for gamma in [-OUTSIDE, OUTSIDE].map(|statistic| root.gamma + statistic / slope) {
                    if left.gamma < gamma && gamma < right.gamma {
                        region.insert(at(gamma)?);
                    }
                }
            }
            region.insert(Some(root));
        }
        for _ in 0..MOST_HALVINGS {
            let is_coarse = |[a, b]: &[&Probe; 2]| (a.statistic - b.statistic).abs() > finest;
            let ends = region.stretches().map(|it| region.ends(it)).find(is_coarse);
            let Some([a, b]) = ends else { break };
            let Some(middle) = at(f64::midpoint(a.gamma, b.gamma))? else { break };
            region.insert(Some(middle));
        }
        Ok(region)
    }

    /// A witness who tells something gives one interval, around one root or running to an end. Where it is
    /// otherwise, or not `is_relevant`, the region's own ends say nothing of a γ that `is_unlimited`.
    pub(crate) fn judged(mut self, is_relevant: bool, is_unlimited: bool) -> Self {
        let joins =
            |(a, b): (Stretch, Stretch)| a.place + 1 == b.place && a.to == 1.0 && b.from == 0.0;
        let is_anchored =
            self.roots.len() == 1 || self.roots.is_empty() && self.reaches_ends() != [false; 2];
        self.is_doubted =
            !(is_relevant && is_anchored && self.stretches().tuple_windows().all(joins));
        self.is_open = self.is_doubted && is_unlimited;
        self
    }

    fn insert(&mut self, probe: Option<Probe>) {
        let Some(probe) = probe else { return };
        if let Err(place) = self.probes.binary_search_by(|it| it.gamma.total_cmp(&probe.gamma)) {
            self.probes.insert(place, probe);
        }
    }

    pub(crate) fn ends(&self, stretch: Stretch) -> [&Probe; 2] {
        [&self.probes[stretch.place], &self.probes[stretch.place + 1]]
    }

    pub(crate) fn stretches(&self) -> impl Iterator<Item = Stretch> {
        self.probes.iter().tuple_windows().enumerate().filter_map(|(place, (a, b))| {
            let excesses = [
                (a.statistic - Z_95, b.statistic - Z_95),
                (-a.statistic - Z_95, -b.statistic - Z_95),
                (a.misfit - 1.0, b.misfit - 1.0),
            ];
            let (mut from, mut to) = (0.0_f64, 1.0_f64);
            for (first, last) in excesses {
                match (first > 0.0, last > 0.0) {
                    (true, true) => return None,
                    (true, false) => from = from.max(first / (first - last)),
                    (false, true) => to = to.min(first / (first - last)),
                    (false, false) => {}
                }
            }
            (from <= to).then_some(Stretch { place, from, to })
        })
    }

    /// Whether the lowest, and the highest, γ that could be tried is accepted, or may as well be.
    pub(crate) fn reaches_ends(&self) -> [bool; 2] {
        let accepts = |it: &Probe| it.statistic.abs() <= Z_95 && it.misfit <= 1.0;
        [self.probes.first(), self.probes.last()]
            .map(|end| self.is_open || end.is_some_and(accepts))
    }

    /// The least and the greatest γ, which are infinite where the region reaches an end.
    pub(crate) fn hull(&self) -> Option<[f64; 2]> {
        let gamma = |stretch: Stretch, share: f64| {
            let [a, b] = self.ends(stretch);
            a.gamma + share * (b.gamma - a.gamma)
        };
        let (first, last) = (self.stretches().next()?, self.stretches().last()?);
        let [low, high] = self.reaches_ends();
        Some([
            if low { f64::NEG_INFINITY } else { gamma(first, first.from) },
            if high { f64::INFINITY } else { gamma(last, last.to) },
        ])
    }

    /// The place of the one root, if the region is one bounded interval around it.
    pub(crate) fn estimate(&self) -> Option<usize> {
        let [root] = self.roots[..] else { return None };
        let is_one = !self.is_doubted && self.reaches_ends() == [false; 2];
        let place = self.probes.iter().position(|it| it.gamma == root)?;
        (is_one && self.stretches().any(|it| it.place == place)).then_some(place)
    }
}

/// The probe at which the statistic is zero, and its slope in γ there.
fn root(left: &Probe, right: &Probe, at: &Prober) -> Result<Option<(Probe, f64)>, Cancelled> {
    let mut last = right.clone();
    let statistic = |gamma: f64| {
        let Some(probe) = at(gamma)? else { return Ok(None) };
        last = probe;
        Ok::<_, Cancelled>(Some(last.statistic))
    };
    let [left, right] = [left, right].map(|probe| (probe.gamma, probe.statistic));
    let found = false_position(statistic, left, right, ROOT_TOLERANCE)?;
    // The fits' own rounding can stop it short. A jump across zero is no root.
    Ok(found.filter(|it| it.height.abs() < 0.01).map(|it| (last, it.slope)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn region(statistic: impl Fn(f64) -> f64) -> Region {
        let at = |gamma: f64| Probe {
            gamma,
            statistic: statistic(gamma),
            misfit: 0.0,
            caution: 1.0,
            influence: None,
        };
        let scan = (-8..=8).map(|step| at(f64::from(step) / 2.0)).collect();
        Region::new(scan, &|gamma| Ok(Some(at(gamma)))).unwrap().judged(true, false)
    }

    #[test]
    fn a_steep_statistic_gives_its_root_and_its_crossings() {
        let found = region(|gamma| 40.0 * (gamma.exp() - 2.0));
        assert!((found.probes[found.estimate().unwrap()].gamma - 2.0_f64.ln()).abs() < 1e-8);
        for (end, sign) in found.hull().unwrap().into_iter().zip([-1.0, 1.0]) {
            assert!((end - (2.0 + sign * Z_95 / 40.0).ln()).abs() < 1e-4);
        }
    }

    #[test]
    fn two_roots_or_an_accepted_end_give_no_estimate() {
        let twice = region(|gamma| 10.0 * (gamma * gamma - 1.2));
        assert_eq!((twice.roots.len(), twice.estimate()), (2, None));
        assert!(twice.hull().unwrap().iter().all(|end| end.is_finite()));
        assert_eq!(twice.judged(true, true).hull(), Some([f64::NEG_INFINITY, f64::INFINITY]));
        let flat = region(|gamma| 1.0 - (-gamma).exp() / 2.0);
        assert_eq!((flat.roots.len(), flat.estimate()), (1, None));
        assert_eq!(flat.hull().unwrap()[1], f64::INFINITY);
        assert_eq!(region(|gamma| 3.0 + gamma * gamma).hull(), None);
    }
}
