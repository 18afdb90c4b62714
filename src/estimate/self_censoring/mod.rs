//! Estimates for a variable that censors itself, from its shadows and instruments.
//!
//! They pick one point on the curve of the tilt γ. The interval inverts the joint test of γ and of the
//! answer, so it keeps its level however weak they are, and then has no ends.
//!
//! `ipw`, `regression`, `aipw` and `dr` each solve their own form of the equation for γ. A number
//! enters the odds as a straight line, whatever is asked of it. Under true values a cause with gaps
//! joins the odds-ratio model, so a row needs every cause; `recorded` has the other reading.

mod bounds;
mod combination;
mod equations;
mod inversion;
mod recorded;
mod region;
mod scan;
mod tilted;

use rayon::prelude::*;
use serde::Serialize;

pub(crate) use self::bounds::instrument_bounds;
use self::equations::{Equations, Probe};
use self::inversion::Inversion;
use self::recorded::with_recorded_causes;
use self::region::Region;
use self::scan::{FURTHEST, scan};
use super::context::{Context, Memo};
use super::diagnostics::{Diagnostics, Guarantee, Notes};
use super::fitted::Fitted;
use super::sensitivity::Tilt;
use super::support;
use crate::fit::Rows;
use crate::identify::{AssumedRoute, Route};
use crate::job::{Cancelled, Halt};
use crate::notice::{FitNotice, Notice, WitnessFault, require};
use crate::question::{Estimate, Method, Score, Term, TermId};

/// The log odds ratio of being missing that the variable's own value brings.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Gamma {
    /// The level that it is for, such as `cured=yes`. Without one it is for one unit.
    pub level: Option<String>,
    /// Absent when the witnesses are weak.
    pub estimate: Option<f64>,
    /// The ends of its 95% interval, which may be infinite.
    pub low: f64,
    pub high: f64,
}

/// A 95% interval that holds however weak the witnesses are. An end may be infinite.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct InvertedInterval {
    pub method: Method,
    pub term: String,
    #[serde(skip)]
    pub term_id: TermId,
    pub low: f64,
    pub high: f64,
}

pub(crate) struct SelfCensoring {
    /// For each method in turn, each term.
    pub estimates: Vec<Result<Vec<Estimate>, Halt>>,
    /// Those of `dr` first, whether or not it was asked for.
    pub intervals: Vec<InvertedInterval>,
    /// By `dr`.
    pub gamma: Gamma,
    /// At the estimate of γ, if there is one.
    pub diagnostics: Option<Diagnostics>,
    pub warnings: Vec<Notice>,
}

impl SelfCensoring {
    pub(crate) const METHODS: [Method; 4] =
        [Method::Dr, Method::Aipw, Method::Ipw, Method::Regression];

    /// `leading` is the term whose level γ is for, where the variable has levels.
    pub(crate) fn find(
        assumed: &AssumedRoute,
        score: &Score,
        (terms, leading): (&[Term], &Term),
        methods: &[Method],
        context: Context,
    ) -> Result<Self, Halt> {
        let witnesses = &assumed.witnesses;
        let rows = context.frame.seeing(&context.frame.inputs_named(&assumed.held)?);
        let (frame, mechanism) = with_recorded_causes(assumed, context.frame)?;
        let tilt = Tilt::of_own_value(&witnesses.variable, score, leading, &frame)?
            .ok_or_else(|| WitnessFault::ManyLevels.of(witnesses))?;
        let place = mechanism.partial.iter().position(|it| *it == witnesses.variable).unwrap_or(0);
        // Every γ gets the same curves and interactions, which are screened for once.
        let (quiet, memos) = (context.job.quiet(), [(); 2].map(|()| Memo::of_first_copy()));
        let [fitting, testing] =
            memos.each_ref().map(|memo| Context { frame: &frame, memo, job: &quiet, ..context });
        let odds = (mechanism.indicators[place].as_str(), mechanism.blanket(place).0);
        let route = Route::OddsRatios(mechanism.clone());
        let mut warnings = Fitted::new(&route, score, fitting)?.finish().1;
        warnings.retain(|it| matches!(it, Notice::Fit(FitNotice::UnsupportedRows(_))));
        warnings.extend(check_shadows(assumed, &rows, context)?);
        let equations = Equations::new(witnesses, odds, rows, &tilt, testing)?;

        let others = methods.iter().filter(|&&method| method != Method::Dr);
        let tried = Vec::from_iter([Method::Dr].into_iter().chain(others.copied()));
        let span = tilt.span_of_two_values(&frame);
        let scan = scan(&equations, &tried, span, frame.is_a_law())?;
        require!(scan[0].len() > 1, WitnessFault::TooFewRows.of(witnesses));
        let inversion = Inversion {
            equations: &equations,
            route: &route,
            score,
            terms,
            tilt: &tilt,
            limit: span.map(|span| FURTHEST * span.recip()),
            context: fitting,
        };
        let invert = |(&method, scan): (&Method, Vec<Probe>)| {
            let at = |gamma| Ok(Halt::split(equations.probe(gamma, method))?.ok());
            let region = Region::new(scan, &at)?;
            let is_relevant = match region.roots[..] {
                [root] => Halt::split(equations.are_relevant(root))?.unwrap_or(false),
                _ => true,
            };
            let region = region.judged(is_relevant, span.is_none());
            let found = inversion.run(method, &region)?;
            Ok::<_, Cancelled>((region, found))
        };
        let found: Vec<_> = tried.par_iter().zip(scan).map(invert).collect::<Result<_, _>>()?;

        let (region, robust) = &found[0];
        let [low, high] = region.hull().ok_or_else(|| WitnessFault::Contradicted.of(witnesses))?;
        let estimate = region.estimate().map(|place| region.probes[place].gamma);
        // A point that only some method finds has been picked for passing, so `dr` decides for all.
        let points = |method: &Method| {
            let (region, own) = &found[tried.iter().position(|it| it == method).unwrap_or(0)];
            require!(
                estimate.is_none() || region.hull().is_some(),
                WitnessFault::Contradicted.of(witnesses)
            );
            let points = own.points.clone().filter(|_| estimate.is_some());
            points.unwrap_or_else(|| Err(WitnessFault::Weak.of(witnesses).into()))
        };
        let diagnostics = robust.checks.clone().map(|(diagnostics, own)| {
            warnings.extend(own);
            let guarantee = match diagnostics.guarantee {
                Guarantee::EitherModel => Guarantee::EitherModelAndUnseenOdds,
                other => other,
            };
            Diagnostics { guarantee, ..diagnostics }
        });
        Ok(Self {
            estimates: methods.iter().map(points).collect(),
            intervals: found.iter().flat_map(|(_, own)| own.intervals.clone()).collect(),
            gamma: Gamma { level: tilt.level_label(&frame), estimate, low, high },
            diagnostics,
            warnings,
        })
    }
}

/// A shadow has no effect on what is missing, so wherever it lies some of `rows` must have the variable.
fn check_shadows(
    assumed: &AssumedRoute,
    rows: &Rows,
    context: Context,
) -> Result<Vec<Notice>, Halt> {
    let (frame, mut notes) = (context.frame, Notes::default());
    let own = &frame.input(&assumed.witnesses.variable)?.column;
    let (shadows, seen) =
        (frame.inputs_named(&assumed.witnesses.shadows)?, rows.filter(|row| !own.is_missing(row)));
    let is_unused = |row: usize| rows.binary_search(&(row as u32)).is_err();
    support::check(context, &shadows, &seen, None, is_unused, &[], &mut notes)?;
    Ok(notes.warnings)
}
