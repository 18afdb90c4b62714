//! A study's weights, as pictures and row by row.

use anyhow::{Result, bail, ensure};

use super::{Carried, Prepared, Study};
use crate::estimate::{Pictures, reproducing};
use crate::job::{Halt, Job};
use crate::notice::{Reason, WitnessFault};
use crate::question::{Method, Score};

/// The diagnostic pictures of the study's weights, or why it has none.
pub(crate) fn pictures(study: &Study, job: &Job) -> Result<Result<Pictures, Reason>> {
    let prepared = study.prepare()?;
    prepared.require_score()?;
    if let Err(reason) = study.require_no_fate() {
        return Ok(Err(reason));
    }
    Ok(Halt::split(prepared.carry_out(job).and_then(|(_, carried)| carried.pictures()))?)
}

/// For each row of the table, the weight that `method` gives it, on top of any count or sampling
/// weight; zero where it is not used. A weighted analysis of those rows reproduces the estimate.
pub(crate) fn row_weights(study: &Study, method: Method, job: &Job) -> Result<Vec<f64>> {
    ensure!(
        method.follows_a_route(),
        "{method} has no weights; use ipw, dr, mr, aipw or regression"
    );
    study.require_no_fate()?;
    let prepared = study.prepare()?;
    if let Some(route) = prepared.assumed_route() {
        bail!(WitnessFault::NoFixedWeights.of(&route.witnesses));
    }
    let weights = of_frame(&prepared, prepared.require_score()?, method, job)?;
    let mut by_table_row = vec![0.0; study.table()?.rows()];
    prepared.frame.origins().for_each(|(table_row, row)| by_table_row[table_row] = weights[row]);
    Ok(by_table_row)
}

fn of_frame(
    prepared: &Prepared,
    score: &Score,
    method: Method,
    job: &Job,
) -> Result<Vec<f64>, Halt> {
    if let Some(reason) = &prepared.no_complete_cases {
        return Err(Halt::from(reason.clone()));
    }
    let (frame, (_, mut carried)) = (&prepared.frame, prepared.carry_out(job)?);
    let mut start = match &mut carried {
        Carried::Direct(fitted) => fitted.row_weights(method)?,
        Carried::OnCopies(copies) if let Some(own) = copies.direct_weights(method)? => own,
        Carried::OnCopies(copies) => {
            let mut partial = frame.inputs_named(&score.variables)?;
            partial.retain(|input| input.column.missing() > 0);
            let is_simple = partial.len() == 1 && score.traits().averages_outcome;
            let method = if is_simple { method } else { Method::Ipw };
            // Each variable's own weight. The calibration makes up for their going missing together.
            let mut product = vec![1.0; frame.all().len()];
            for input in partial {
                let own = copies.blanking(input.name())?.row_weights(method)?;
                product.iter_mut().zip(own).for_each(|(product, own)| *product *= own);
            }
            product
        }
    };
    let wanted = carried.find(&[method], &score.terms, false)?.estimates.remove(0)?;
    let compared = score.weighing_treatments(&mut start)?;
    reproducing(&start, &wanted, &compared, frame)
}
