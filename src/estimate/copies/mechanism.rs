//! The odds of being missing, tests of absent edges, and support, where few rows are complete.
//!
//! Each indicator is modelled by itself, on all rows, with the other variables filled in.

use std::sync::Arc;

use rayon::prelude::*;

use super::layout::Blanket;
use super::{FEW_COPIES, with_people};
use crate::estimate::context::{Context, Memo, key_of};
use crate::estimate::diagnostics::Notes;
use crate::estimate::{EdgeTest, MechanismReport, OddsRatio, describe_mechanism, support};
use crate::fit::{Z_95, holm};
use crate::graph::Reading;
use crate::identify::{Mechanism, bits};
use crate::impute::{Draw, Imputer, Pooled};
use crate::job::Halt;
use crate::notice::{Notice, Remark};
use crate::question::{Estimand, Frame, Score};

/// Withholds or warns when rows that miss one of `variables` have no observed row like them. It reads
/// recorded values only, since imputed ones would paper over a hole.
pub(crate) fn check_support(
    mechanism: &Mechanism,
    variables: &[String],
    score: Option<&Score>,
    context: Context,
) -> Result<Vec<Notice>, Halt> {
    let (frame, mut warnings) = (context.frame, Vec::new());
    let is_informed = (0..mechanism.partial.len()).any(|place| mechanism.informing(place) != 0);
    if let Some(score) = score.filter(|_| is_informed) {
        support::check_that_it_applies(score, frame)?;
    }
    for (place, name) in
        mechanism.partial.iter().enumerate().filter(|(_, name)| variables.contains(name))
    {
        context.job.check()?;
        let causes = mechanism.blanket(place).0;
        let check = || {
            let is_outside = |row: usize| score.is_some_and(|score| score.excludes(row, |_| true));
            let (causes, mut own) = (frame.inputs_named(&causes)?, Notes::default());
            let seen = frame.seeing(&[frame.input(name)?]);
            support::check(context, &causes, &seen, Some(name), is_outside, &[], &mut own)?;
            Ok::<_, Halt>(own.warnings)
        };
        let key = key_of((name, &causes, score.is_some(), context.settings.extrapolate));
        warnings.extend(context.memo.support.get_or(key, check)?);
    }
    Ok(warnings)
}

/// Tests every absent edge into an indicator, and gives the odds ratios of those outside `listed`.
pub(crate) fn describe_on_copies(
    mechanism: &Mechanism,
    estimand: Option<&Estimand>,
    listed: &[String],
    context: Context,
) -> Result<MechanismReport, Halt> {
    let imputer = context.imputer(mechanism, estimand)?;
    let mut draws = imputer.draws(FEW_COPIES, context.job)?;
    draws.splice(0..0, imputer.limit());
    let copies: Vec<(&Draw, Frame)> =
        draws.par_iter().map(|draw| (draw, imputer.filled(draw, |_, _| true))).collect();
    let describe = |place: usize| {
        let is_listed = listed.contains(&mechanism.indicators[place]);
        let key = key_of((
            context.imputer_key(mechanism, estimand),
            place,
            mechanism.blanket(place),
            is_listed,
            context.settings,
        ));
        let compute = || one_indicator(mechanism, place, is_listed, &imputer, &copies, context);
        Halt::split(context.memo.described.get_or(key, compute)).map(Result::unwrap_or_default)
    };
    // The question's own variables lead the table.
    let asked = estimand.map(Estimand::columns).unwrap_or_default();
    let mut order = Vec::from_iter(0..mechanism.partial.len());
    order.sort_by_key(|&place| {
        asked.iter().position(|it| *it == mechanism.partial[place]).unwrap_or(usize::MAX)
    });
    let each: Vec<MechanismReport> =
        order.into_par_iter().map(describe).collect::<Result<_, _>>()?;
    let mut report = MechanismReport::default();
    for mut own in each {
        report.odds_ratios.append(&mut own.odds_ratios);
        report.edge_tests.append(&mut own.edge_tests);
    }
    let adjusted = holm(&Vec::from_iter(report.edge_tests.iter().map(|test| test.p)));
    report
        .edge_tests
        .iter_mut()
        .zip(adjusted)
        .for_each(|(test, adjusted)| test.p_adjusted = adjusted);
    Ok(report)
}

fn one_indicator(
    mechanism: &Mechanism,
    place: usize,
    is_listed: bool,
    imputer: &Imputer,
    copies: &[(&Draw, Frame)],
    context: Context,
) -> Result<MechanismReport, Halt> {
    let (units, (name, indicator)) =
        (&imputer.units, (&mechanism.partial[place], &mechanism.indicators[place]));
    let drawn = mechanism.blanket(place).1;
    // Under dropout an indicator follows the one before, and is modelled among those still present.
    let before = bits(drawn)
        .filter(|_| mechanism.reading == Reading::Recorded)
        .map(|bit| &mechanism.partial[bit]);
    let at_risk = units.seeing(&units.inputs_named(before)?);
    let earlier = (1 << place) - 1;
    let blanket = Blanket::new(mechanism, place, units, &at_risk, &[], drawn | earlier)?;
    let alone = blanket.alone(mechanism, place);
    let mut inputs = blanket.indicators.clone();
    inputs.extend(units.shared_inputs().iter().find(|input| input.name() == name).map(Arc::clone));
    let listed = Vec::from_iter(is_listed.then(|| indicator.clone()));
    let describe = |(draw, filled): &(&Draw, Frame), memo: &Memo| {
        let is_at_risk = |unit: usize| {
            at_risk.len() == units.all().len() || at_risk.binary_search(&(unit as u32)).is_ok()
        };
        let (frame, _) =
            with_people(imputer, draw, filled.with_inputs(inputs.iter().cloned()), is_at_risk);
        describe_mechanism(&alone, &listed, Context { frame: &frame, memo, ..context })
    };
    let memo = Memo::of_first_copy();
    let mut each = vec![describe(&copies[0], &memo)?];
    let is_imputed = |name: &String| imputer.imputed().any(|imputed| imputed == name);
    if blanket.usable.iter().any(is_imputed) {
        for copy in &copies[1..] {
            each.push(describe(copy, &memo.for_another_copy())?);
        }
    }
    let is_limit = imputer.has_limit();
    let tables: Vec<_> =
        each.iter().skip(usize::from(is_limit)).map(|it| &it.odds_ratios[..]).collect();
    let mut odds_ratios = pool_odds_ratios(&each[0].odds_ratios, &tables, is_limit);
    odds_ratios.extend(blanket.unrecorded.into_iter().filter(|_| !is_listed).map(|cause| {
        OddsRatio {
            variables: vec![cause.clone()],
            ..OddsRatio::absent(vec![indicator.clone()], cause, Remark::NotRecorded(name.clone()))
        }
    }));
    // The median p-value (Eekhout, van de Wiel and Heymans, BMC Medical Research Methodology 17, 2017).
    let median = |test: &EdgeTest| {
        let same =
            each.iter().filter_map(|it| it.edge_tests.iter().find(|other| other.from == test.from));
        let mut all: Vec<f64> = same.map(|test| test.p).collect();
        all.sort_by(f64::total_cmp);
        EdgeTest { p: all[all.len() / 2], ..test.clone() }
    };
    Ok(MechanismReport { odds_ratios, edge_tests: each[0].edge_tests.iter().map(median).collect() })
}

/// The rows of `leading`, each pooled on the log scale over the `tables` of the copies. If `leading` is
/// their limit, its ratios stand and the copies only widen the intervals.
pub(super) fn pool_odds_ratios(
    leading: &[OddsRatio],
    tables: &[&[OddsRatio]],
    is_limit: bool,
) -> Vec<OddsRatio> {
    let pooled = |(place, row): (usize, &OddsRatio)| {
        let is_same = |other: &&OddsRatio| other.is_for_the_same(row);
        let same = tables.iter().filter_map(|table| {
            table.get(place).filter(is_same).or_else(|| table.iter().find(is_same))
        });
        let on_log_scale = |it: &OddsRatio| {
            it.logarithms.map(|[centre, _, high]| (centre, ((high - centre) / Z_95).powi(2)))
        };
        let (values, variances): (Vec<f64>, Vec<f64>) =
            same.filter_map(on_log_scale).filter(|it| it.1.is_finite()).unzip();
        let Some((own, _)) = on_log_scale(row).filter(|_| values.len() > 1) else {
            return row.clone();
        };
        let pooled = Pooled::new(&values, &variances, f64::INFINITY);
        let (centre, margin) = (
            if is_limit { own } else { pooled.estimate },
            pooled.multiplier() * pooled.total.sqrt(),
        );
        row.clone().valued(centre, margin)
    };
    leading.iter().enumerate().map(pooled).collect()
}
