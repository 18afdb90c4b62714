//! The estimates in one completed copy. They are remembered, since most edits of a graph leave alone the one
//! indicator that they read.

use super::{Copies, Found};
use crate::estimate::context::key_of;
use crate::estimate::{MechanismReport, OddsRatio};
use crate::impute::Draw;
use crate::job::Halt;
use crate::question::{Method, Term};

pub(super) struct OfCopy {
    /// For each method in turn.
    pub estimates: Vec<Found>,
    pub odds_ratios: Vec<OddsRatio>,
}

impl Copies<'_> {
    /// `draw` is the imputer's copy at `place`.
    pub(super) fn of_copy(
        &self,
        place: usize,
        draw: &Draw,
        methods: &[Method],
        terms: &[Term],
        with_odds_ratios: bool,
    ) -> Result<OfCopy, Halt> {
        let (memo, key) = (self.context.memo, key_of((self.key(), place)));
        let known = |method: Method| -> Option<Vec<_>> {
            let all = memo.in_copies.get(key_of((key, method)))?;
            terms.iter().map(|term| all.iter().find(|it| it.term_id == term.id).cloned()).collect()
        };
        let mut estimates = Vec::from_iter(methods.iter().map(|&method| known(method).map(Ok)));
        let mut table = if with_odds_ratios {
            memo.described.get(key)
        } else {
            Some(MechanismReport::default())
        };
        let unknown = methods.iter().zip(&estimates).filter(|(_, found)| found.is_none());
        let unknown = Vec::from_iter(unknown.map(|(&method, _)| method));
        if !unknown.is_empty() || table.is_none() {
            let (copy, job) = (self.completed(draw)?, self.context.job.quiet());
            let terms = copy.score.own_terms(terms)?;
            let found = self.fit(&copy, &job)?.find(&unknown, &terms, table.is_none())?;
            let open = estimates.iter_mut().filter(|it| it.is_none());
            for ((slot, method), found) in open.zip(unknown).zip(found.estimates) {
                found.iter().for_each(|it| memo.in_copies.put(key_of((key, method)), it.clone()));
                *slot = Some(found);
            }
            table.get_or_insert_with(|| {
                let own =
                    MechanismReport { odds_ratios: found.odds_ratios, edge_tests: Vec::new() };
                memo.described.put(key, own.clone());
                own
            });
        }
        let odds_ratios = table.unwrap_or_default().odds_ratios;
        Ok(OfCopy { estimates: estimates.into_iter().flatten().collect(), odds_ratios })
    }

    /// Stands for the copies, what is blanked in them, and how they are fitted.
    fn key(&self) -> u64 {
        let imputer = self.context.imputer_key(self.mechanism, Some(self.estimand));
        key_of((imputer, self.estimand, &self.layout.route, self.context.settings))
    }
}
