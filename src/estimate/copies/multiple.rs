//! The `mi` method: the ordinary analysis of each completed copy, pooled by Rubin's rules.

use rayon::prelude::*;

use super::{Completed, check_support};
use crate::estimate::{Context, Memo};
use crate::fit::Spread;
use crate::identify::Mechanism;
use crate::impute::{Draw, MiReport, MiTerm, pool};
use crate::job::Halt;
use crate::notice::{FitReason, Notice, require};
use crate::question::{Estimand, Estimate, Method, Score};

pub(crate) fn multiple_imputation(
    mechanism: &Mechanism,
    estimand: &Estimand,
    score: &Score,
    copies: usize,
    context: Context,
) -> Result<(Vec<Estimate>, MiReport, Vec<Notice>), Halt> {
    require!(copies >= 2, FitReason::TooFewImputations);
    require!(!context.frame.is_a_law(), FitReason::FractionsOfPeople);
    let mut warnings = check_support(mechanism, &score.variables, Some(score), context)?;
    let imputer = context.imputer(mechanism, Some(estimand))?;
    let draws = imputer.draws(copies, context.job)?;
    let analyse = |draw: &Draw| {
        context.job.check()?;
        let filled =
            imputer.filled(draw, |variable, _| score.variables.iter().any(|it| it == variable));
        ordinary(&Completed::new(&imputer, draw, &filled, estimand, Memo::default())?, score)
    };
    let each: Vec<_> = draws.par_iter().map(analyse).collect();
    context.job.check()?;
    let each: Vec<Vec<Estimate>> = each.into_iter().collect::<Result<_, Halt>>()?;
    let (mut estimates, mut terms) = (Vec::new(), Vec::new());
    for (place, term) in score.terms.iter().enumerate() {
        let (estimate, pooled) =
            pool(term, &Vec::from_iter(each.iter().map(|all| &all[place])), None);
        estimates.push(Estimate { method: Method::Mi, ..estimate });
        terms.push(MiTerm { term: term.label.clone(), pooled });
    }
    warnings.extend(imputer.warnings.iter().cloned());
    let report = MiReport { drawn: imputer.report(&draws), model: imputer.models.clone(), terms };
    Ok((score.with_differences_of_shares(estimates), report, warnings))
}

/// With the variances that R's `lm` and `glm` give, so that `mice::pool` reproduces the standard errors.
/// The intervals keep the sandwich, which needs no equal variances.
fn ordinary(copy: &Completed, wanted: &Score) -> Result<Vec<Estimate>, Halt> {
    let (frame, mut score) = (&copy.frame, copy.score.clone());
    score.terms = score.own_terms(&wanted.terms)?;
    let solution = score.solve(frame.masses(), &[(frame.all(), None)])?;
    let with_variance = |(estimate, variance): (Estimate, f64)| Estimate {
        spread: Spread { variance, ..estimate.spread },
        ..estimate
    };
    let estimates = score.ordinary(frame, &solution)?;
    let Some(variances) = score.textbook_variances(frame, &solution) else { return Ok(estimates) };
    Ok(estimates.into_iter().zip(variances).map(with_variance).collect())
}
