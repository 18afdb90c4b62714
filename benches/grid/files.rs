//! The files that the benchmark runs on, drawn from a fixed seed into the working folder.

use std::fmt::Write as _;
use std::fs;

use anyhow::Result;
use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::{Exp1, StandardNormal};

/// A cohort's columns are x0, x1 and so on, of which the first are partly missing.
#[derive(Clone, Copy)]
pub struct Cohort {
    pub name: &'static str,
    pub columns: usize,
    pub gappy: usize,
    /// Besides normal numbers it has rounded and skewed ones, scales, and categories of two and four levels.
    pub is_mixed: bool,
    /// Whether a value is missing depends on the true value of the next partly missing column too.
    pub is_mnar: bool,
}

pub const WIDE: Cohort =
    Cohort { name: "wide mixed MAR", columns: 30, gappy: 20, is_mixed: true, is_mnar: false };
pub const NARROW: Cohort =
    Cohort { name: "narrow numeric MAR", columns: 6, gappy: 3, is_mixed: false, is_mnar: false };
/// Any two of the three ways in which they differ occur in every combination.
pub const COHORTS: [Cohort; 4] = [
    NARROW,
    Cohort { name: "narrow mixed MNAR", is_mixed: true, is_mnar: true, ..NARROW },
    Cohort { name: "wide numeric MNAR", is_mixed: false, is_mnar: true, ..WIDE },
    WIDE,
];

/// The further columns that a kind of question needs.
#[derive(Clone, Copy, PartialEq)]
pub enum Extra {
    None,
    /// `treated` and `cured`, both recorded in every row.
    Events,
    /// `time` and `died`.
    FollowUp,
    /// The same, and a partly missing `stage`.
    Curves,
    /// `school`, `stratum` and `pw`.
    Survey,
    /// `arm`, and `y0` to `y3` with dropout, beside the columns that have no gaps.
    Trial,
    /// `income`, which hides itself, and its shadow `rent`, beside the columns that have no gaps.
    Shadow,
}

struct Draws(ChaCha8Rng);

impl Draws {
    fn normal(&mut self) -> f64 {
        self.0.sample(StandardNormal)
    }

    fn happens(&mut self, log_odds: f64) -> bool {
        self.0.random_bool(1.0 / (1.0 + (-log_odds).exp()))
    }

    fn correlated(&mut self, count: usize) -> Vec<f64> {
        let shared = self.normal();
        (0..count).map(|_| 0.5 * shared + self.normal()).collect()
    }
}

fn write(
    name: &str,
    names: &[String],
    rows: usize,
    mut draw: impl FnMut(usize, &mut Draws) -> Vec<String>,
) -> Result<()> {
    let (mut text, mut draws) = (names.join(",") + "\n", Draws(ChaCha8Rng::seed_from_u64(2027)));
    (0..rows).try_for_each(|row| writeln!(text, "{}", draw(row, &mut draws).join(",")))?;
    Ok(fs::write(name, text)?)
}

fn number(value: f64) -> String {
    format!("{value:.5}")
}

fn unless(is_missing: bool, cell: String) -> String {
    if is_missing { "NA".to_owned() } else { cell }
}

impl Cohort {
    /// Three predictors, or ten.
    pub fn predictors(self) -> &'static str {
        if self.columns < 30 {
            "x1 + x2 + x3"
        } else {
            "x1 + x2 + x3 + x4 + x6 + x7 + x9 + x10 + x21 + x22"
        }
    }

    /// The column with no gaps on which it depends whether this one is missing.
    pub fn cause(self, column: usize) -> usize {
        self.gappy + column % (self.columns - self.gappy)
    }

    /// Writes data.csv, and two graphs of it: true.dag, and rival.dag in which nothing goes missing not at random.
    /// Returns the files that a user would name.
    pub fn write(self, rows: usize, extra: Extra) -> Result<Vec<&'static str>> {
        let first = if matches!(extra, Extra::Trial | Extra::Shadow) { self.gappy } else { 0 };
        let further: &[&str] = match extra {
            Extra::None => &[],
            Extra::Events => &["treated", "cured"],
            Extra::FollowUp => &["time", "died"],
            Extra::Curves => &["time", "died", "stage"],
            Extra::Survey => &["school", "stratum", "pw"],
            Extra::Trial => &["arm", "y0", "y1", "y2", "y3"],
            Extra::Shadow => &["income", "rent"],
        };
        let own = (first..self.columns).map(|column| format!("x{column}"));
        let names = Vec::from_iter(own.chain(further.iter().map(|&it| it.to_owned())));
        write("data.csv", &names, rows, |row, draws| {
            let normals = draws.correlated(self.columns);
            let mut cells =
                Vec::from_iter((first..self.columns).map(|it| self.cell(it, &normals, draws)));
            cells.extend(extra.cells(row, &normals, draws));
            cells
        })?;
        let variables = &names[..names.len() - if extra == Extra::Survey { 3 } else { 0 }];
        // The treatment has only its true causes, and comes before x0.
        let is_drawn = |&(a, b): &(&String, &String)| b != "treated" || a == "x1" || a == "x3";
        let order = variables.iter().sorted_by_key(|name| ["x0", "cured"].contains(&name.as_str()));
        let joined = order
            .tuple_combinations()
            .filter(is_drawn)
            .map(|(a, b)| format!("{a} -> {b}\n"))
            .join("");
        let arrows = |is_mnar: bool| {
            let unseen = |it: usize| Some((it + 1) % self.gappy).filter(|_| is_mnar);
            let causes =
                |it: usize| [self.cause(it)].into_iter().chain(unseen(it)).map(move |by| (by, it));
            (first..self.gappy)
                .flat_map(causes)
                .map(|(by, it)| format!("x{by} -> R_x{it}\n"))
                .join("")
        };
        let hides = match extra {
            Extra::Shadow => format!("{{ {} }} -> R_income\n", names[..names.len() - 1].join(" ")),
            Extra::Curves => "R_stage\n".to_owned(),
            _ => String::new(),
        };
        fs::write("true.dag", format!("dag {{\n{joined}{}{hides}}}\n", arrows(self.is_mnar)))?;
        fs::write("rival.dag", format!("dag {{\n{joined}{}}}\n", arrows(!self.is_mnar)))?;
        let is_drawn = extra == Extra::Shadow || self.is_mnar && extra != Extra::Trial;
        Ok(["data.csv"].into_iter().chain(is_drawn.then_some("true.dag")).collect())
    }

    /// From 8% to 20% of a partly missing column are missing.
    fn cell(self, column: usize, normals: &[f64], draws: &mut Draws) -> String {
        let z = normals[column];
        let above = |cuts: &[f64]| cuts.iter().filter(|&&cut| z > cut).count();
        let unseen = if self.is_mnar { 0.4 * normals[(column + 1) % self.gappy] } else { 0.0 };
        let log_odds =
            1.2 * column as f64 / self.gappy as f64 - 2.6 + 0.55 * normals[self.cause(column)];
        let cell = match column % 6 {
            0 if self.is_mixed => (50.0 + 10.0 * z).round().to_string(),
            1 if self.is_mixed => number((z / 2.0).exp()),
            2 if self.is_mixed => ["no", "yes"][above(&[0.3])].to_owned(),
            4 if self.is_mixed => above(&[-1.2, -0.4, 0.4, 1.2]).to_string(),
            5 if self.is_mixed => {
                ["north", "east", "south", "west"][above(&[-0.8, 0.0, 0.8])].to_owned()
            }
            _ => number(z + 10.0),
        };
        unless(column < self.gappy && draws.happens(log_odds + unseen), cell)
    }
}

impl Extra {
    fn cells(self, row: usize, normals: &[f64], draws: &mut Draws) -> Vec<String> {
        let (risk, last) = (0.4 * normals[1] + 0.3 * normals[3], normals[normals.len() - 3]);
        let flag = |is_so: bool| u8::from(is_so).to_string();
        match self {
            Self::None => Vec::new(),
            Self::Events => {
                let is_treated = draws.happens(risk);
                vec![
                    flag(is_treated),
                    flag(draws.happens(risk + 0.4 * f64::from(is_treated) - 1.5)),
                ]
            }
            Self::FollowUp => {
                let time = 6.0 * draws.0.sample::<f64, _>(Exp1) / risk.exp();
                let censored = draws.0.random_range(1.0..10.0);
                vec![format!("{:.3}", time.min(censored) + 0.001), flag(time < censored)]
            }
            Self::Curves => {
                let stage = unless(draws.happens(-2.0), flag(draws.happens(risk)));
                [Self::FollowUp.cells(row, normals, draws), vec![stage]].concat()
            }
            Self::Survey => vec![
                format!("s{}", row % 200),
                format!("h{}", row % 20),
                number(1.0 + (row % 7) as f64),
            ],
            Self::Trial => {
                let (is_active, level, mut has_left) =
                    (row.is_multiple_of(2), last + draws.normal(), false);
                let mut cells = vec![["placebo", "drug"][usize::from(is_active)].to_owned()];
                for visit in 0..4 {
                    let value =
                        level - 0.1 * f64::from(visit * u8::from(is_active)) + draws.normal();
                    cells.push(unless(has_left, number(value)));
                    has_left |= draws.happens(0.3 * value - 2.2);
                }
                cells
            }
            Self::Shadow => {
                let income = 0.5 * last + draws.normal();
                vec![
                    unless(draws.happens(0.6 * income - 1.0), number(income)),
                    number(income + draws.normal()),
                ]
            }
        }
    }
}

/// Nine covariates, and a y that is missing at random given them in about 30% of rows.
pub fn one_outcome(rows: usize) -> Result<()> {
    let names = Vec::from_iter((1..=9).map(|it| format!("x{it}")).chain(["y".to_owned()]));
    write("data.csv", &names, rows, |_, draws| {
        let row = draws.correlated(10);
        let score: f64 =
            row[..9].iter().zip(0..).map(|(x, j)| x * (0.4 - 0.08 * f64::from(j))).sum();
        let y = unless(!draws.happens(1.0 + score), number(row[9] + score + 0.3 * row[8]));
        row[..9].iter().map(|&x| number(x)).chain([y]).collect()
    })
}
