//! Finding incomplete rows that no complete row resembles.
//!
//! The weights cannot show this: where nobody responds there is no row to carry a large one.

use rayon::prelude::*;

use super::context::Context;
use super::diagnostics::Notes;
use crate::fit::thresholds::{
    LEAST_HOLE_ROWS, LEAST_HOLE_SHARE, MOST_COMPLETE_IN_HOLE, WITHHOLD_SHARE,
};
use crate::fit::{Input, Levels, Masses, Rows};
use crate::job::Halt;
use crate::notice::{Extent, FitNotice, FitReason, Unsupported, Whereabouts};
use crate::question::{Frame, Operator, Score, Test};

/// Larger data are screened on this many rows, and searched in full only where that finds a hole.
const SCREENED_ROWS: usize = 8192;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Complete,
    Incomplete,
    /// Known to be outside the estimand's subgroup.
    Ignored,
}

struct Region {
    extents: Vec<Extent>,
    /// A filter that leaves the region out, when one test can.
    remedy: Option<Test>,
    incomplete: Vec<u32>,
}

/// Withholds or warns when incomplete rows lack support in the response models' `inputs`.
/// `complete` are the rows that have `variable`, or else all that is needed. `stranded` are rows that a fit has already separated from all complete ones.
pub(super) fn check(
    context: Context,
    inputs: &[&Input],
    complete: &Rows,
    variable: Option<&str>,
    is_ignored: impl Fn(usize) -> bool,
    stranded: &[u32],
    notes: &mut Notes,
) -> Result<(), Halt> {
    let all = context.frame.all();
    let mut status = vec![Status::Incomplete; all.len()];
    complete.indices().for_each(|row| status[row] = Status::Complete);
    all.indices().filter(|&row| is_ignored(row)).for_each(|row| status[row] = Status::Ignored);
    let search = HoleSearch { masses: context.frame.masses(), status: &status, inputs };
    let screened: Vec<u32> =
        all.iter().copied().step_by(all.len().div_ceil(SCREENED_ROWS).max(1)).collect();
    let found =
        inputs.par_iter().flat_map_iter(|input| match (input.categories(), input.numbers()) {
            (Some(levels), _) => search.categories(input, levels, all),
            (None, Some(values))
                if all.len() <= SCREENED_ROWS
                    || !search.intervals(input, values, &screened).is_empty() =>
            {
                search.intervals(input, values, all)
            }
            _ => Vec::new(),
        });
    let mut regions: Vec<Region> = found.collect();
    let people =
        |rows: &[u32]| rows.iter().map(|&row| search.masses.count(row as usize)).sum::<f64>();
    // The plainest description of most of the trouble: a region with a remedy wins near ties.
    let rank = |region: &Region| {
        people(&region.incomplete) * if region.remedy.is_some() { 2.0 } else { 1.0 }
    };
    regions.sort_by(|a, b| rank(b).total_cmp(&rank(a)));
    let stranded =
        stranded.iter().copied().filter(|&row| status[row as usize] == Status::Incomplete);
    let mut unsupported: Vec<u32> =
        regions.iter().flat_map(|region| region.incomplete.clone()).chain(stranded).collect();
    unsupported.sort_unstable();
    unsupported.dedup();
    if unsupported.is_empty() {
        return Ok(());
    }
    let place = match regions.first() {
        Some(first) if first.incomplete.len() == unsupported.len() => {
            Whereabouts::With(first.extents.clone())
        }
        Some(first) => Whereabouts::SuchAs(first.extents.clone()),
        None => Whereabouts::Corner(inputs.iter().map(|input| input.name().to_owned()).collect()),
    };
    let remedy = regions.first().and_then(|first| first.remedy.as_ref());
    judge(place, variable, remedy, people(&unsupported), context, notes)
}

/// Halts when those outside the subgroup hardly ever answer, as when the question is not put to them.
pub(super) fn check_that_it_applies(score: &Score, frame: &Frame) -> Result<(), Halt> {
    let outside =
        |rows: &Rows| frame.masses().count_of(&rows.filter(|row| score.excludes(row, |_| true)));
    if outside(&score.seen) < MOST_COMPLETE_IN_HOLE * outside(frame.all()) {
        return Err(FitReason::DoesNotApply(score.gate.label.clone()).into());
    }
    Ok(())
}

/// Decides what `people` unsupported rows mean for the estimates.
pub(super) fn judge(
    place: Whereabouts,
    variable: Option<&str>,
    remedy: Option<&Test>,
    people: f64,
    context: Context,
    notes: &mut Notes,
) -> Result<(), Halt> {
    let share = people / context.frame.people();
    let (variable, filter) = (variable.map(str::to_owned), remedy.map(Test::to_string));
    let rows = Unsupported { variable, people, share, place, filter };

    // One row at the edge of a handful is no evidence of a hole.
    if share >= WITHHOLD_SHARE && people != 1.0 && !context.settings.extrapolate {
        return Err(FitReason::Unsupported(rows).into());
    }
    notes.warn(FitNotice::UnsupportedRows(rows));
    Ok(())
}

#[derive(Clone, Copy, Default)]
struct Tally {
    complete: f64,
    all: f64,
}

impl Tally {
    fn plus(self, other: Self) -> Self {
        Self { complete: self.complete + other.complete, all: self.all + other.all }
    }

    /// Positive while the rows are less than one percent complete.
    fn emptiness(self) -> f64 {
        MOST_COMPLETE_IN_HOLE * self.all - self.complete
    }

    /// Large, nearly empty, and emptier than chance explains. Without the last condition, sound
    /// data in which few rows are complete would be full of holes.
    fn is_hole_in(self, whole: Self) -> bool {
        let expected = self.all * whole.complete / whole.all;
        let likelihood = if self.complete > 0.0 {
            self.complete * (1.0 + (expected / self.complete).ln())
        } else {
            0.0
        };
        self.all >= LEAST_HOLE_ROWS.max(LEAST_HOLE_SHARE * whole.all)
            && self.emptiness() >= 0.0
            && self.complete < expected / 4.0
            && expected - likelihood >= whole.all.ln() + 2.0
    }
}

struct HoleSearch<'a> {
    masses: &'a Masses,
    status: &'a [Status],
    inputs: &'a [&'a Input],
}

impl HoleSearch<'_> {
    fn tally(&self, rows: &[u32]) -> Tally {
        rows.iter().fold(Tally::default(), |tally, &row| {
            let count = self.masses.count(row as usize);
            tally.plus(Tally {
                complete: count * f64::from(self.status[row as usize] == Status::Complete),
                all: count,
            })
        })
    }

    fn region(&self, extents: Vec<Extent>, remedy: Option<Test>, rows: &[u32]) -> Region {
        let incomplete = rows
            .iter()
            .copied()
            .filter(|&row| self.status[row as usize] == Status::Incomplete)
            .collect();
        Region { extents, remedy, incomplete }
    }

    fn observed(&self, input: &Input, rows: &[u32]) -> Vec<u32> {
        let is_usable = |&row: &u32| {
            self.status[row as usize] != Status::Ignored && !input.column.is_missing(row as usize)
        };
        rows.iter().copied().filter(is_usable).collect()
    }

    /// Whether enough incomplete `rows` come in a run for a hole, or they all come in one.
    fn may_have_a_hole(&self, rows: &[u32]) -> bool {
        let is_complete = |row: u32| self.status[row as usize] == Status::Complete;
        let runs = rows.chunk_by(|&a, &b| is_complete(a) == is_complete(b));
        let is_long = |run: &[u32]| !is_complete(run[0]) && self.tally(run).all >= LEAST_HOLE_ROWS;
        runs.clone().nth(2).is_none() || runs.clone().any(is_long)
    }

    /// Whether some level has enough incomplete `rows` in a run for a hole, which few do.
    fn has_long_run(&self, levels: &Levels, rows: &[u32]) -> bool {
        let mut runs = vec![0.0; levels.labels.len() + 1];
        rows.iter().any(|&row| {
            let run = &mut runs[usize::from(levels.codes[row as usize]).min(levels.labels.len())];
            *run = (*run + self.masses.count(row as usize))
                * f64::from(self.status[row as usize] != Status::Complete);
            *run >= LEAST_HOLE_ROWS
        })
    }

    /// `rows` within each level of each categorical input but `except` that may have a hole, in their order.
    fn strata(&self, except: &Input, rows: &[u32]) -> impl Iterator<Item = (Extent, Vec<u32>)> {
        let others = self.inputs.iter().filter(|other| other.name() != except.name());
        others
            .filter_map(|other| Some((other.name(), other.categories()?)))
            .filter(|(_, levels)| self.has_long_run(levels, rows))
            .flat_map(|(name, levels)| {
                by_level(levels, rows)
                    .map(move |(level, rows)| (Extent::Level(name.to_owned(), level.clone()), rows))
            })
    }

    fn categories(&self, input: &Input, levels: &Levels, rows: &[u32]) -> Vec<Region> {
        let (name, rows) = (input.name(), self.observed(input, rows));
        let whole = self.tally(&rows);
        // A level has its own coefficient, so enough respondents support it however rare they are.
        let is_hole = |tally: Tally| tally.is_hole_in(whole) && tally.complete < LEAST_HOLE_ROWS;
        let mut regions = Vec::new();
        for (level, rows) in by_level(levels, &rows) {
            let (tally, own) = (self.tally(&rows), Extent::Level(name.to_owned(), level.clone()));
            if tally.complete == 0.0 || is_hole(tally) {
                let remedy = Test {
                    column: name.to_owned(),
                    comparison: Operator::NotEqual,
                    value: level.clone(),
                };
                regions.push(self.region(vec![own], Some(remedy), &rows));
                continue;
            }
            for (stratum, rows) in
                self.strata(input, &rows).filter(|(_, rows)| is_hole(self.tally(rows)))
            {
                regions.push(self.region(vec![own.clone(), stratum], None, &rows));
            }
        }
        regions
    }

    fn intervals(&self, input: &Input, values: &[f64], rows: &[u32]) -> Vec<Region> {
        let sorted = match rows.len() == values.len() {
            true => self.observed(input, input.rising()),
            false => {
                let mut rows = self.observed(input, rows);
                rows.sort_unstable_by(|&a, &b| values[a as usize].total_cmp(&values[b as usize]));
                rows
            }
        };
        let whole = self.tally(&sorted);
        let mut regions = Vec::new();
        let strata = self.strata(input, &sorted).map(|(stratum, rows)| (Some(stratum), rows));
        let unstratified = self.may_have_a_hole(&sorted).then(|| (None, sorted.clone()));
        for (stratum, rows) in unstratified.into_iter().chain(strata) {
            let ties: Vec<&[u32]> =
                rows.chunk_by(|&a, &b| values[a as usize] == values[b as usize]).collect();
            let tallies: Vec<Tally> = ties.iter().map(|tie| self.tally(tie)).collect();
            let split = outright_split(&tallies).filter(|_| stratum.is_none());
            for hole in split.map_or_else(|| holes(&tallies, whole), |split| vec![split]) {
                let (extent, remedy) =
                    describe(input.name(), &hole, ties.len(), |tie| values[ties[tie][0] as usize]);

                let extents = stratum.iter().cloned().chain([extent]).collect();
                regions.push(self.region(
                    extents,
                    remedy.filter(|_| stratum.is_none()),
                    &ties[hole].concat(),
                ));
            }
        }
        regions
    }
}

fn by_level<'a>(
    levels: &'a Levels,
    rows: &[u32],
) -> impl Iterator<Item = (&'a String, Vec<u32>)> + use<'a> {
    let mut groups = vec![Vec::new(); levels.labels.len()];
    for &row in rows {
        if let Some(group) = groups.get_mut(usize::from(levels.codes[row as usize])) {
            group.push(row);
        }
    }
    levels.labels.iter().zip(groups).filter(|(_, rows)| !rows.is_empty())
}

type Span = std::ops::Range<usize>;

/// The incomplete end, when one value has every complete row on one side and no others.
fn outright_split(tallies: &[Tally]) -> Option<Span> {
    let first = tallies.iter().position(|tally| tally.complete > 0.0)?;
    let last = tallies.iter().rposition(|tally| tally.complete > 0.0)?;
    tallies[first..=last].iter().all(|tally| tally.complete == tally.all).then_some(())?;
    match (first == 0, last + 1 == tallies.len()) {
        (true, false) => Some(last + 1..tallies.len()),
        (false, true) => Some(0..first),
        _ => None,
    }
}

/// Runs of neighbouring values that are holes. Each run grows while it stays under one percent
/// complete and is cut back to its emptiest extent, so a stray respondent neither hides nor ends it.
fn holes(tallies: &[Tally], whole: Tally) -> Vec<Span> {
    let sum =
        |span: Span| tallies[span].iter().fold(Tally::default(), |sum, &tally| sum.plus(tally));
    let (mut found, mut start) = (Vec::new(), 0);
    while start < tallies.len() {
        let (mut running, mut best, mut end, mut reach) =
            (Tally::default(), Tally::default(), start, start);
        while let Some(next) = tallies
            .get(reach)
            .map(|&tally| running.plus(tally))
            .filter(|next| next.emptiness() >= 0.0)
        {
            (running, reach) = (next, reach + 1);
            if running.emptiness() > best.emptiness() || reach == tallies.len() {
                (best, end) = (running, reach);
            }
        }
        if best.is_hole_in(whole) {
            found.push(if sum(0..end).emptiness() >= 0.0 && found.is_empty() {
                0..end
            } else {
                start..end
            });
        }
        start = end.max(start + 1);
    }
    found
}

fn describe(
    name: &str,
    hole: &Span,
    length: usize,
    value: impl Fn(usize) -> f64,
) -> (Extent, Option<Test>) {
    let remedy = |comparison, bound: f64| {
        Some(Test { column: name.to_owned(), comparison, value: bound.to_string() })
    };
    let name = name.to_owned();
    match (hole.start.checked_sub(1).map(&value), (hole.end < length).then(|| value(hole.end))) {
        (None, None) => (Extent::Any(name), None),
        (Some(below), None) => (Extent::Over(name, below), remedy(Operator::AtMost, below)),
        (None, Some(above)) => (Extent::Under(name, above), remedy(Operator::AtLeast, above)),
        _ => (Extent::Between(name, value(hole.start), value(hole.end - 1)), None),
    }
}
