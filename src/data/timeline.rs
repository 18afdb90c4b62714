//! The order in time that names show, such as `bdi.pre`, `bdi.2m` and `bdi.8m`.

use itertools::Itertools;

use super::column::Column;
use super::names::words;

/// In days.
const UNITS: [(&[&str], f64); 5] = [
    (&["h", "hr", "hrs", "hour", "hours"], 1.0 / 24.0),
    (&["d", "day", "days"], 1.0),
    (&["w", "wk", "wks", "week", "weeks"], 7.0),
    (&["m", "mo", "mon", "mos", "mth", "month", "months"], 30.4375),
    (&["y", "yr", "yrs", "year", "years"], 365.25),
];
const MOMENTS: [(&[&str], f64); 4] = [
    (&["screen", "screening"], f64::NEG_INFINITY),
    (&["pre", "base", "baseline", "bl", "before", "entry", "enrolment", "enrollment"], f64::MIN),
    (&["post", "after"], f64::MAX),
    (&["final", "end", "endpoint", "last", "followup", "fu"], f64::INFINITY),
];

/// When a name says that it was measured, and the rest of the name.
fn moment(name: &str) -> Option<(f64, Vec<String>)> {
    let mut words = words(name);
    let among = |table: &[(&[&str], f64)], word: &String| {
        table.iter().find(|(spellings, _)| spellings.contains(&word.as_str())).map(|it| it.1)
    };
    let is_number = |word: &String| word.bytes().all(|byte| byte.is_ascii_digit());
    let Some(place) = words.iter().rposition(is_number) else {
        let found = words.iter().enumerate().find_map(|(at, it)| Some((at, among(&MOMENTS, it)?)));
        let (place, time) = found?;
        words.remove(place);
        return Some((time, words));
    };
    let number: f64 = words.remove(place).parse().ok()?;
    let beside = [Some(place), place.checked_sub(1)].into_iter().flatten();
    let mut units = beside.filter_map(|at| Some((at, among(&UNITS, words.get(at)?)?)));
    // The y of y1 is the variable, and no year.
    let unit = units.next().filter(|&(at, _)| words.len() > 1 || words[at] != "y");
    let days = unit.map_or(1.0, |(at, days)| {
        words.remove(at);
        days
    });
    Some((number * days, words))
}

/// The places of the values of a visit column from first to last, if every one of them says when it is.
pub(super) fn order_of_labels(labels: &[String]) -> Option<Vec<usize>> {
    let moments: Vec<_> = labels.iter().map(|label| moment(label)).collect::<Option<_>>()?;
    // Neither 31/01/2026 nor "Cycle 2 Day 1" is ordered by its last number.
    let numbered = moments.iter().filter(|(time, _)| time.abs() < f64::MAX);
    let are_comparable = numbered.map(|(_, rest)| rest).all_equal()
        && moments.iter().map(|(time, _)| time.to_bits()).all_unique();
    let by_time = |a: &usize, b: &usize| moments[*a].0.total_cmp(&moments[*b].0);
    are_comparable.then(|| (0..labels.len()).sorted_by(by_time).collect())
}

/// The places of those `columns` that are visits, earliest first. A long file says which they are.
/// Otherwise they are those whose names differ from another's only by a time.
pub(crate) fn visits_among(columns: &[&Column]) -> Vec<usize> {
    let places = 0..columns.len();
    let stated = places.clone().filter_map(|at| Some((columns[at].visit()?.place as f64, at)));
    let mut timed: Vec<(f64, usize)> = stated.collect();
    if timed.is_empty() {
        let named = places
            .filter_map(|at| moment(&columns[at].name).map(|(time, rest)| (rest, (time, at))));
        let series = named.into_group_map().into_values();
        timed =
            series.filter(|it| !it.iter().map(|(time, _)| time).all_equal()).flatten().collect();
    }
    timed.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    timed.into_iter().map(|(_, at)| at).collect()
}
