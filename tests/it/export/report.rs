use std::fs;

use lacuna::job::Job;
use lacuna::report::document::{self, Format, Report};
use lacuna::study;

use super::{printed, read, run, samples};

const BRONCHITIS: &str = "bronchitis.csv bronchitis-2.dag --mean bronchitis=yes";

#[test]
fn sections_follow_the_plan_of_an_analysis_and_show_its_numbers() {
    let folder = samples();
    let rivals = "--compare bronchitis-1.dag --compare bronchitis-4.dag";
    printed(&folder, &format!("report {BRONCHITIS} {rivals} --gamma=0,1 -o r.md"));
    let report = read(&folder, "r.md");
    // The study at the end holds a fingerprint, and has a test of its own.
    let (body, _) = report.split_once("## Reproducing this report").unwrap();
    insta::assert_snapshot!("markdown", super::unversioned(body));
    let text = printed(&folder, &format!("estimate {BRONCHITIS}"));
    let line = text.lines().find(|line| line.trim_start().starts_with("dr ")).unwrap();
    let row = report.lines().find(|row| row.contains("| Doubly robust")).unwrap();
    assert!(line.split_whitespace().skip(1).take(4).all(|number| row.contains(number)), "{row}");
}

#[test]
fn the_page_has_every_figure_and_needs_nothing_else() {
    let report = Report::new(&study::sample("airquality").unwrap(), &Job::default()).unwrap();
    let html = report.render(Format::Html).unwrap();
    // Patterns, graph, forest, weights, overlap, balance, response and sensitivity.
    assert_eq!(html.matches("<svg ").count(), 8);
    assert_eq!(report.render(Format::Latex).unwrap().matches("\\begin{tikzpicture}").count(), 8);
    let html = html.replace("xmlns=\"http://www.w3.org/2000/svg\"", "");
    for outside in ["<script", "<link", "src=", "://", "url(", "@import", "NaN"] {
        assert!(!html.contains(outside), "{outside}");
    }
    assert!(html.contains("class=\"fraction\"") || html.contains("<sub>"));
}

#[cfg(unix)]
#[test]
fn the_command_in_a_report_makes_the_same_report() {
    let folder = samples();
    fs::rename(folder.path().join("airquality.csv"), folder.path().join("it's$(x).csv")).unwrap();
    for arguments in [
        "it's$(x).csv airquality.dag --regress Ozone~Temp --where Wind<18 --missing Ozone=168 \
         --methods dr,mi -m 5 --seed 9 --bootstrap 20 --delta=-3,0.1 --gamma=0",
        "slovenia_counts.csv slovenia-linked.dag --counts count --mean attendance --gamma=0 \
         --reference attendance=yes --compare slovenia-mixed.dag",
    ] {
        printed(&folder, &format!("report {arguments} -o r.md"));
        let report = read(&folder, "r.md");
        assert_eq!(super::reproduced(&folder, &report), report);
    }
}

#[cfg(unix)]
#[test]
fn a_study_with_no_file_is_reproduced_too() {
    let (folder, job) = (samples(), Job::default());
    let mut study = study::sample("airquality").unwrap();
    let render =
        |study: &study::Study| Report::new(study, &job).unwrap().render(Format::Markdown).unwrap();
    assert_eq!(super::reproduced(&folder, &render(&study)), render(&study));

    let bytes = read(&folder, "airquality.csv").into_bytes();
    fs::write(folder.path().join("data.csv"), &bytes).unwrap();
    let piped = study::Data::from_bytes("standard input", bytes.into(), &Default::default(), &job);
    study.data = Some(piped.unwrap());
    let numbers = |report: &str| {
        let (start, end) =
            (report.find("**Result").unwrap(), report.find("## Reproducing").unwrap());
        report[start..end].to_owned()
    };
    assert_eq!(numbers(&super::reproduced(&folder, &render(&study))), numbers(&render(&study)));
}

#[test]
fn no_folder_and_no_cell_of_another_column_gets_in() {
    let (folder, job) = (samples(), Job::default());
    let rows = read(&folder, "airquality.csv");
    let named = rows.lines().enumerate().map(|(n, line)| format!("{line},patient{n}\n"));
    let (data, file) = (folder.path().join("named.csv"), folder.path().join("s.toml"));
    fs::write(&data, named.collect::<String>()).unwrap();
    printed(&folder, "estimate named.csv airquality.dag --save s.toml");
    fs::write(&data, read(&folder, "named.csv").replace("patient9", "patient09")).unwrap();
    let mut study = study::open(&[file], &Default::default(), &job).unwrap().study;
    let private = folder.path().display().to_string();
    study.screen.insert("last".to_owned(), private.clone());
    let graph = "Ozone Wind Temp R_Ozone".parse().unwrap();
    study.pinned.push(study::Pinned { name: format!("{private}/rival.dag"), graph });
    let report = Report::new(&study, &job).unwrap();
    let last = folder.path().file_name().unwrap().to_str().unwrap();
    for format in [Format::Markdown, Format::Html, Format::Latex] {
        let text = report.render(format).unwrap();
        assert!(text.contains("named.csv has changed") && text.contains("rival.dag"));
        assert!(!text.contains(last) && !text.contains("patient"), "{format:?}");
    }
}

#[test]
fn a_question_with_no_answer_still_gets_its_report() {
    let folder = samples();
    fs::write(folder.path().join("self.dag"), "Temp -> Ozone -> R_Ozone; Temp -> R_Ozone").unwrap();
    assert_eq!(run(&folder, "report airquality.csv self.dag -o r.html").status.code(), Some(3));
    let html = read(&folder, "r.html");
    assert!(html.contains("No estimate in this report is justified") && html.contains("Tilt"));
    printed(&folder, "report airquality.csv --columns Temp,Wind --mean Temp -o r.tex");
    assert!(read(&folder, "r.tex").contains("There is no sensitivity analysis"));
}

#[test]
fn bad_requests_are_refused_and_lose_nothing() {
    let folder = samples();
    fs::write(folder.path().join("old.html"), "old").unwrap();
    fs::copy(folder.path().join("airquality.csv"), folder.path().join("data.md")).unwrap();
    for (arguments, cause) in [
        ("report airquality.csv -o r.pdf", "ends in .html, .md or .tex"),
        ("report airquality.csv -o nowhere/r.md", "cannot save nowhere/r.md"),
        ("report data.md -o ./data.md", "would overwrite the input"),
        ("report airquality.dag -o old.html", "there are no data"),
        ("report airquality.csv --term nothing -o old.html", "no term nothing"),
        ("export weights airquality.csv -o airquality.csv", "would overwrite the input"),
        ("export graph airquality.dag -o airquality.dag", "would overwrite the input"),
        ("export graph airquality.dag -o old.html", "ends in .dag"),
        ("export hazards airquality.csv airquality.dag -o old.html", "no hazards table"),
        ("export weights airquality.csv --methods em", "only ipw"),
        ("export weights airquality.csv --id Dya", "no column named Dya"),
        ("export weights bronchitis.csv bronchitis-4.dag", "there are no weights"),
    ] {
        let output = run(&folder, arguments);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(2) && message.contains(cause),
            "{arguments}: {message}"
        );
    }
    let (job, data) = (Job::default(), folder.path().join("data.md"));
    let study = study::open(std::slice::from_ref(&data), &Default::default(), &job).unwrap().study;
    assert!(document::save(&study, &data, &job).is_err());
    assert_eq!(read(&folder, "old.html"), "old");
    assert_eq!(read(&folder, "data.md"), read(&folder, "airquality.csv"));
}
