//! Two worlds side by side: what is seen, what is hidden, and the two answers.

use itertools::Itertools;
use ratatui::style::Style;

use crate::identify::{Disputed, Identification, Verdict, Worlds};
use crate::job::{Cancelled, Job};
use crate::report::blocks::Medium;
use crate::report::worlds::{self, Line, NAMES};
use crate::study::Study;
use crate::text;
use crate::tui::paint::{Sheet, bars, cells, theme};

/// Room for a figure such as 100.0%, with a space on either side.
const FIGURE: usize = 8;
const BARS: std::ops::RangeInclusive<usize> = 4..=24;
const LABELS: std::ops::RangeInclusive<usize> = 28..=64;
/// However short the screen, so many kinds of row come before the answers.
const FEWEST_SEEN: usize = 3;

pub(super) struct Found {
    verdicts: Identification,
    /// For the most specific verdict that is "not identified".
    worlds: Option<Worlds>,
}

pub(super) fn find(study: &Study, job: &Job) -> Result<Found, Cancelled> {
    let mut verdicts = study.identify_by_rules();
    study.settle(&mut verdicts, job)?;
    let worlds = verdicts.disputed().first().map(|&it| study.two_worlds(&verdicts, it, job));
    Ok(Found { worlds: worlds.transpose()?.flatten(), verdicts })
}

/// As many rows are listed as leave the answers and the edges in sight. The others follow those.
pub(super) fn write(Found { verdicts, worlds }: &Found, sheet: &mut Sheet, rows: usize) {
    let Some(found) = worlds else { return sheet.paragraph(why_none(verdicts)) };
    let (seen, hidden, answer) =
        (worlds::seen(found), worlds::hidden(found), worlds::answer(found));
    let grid = Grid::new(sheet.width, seen.iter().chain(&hidden).chain([&answer]));
    let commonest = Some(seen.first().map_or(1.0, |line| line.values[0]));
    let claim = aside(verdicts, found).into_iter().chain([worlds::claim(found)]).join(" ");
    let page = |(seen_count, hidden_count): (usize, usize)| {
        let mut page = Sheet::new(sheet.width).with_measure(sheet.measure);
        page.paragraph(&claim);
        grid.heading(&mut page, "What is seen: the same", NAMES);
        grid.lines(&mut page, &seen[..seen_count], commonest, theme::PLAIN);
        if seen_count < seen.len() {
            let more = format!("and {} more, further down", seen.len() - seen_count);
            page.item("  ", theme::FAINT, &more, theme::FAINT);
        }
        if hidden_count > 0 {
            grid.heading(&mut page, "What is hidden: different", [""; 2]);
            grid.lines(&mut page, &hidden[..hidden_count], None, theme::CAUTION);
        }
        grid.heading(&mut page, title(found.disputed), [""; 2]);
        grid.lines(&mut page, std::slice::from_ref(&answer), None, theme::ALARM);
        page.gap();
        page.paragraph(worlds::setup(found));
        worlds::edges(found, &mut page);
        page.lines
    };
    // To hide one row behind a line that says so would save nothing.
    let fewer = (FEWEST_SEEN..seen.len().saturating_sub(1).min(rows)).rev();
    let counts = [seen.len()].into_iter().chain(fewer).map(|count| (count, hidden.len().min(1)));
    let counts = [(seen.len(), hidden.len())].into_iter().chain(counts);
    let count = counts.find_or_last(|&count| page(count).len() <= rows).unwrap_or_default();
    let mut lines = page(count);
    if lines.len() > rows {
        lines.retain(|line| line.width() > 0);
    }
    sheet.lines.extend(lines);
    worlds::caveat(found).into_iter().for_each(|caveat| sheet.aside(caveat));
    if count.0 < seen.len() {
        grid.heading(sheet, "The rest that is seen", NAMES);
        grid.lines(sheet, &seen[count.0..], commonest, theme::PLAIN);
    }
    grid.heading(sheet, "How each world is made", NAMES);
    grid.lines(sheet, &worlds::chances(found), None, theme::PLAIN);
}

fn title(disputed: Disputed) -> &'static str {
    match disputed {
        Disputed::Question => "The two answers",
        Disputed::TargetLaw => "The two target laws",
        Disputed::FullLaw => "The two full laws",
    }
}

/// So that worlds about a law are not taken to be about the question.
fn aside(verdicts: &Identification, worlds: &Worlds) -> Option<String> {
    let answer = verdicts.estimand.as_ref().filter(|_| worlds.disputed != Disputed::Question)?;
    Some(format!("Your question is {}, and these worlds are not about it.", answer.verdict.words()))
}

fn why_none(verdicts: &Identification) -> &'static str {
    let laws = [verdicts.full_law.verdict, verdicts.target_law.verdict];
    let mut all = verdicts.estimand.iter().map(|answer| answer.verdict).chain(laws);
    if !verdicts.disputed().is_empty() {
        worlds::TOO_LARGE
    } else if verdicts.estimand.as_ref().is_some_and(|it| it.confounding().is_some()) {
        "Two worlds show what missing values hide, and it is confounding that stands in this effect's way."
    } else if all.all(Verdict::is_identified) {
        "Everything is identified: populations that obey this graph and give the same data also give \
         the same answers. Two worlds show here when a verdict is \"not identified\"."
    } else {
        "No verdict is \"not identified\", so there are no two worlds to show."
    }
}

/// The widths of a label and of each world's bar.
struct Grid {
    label: usize,
    bar: usize,
}

impl Grid {
    fn new<'a>(width: usize, lines: impl Iterator<Item = &'a Line>) -> Self {
        let wanted = cells::widest(lines.map(|line| &line.label)) + 5;
        let label = wanted.clamp(*LABELS.start(), *LABELS.end()).min(width * 11 / 20);
        let bar = ((width - label) / 2).saturating_sub(FIGURE).clamp(*BARS.start(), *BARS.end());
        Self { label, bar }
    }

    fn heading(&self, sheet: &mut Sheet, title: &str, names: [&str; 2]) {
        let names = names.map(|name| (cells::left(name, self.bar + FIGURE), theme::STRONG));
        sheet.gap();
        sheet.row([(cells::left(title, self.label), theme::HEADING)].into_iter().chain(names));
    }

    /// With a `scale`, that value fills a bar. Otherwise a bar lies on a track that stands for the whole.
    fn lines(&self, sheet: &mut Sheet, lines: &[Line], scale: Option<f64>, style: Style) {
        for line in lines {
            let side = |(value, figure): (f64, String)| {
                let bar = match scale {
                    // Rounding error must not draw the two worlds differently.
                    Some(most) => bars::bar(value / most + 1e-9, self.bar),
                    None => bars::gauge(value / line.most, self.bar),
                };
                (format!("{bar} {figure:>6} "), style)
            };
            let label = text::wrap(&line.label, self.label.saturating_sub(5).max(1));
            for (place, words) in label.iter().enumerate() {
                let indent = if place == 0 { "  " } else { "    " };
                let words = (cells::left(&format!("{indent}{words}"), self.label), theme::PLAIN);
                let sides = line.values.into_iter().zip(line.figures()).map(side);
                sheet.row([words].into_iter().chain(sides.filter(|_| place == 0)));
            }
        }
    }
}
