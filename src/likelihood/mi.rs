//! The `mi` method: the ordinary analysis of each imputation, pooled by Rubin's rules.

use serde::Serialize;

use super::Settings;
use super::chain::{Chain, Imputation};
use super::chains::Chains;
use super::distribution::{Bins, Distribution};
use super::halt::require;
use super::pooling::Pooled;
use super::target::Target;
use crate::fit::Z_95;
use crate::job::{Halt, Job};
use crate::question::{Estimate, Method};

/// How the imputations were drawn, and how they look.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ImputationReport {
    pub imputations: usize,
    pub matching: bool,
    /// Of each chain before its first imputation, and between two.
    pub iterations: usize,
    pub spacing: usize,
    /// The worst among the sums and cross-products of the imputed values.
    pub r_hat: f64,
    pub effective_size: f64,
    pub distributions: Vec<Distribution>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MiReport {
    #[serde(flatten)]
    pub drawn: ImputationReport,
    pub terms: Vec<MiTerm>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MiTerm {
    pub term: String,
    #[serde(flatten)]
    pub pooled: Pooled,
}

/// What `read` makes of each imputation.
pub fn impute<C: Chain, T: Send>(
    chains: &Chains<C>,
    bins: &Bins,
    settings: &Settings,
    read: impl Fn(&Imputation) -> Result<T, Halt> + Sync,
    job: &Job,
) -> Result<(Vec<T>, ImputationReport), Halt> {
    let both = |imputation: &Imputation| Ok((read(imputation)?, bins.count(imputation)));
    let (results, tallies): (Vec<T>, Vec<_>) =
        chains.imputations(settings.imputations, settings.matching, both, job)?.into_iter().unzip();
    let report = ImputationReport {
        imputations: settings.imputations,
        matching: settings.matching,
        iterations: chains.length,
        spacing: chains.spacing(),
        r_hat: chains.mixing.r_hat,
        effective_size: chains.mixing.effective_size,
        distributions: bins.distributions(tallies.iter()),
    };
    Ok((results, report))
}

struct Analysed {
    values: Vec<f64>,
    variances: Vec<f64>,
    freedom: f64,
}

pub fn pool<C: Chain>(
    chains: &Chains<C>,
    target: &Target,
    settings: &Settings,
    job: &Job,
) -> Result<(Vec<Estimate>, MiReport), Halt> {
    require!(settings.imputations >= 2, "Rubin's rules need at least two imputations.");
    let analyse = |imputation: &Imputation| {
        let mut cases = target.cases();
        imputation
            .units()
            .for_each(|(row, record, count)| target.push(&mut cases, row, record, count));
        let completed = target.analyse(cases)?;
        let factor = completed.small_sample_factor();
        let variances = completed.variances().iter().map(|variance| variance * factor).collect();
        Ok(Analysed { values: completed.values(), variances, freedom: completed.size().1 })
    };
    let (analyses, drawn) = impute(chains, &Bins::new(target.sample), settings, analyse, job)?;
    let freedom = analyses.iter().map(|analysis| analysis.freedom).fold(f64::INFINITY, f64::min);
    let (mut estimates, mut terms) = (Vec::new(), Vec::new());
    for (index, term) in target.score.terms.iter().enumerate() {
        let (values, variances): (Vec<f64>, Vec<f64>) = analyses
            .iter()
            .map(|analysis| (analysis.values[index], analysis.variances[index]))
            .unzip();
        let pooled = Pooled::new(&values, &variances, freedom);
        // The widened error gives the t interval, and keeps a proportion's inside [0, 1].
        let widened = pooled.total * (pooled.multiplier() / Z_95).powi(2);
        let estimate =
            target.score.estimate(target.frame, Method::Mi, term, pooled.estimate, widened)?;
        estimates.push(Estimate { se: pooled.total.sqrt(), ..estimate });
        terms.push(MiTerm { term: term.label.clone(), pooled });
    }
    Ok((estimates, MiReport { drawn, terms }))
}
