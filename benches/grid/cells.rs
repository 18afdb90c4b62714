//! The grid itself: a row for each task, and a column for each kind of file.

use anyhow::Result;
use itertools::Itertools;

use super::files::{COHORTS, Cohort, Extra};
use super::process::{Measured, measure};
use super::screen::{Workbench, has_estimates};
use super::{LACUNA, median, rounded};

pub const USUAL_ROWS: usize = 5000;

enum Run {
    /// Words are split at commas. FILES stands for the data and any graph, and X for the predictors.
    Command(&'static str),
    /// From starting the workbench on the regression to its estimates.
    Open,
    /// From taking away an arrow into the indicator of this column to the new estimates.
    Toggle(usize),
}

use Run::{Command, Open, Toggle};

#[rustfmt::skip]
const TASKS: &[(&str, Extra, Run)] = &[
    ("regression", Extra::None, Command("estimate,FILES,--regress,x0 ~ X")),
    ("mean", Extra::None, Command("estimate,FILES,--mean,x0")),
    ("median", Extra::None, Command("estimate,FILES,--quantile,x0")),
    ("splines", Extra::None, Command("estimate,FILES,--regress,x0 ~ log(x1) + ns(x3; 3)")),
    ("`icin`", Extra::None, Command("estimate,data.csv,--preset,icin,--regress,x0 ~ X")),
    ("`mr`", Extra::None, Command("estimate,data.csv,--methods,mr,--mean,x0")),
    ("`mi`", Extra::None, Command("estimate,FILES,--methods,mi,--regress,x0 ~ X")),
    ("`em`", Extra::None, Command("estimate,FILES,--methods,em,--regress,x0 ~ X")),
    ("`bayes`", Extra::None, Command("estimate,FILES,--methods,bayes,--regress,x0 ~ X")),
    ("`sensitivity`", Extra::None, Command("sensitivity,FILES,--regress,x0 ~ X")),
    ("`report`", Extra::None, Command("report,FILES,--regress,x0 ~ X,--force,-o,report.html")),
    ("`compare`", Extra::None, Command("compare,data.csv,true.dag,rival.dag,--regress,x0 ~ X")),
    ("`search`", Extra::None, Command("search,data.csv,--regress,x0 ~ X")),
    ("`impute`", Extra::None, Command("impute,FILES,--force,-o,imputed.csv")),
    ("`export`", Extra::None, Command("export,weights,FILES,--mean,x0,--force,-o,weights.csv")),
    ("`describe`", Extra::None, Command("describe,data.csv")),
    ("`identify`", Extra::None, Command("identify,true.dag,--regress,x0 ~ X")),
    ("`simulate`", Extra::None, Command("simulate,true.dag,-n,ROWS,--force,-o,drawn.csv")),
    ("workbench", Extra::None, Open),
    ("toggle, outcome", Extra::None, Toggle(0)),
    ("toggle, other", Extra::None, Toggle(1)),
    ("groups", Extra::Events, Command("estimate,FILES,--mean,x0,--by,treated")),
    ("logistic", Extra::Events, Command("estimate,FILES,--regress,cured ~ X")),
    ("risk ratios", Extra::Events, Command("estimate,FILES,--regress,cured ~ X,--family,risk-ratio")),
    ("effect", Extra::Events, Command("estimate,FILES,--effect,x0 ~ treated,--adjust,X")),
    ("Cox", Extra::FollowUp, Command("estimate,FILES,--regress,Surv(time; died) ~ X")),
    ("survival", Extra::Curves, Command("estimate,FILES,--survival,time;died,--at,3,--by,stage")),
    ("survey", Extra::Survey, Command("estimate,FILES,--regress,x0 ~ X,--cluster,school,--strata,stratum,--weights,pw")),
    ("trial", Extra::Trial, Command("estimate,FILES,--visits,y0;y1;y2;y3,--regress,y3 ~ arm + y0")),
    ("jump", Extra::Trial, Command("estimate,FILES,--visits,y0;y1;y2;y3,--regress,y3 ~ arm + y0,--reference,arm=placebo,--after-dropout,jump")),
    ("shadow", Extra::Shadow, Command("estimate,FILES,--mean,income")),
];

/// Each cell has the seconds for the usual rows, and how many times as long ten times the rows take.
pub fn print(filters: &[&str], with_large: bool) -> Result<()> {
    let is_wanted = |name: &str, all: &[&str]| {
        let mut own =
            filters.iter().filter(|word| all.iter().any(|it| it.contains(**word))).peekable();
        own.peek().is_none() || own.any(|word| name.contains(word))
    };
    let cohorts =
        Vec::from_iter(COHORTS.iter().filter(|it| is_wanted(it.name, &COHORTS.map(|it| it.name))));
    let names = Vec::from_iter(TASKS.iter().map(|task| task.0));
    println!("| task | {} | MB |", cohorts.iter().map(|it| it.name).join(" | "));
    println!("|---|{}---|", "---|".repeat(cohorts.len()));
    let mut most_growth = 0.0_f64;
    for (name, extra, run) in TASKS.iter().filter(|task| is_wanted(task.0, &names)) {
        let (mut cells, mut megabytes) = (Vec::new(), 0.0_f64);
        for &&cohort in &cohorts {
            let usual = run.measure(cohort, USUAL_ROWS, *extra)?;
            let large =
                with_large.then(|| run.measure(cohort, 10 * USUAL_ROWS, *extra)).transpose()?;
            let mark = |it: &Measured| if it.is_withheld { "†" } else { "" };
            let growth = large
                .iter()
                .map(|it| format!("×{:.0}{}", it.seconds / usual.seconds, mark(it)))
                .join("");
            cells.push(format!("{}{}{growth}", rounded(usual.seconds), mark(&usual)));
            let largest = large.as_ref().unwrap_or(&usual).megabytes;
            (megabytes, most_growth) =
                (megabytes.max(largest), most_growth.max(largest / usual.megabytes));
        }
        println!("| {name} | {} | {megabytes:.0} |", cells.join(" | "));
    }
    println!("\n† Withheld.");
    if with_large {
        println!("Memory grows {most_growth:.1} times at most.");
    }
    Ok(())
}

impl Run {
    fn measure(&self, cohort: Cohort, rows: usize, extra: Extra) -> Result<Measured> {
        let files = cohort.write(rows, extra)?;
        let words = |line: &str| {
            let line = line.replace("FILES", &files.join(",")).replace("ROWS", &rows.to_string());
            Vec::from_iter(
                line.replace('X', cohort.predictors()).split(',').map(|it| it.replace(';', ",")),
            )
        };
        if let Command(line) = self {
            let words = words(line);
            return measure(&Vec::from_iter(
                [LACUNA].into_iter().chain(words.iter().map(String::as_str)),
            ));
        }
        let (mut seconds, mut megabytes) = (Vec::new(), 0.0);
        for _ in 0..if rows > USUAL_ROWS { 1 } else { 3 } {
            let (mut workbench, opening) =
                Workbench::open(&words("FILES,--regress,x0 ~ X"), has_estimates)?;
            workbench.wait_until_idle()?;
            seconds.push(match *self {
                Toggle(it) => {
                    workbench.enter(&format!("x{} -> R_x{it}", cohort.cause(it)), has_estimates)?
                }
                _ => opening,
            });
            workbench.wait_until_idle()?;
            megabytes = workbench.megabytes("VmHWM")?;
        }
        Ok(Measured {
            seconds: median(seconds),
            megabytes,
            output: String::new(),
            is_withheld: false,
        })
    }
}
